package avs_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/train"
)

// turned returns a picture that is drawn along an angle, from a function of the distances along that and across it.
func turned(width, height int, angle float64, at func(along, across float64) float64) *data.Image {
	sin, cos := math.Sincos(angle * math.Pi / 180)
	return picture(width, height, func(x, y float64) float64 { return at(x*cos+y*sin, y*cos-x*sin) })
}

// checkAngles draws a picture at each of some angles, which must all be found within a tolerance.
func checkAngles(t *testing.T, within float64, draw func(angle float64) *data.Image) {
	t.Helper()
	var errs []float64
	for _, angle := range []float64{2.3, 17, 38.5, 61, 84.2, 103, 141.7, 172} {
		errs = append(errs, data.AngleError(angleOf(draw(angle)), angle))
	}
	if t.Logf("mean error %.2f, worst %.2f", stat.Mean(errs, nil), slices.Max(errs)); slices.Max(errs) > within {
		t.Errorf("errors %.2f", errs)
	}
}

func inside(depth float64) float64 { return max(0, min(0.5+depth, 1)) }

func TestPlainShapesArePrecise(t *testing.T) {
	for _, short := range []float64{20, 45, 54} {
		checkAngles(t, 1, func(angle float64) *data.Image {
			return turned(200, 180, angle, func(u, v float64) float64 {
				return 210 - 170*inside(short*(1-math.Hypot((u-9)/64, (v+5)/short)))
			})
		})
	}
}

// A tall white sheet lies on black, with two columns of small marks in rows.
func TestAPageLiesAlongItsRows(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	heights := make([]float64, 60*200)
	for i := range heights {
		heights[i] = []float64{0, 5, 5, 5, 8}[r.IntN(5)]
	}
	checkAngles(t, 0.3, func(angle float64) *data.Image {
		return turned(900, 900, angle, func(u, v float64) float64 {
			sheet := 240 * inside(min(260-math.Abs(u), 370-math.Abs(v)))
			if math.Abs(math.Abs(u)-115) > 100 || math.Abs(v) > 310 {
				return sheet
			}
			row, up := math.Modf(v/15 + 30)
			mark, right := math.Modf(u/4 + 100 + row*row*0.37)
			height := heights[int(row)*200+int(mark)%200]
			return sheet - 200*inside(min(15*up-1, height+1-15*up, 1-4*math.Abs(right-0.5)))
		})
	})
}

func TestAFaintLineInShade(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	checkAngles(t, 5, func(angle float64) *data.Image {
		return turned(150, 120, angle, func(u, v float64) float64 {
			return 120 + 0.4*u - 0.3*v + 5*math.Exp(-(v-8)*(v-8)/12) + r.NormFloat64()
		})
	})
}

func TestASmallThingInALargeNoisyFrame(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for angle := 12.0; angle < 180; angle += 31 {
		sin, cos := math.Sincos(angle * math.Pi / 180)
		got := angleOf(picture(700, 500, func(x, y float64) float64 {
			x, y = x-90, y+40
			inside := min(22-math.Abs(x*cos+y*sin), 4-math.Abs(y*cos-x*sin))
			return 170 - 100*min(max(inside+0.5, 0), 1) + 4*r.NormFloat64()
		}))
		if !(data.AngleError(got, angle) < 3) {
			t.Errorf("%v degrees gave %v", angle, got)
		}
	}
}

func TestTheCentralObjectBesideAStrongerEdge(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	checkAngles(t, 2, func(angle float64) *data.Image {
		return turned(120, 120, angle, func(u, v float64) float64 {
			wall := inside(0.8*u + 0.6*v - 42)
			return 70 + 170*wall + 40*inside(min(34-math.Abs(u), 11-math.Abs(v))) + 3*r.NormFloat64()
		})
	})
}

func TestAHotColumnDoesNotOutvoteFibres(t *testing.T) {
	mat, _ := fibreMat(120, 0, 20, 2, 1, 1)
	for _, x := range []int{60, 190, 333} {
		img := repainted(mat, func(v uint8) uint8 { return v / 5 })
		for y := range img.Height {
			img.Pix[y*img.Width+x] = 255
		}
		if got := angleOf(img); data.AngleError(got, 30) > 3 {
			t.Errorf("column %d: angle %v", x, got)
		}
	}
}

func TestNoAlignmentIsNotSure(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][2]int{{900, 50}, {24, 1900}, {3000, 100}} {
		noise := picture(size[0], size[1], func(_, _ float64) float64 { return 90 + 12*r.NormFloat64() })
		if got := angleOf(noise); !math.IsNaN(got) {
			t.Errorf("a strip of noise, %v, has the angle %v", size, got)
		}
	}
	for seed := range uint64(6) {
		if img, order := fibreMat(400, 1000, 3, 2, 1, seed); order < 0.05 {
			if p := must(builtin.Predict(img))[0]; p.Confidence >= 0.5 {
				t.Errorf("fibres with an order of %.2f gave %+v", order, p)
			}
		}
	}
}

// The limits are the errors of a structure tensor that is tuned for such crops.
func TestOtherDomains(t *testing.T) {
	limits := map[string]float64{"bolts": 1.42, "cracks": 10.27, "solar": 4.67, "thermal-vehicles": 5.43}
	for name, limit := range limits {
		list := must(data.DefaultReader().List(shared(t, filepath.Join("domains", name, "angles.csv"))))
		score := must(train.Evaluate(avs.Default(), list.All()))
		if t.Logf("%s: %v", name, score); score.MeanError > limit {
			t.Fail()
		}
	}
}
