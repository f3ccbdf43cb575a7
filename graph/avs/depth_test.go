package avs_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
)

// painted is a deep image of a function of the offset from its centre, with y up, and noise of deviation 10.
func painted(side int, value func(x, y float64) float64) *data.Image {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]float32, side*side)
	for i := range values {
		values[i] = float32(value(float64(i%side-side/2), float64(side/2-i/side)) + 10*r.NormFloat64())
	}
	return data.FromFloats(side, side, 1, values)
}

func TestDeepImages(t *testing.T) {
	predictor := graph.NewPredictor(avs.Default())
	for _, angle := range []float64{10, 65, 125} {
		sin, cos := math.Sincos(angle * math.Pi / 180)
		stripes := func(x, y float64) float64 { return 100 + 30*math.Sin(0.7*(y*cos-x*sin)) }
		bead := func(x, y float64) float64 { return 20000 * math.Exp(-((x-50)*(x-50)+(y-70)*(y-70))/18) }
		bar := func(x, y float64) float64 {
			along, across := (x*cos+y*sin)/14, (y*cos-x*sin)/2
			return 20000 * math.Exp(-math.Pow(along, 4)-across*across)
		}
		for name, value := range map[string]func(x, y float64) float64{
			"stripes, with gain and offset": func(x, y float64) float64 { return 30000 + 7*stripes(x, y) },
			"stripes and a bright bead":     func(x, y float64) float64 { return stripes(x, y) + bead(x, y) },
			"stripes and a dark bead":       func(x, y float64) float64 { return stripes(x, y) - bead(x, y) },
		} {
			answers, err := predictor.Predict(painted(256, value))
			if err != nil || !(data.AngleError(answers[0].Angle, angle) < 3) {
				t.Errorf("%s at %v: %v, %v", name, angle, answers[0].Angle, err)
			}
		}
		// A small object is answered as it is when stretched, on noise and under uneven light.
		for _, light := range []float64{0, 200} {
			img := painted(256, func(x, y float64) float64 { return bar(x, y) + light*math.Exp(-(x*x+y*y)/20000) })
			answers, err := predictor.Predict(img, img.Stretched())
			if err != nil || answers[0].Angle != answers[1].Angle {
				t.Errorf("a bar at %v under a light of %v: %v, %v", angle, light, answers, err)
			}
		}
	}
}

func TestASensorsLineIsMendedUnlessItIsThePicture(t *testing.T) {
	sin, cos := math.Sincos(30 * math.Pi / 180)
	for _, c := range []struct {
		stripes, line float64
		row           bool
		want          float64
	}{
		{stripes: 20, line: 20000, want: 30},
		{stripes: 20, line: 600, want: 30},
		{stripes: 20, line: -1000, row: true, want: 30},
		{line: 600, want: 90},
		{line: 20000, row: true, want: 0},
	} {
		answers, err := graph.Predict(avs.Default(), painted(256, func(x, y float64) float64 {
			value := 1000 + c.stripes*math.Sin(0.5*(y*cos-x*sin))
			if c.row && y == 40 || !c.row && x == 40 {
				value += c.line
			}
			return value
		}))
		if err != nil || !(data.AngleError(answers[0].Angle, c.want) < 2) {
			t.Errorf("%+v: %v, %v", c, answers[0].Angle, err)
		}
	}
}

// As without a mask, noise now and then looks like a faint line. The sizes differ, since the filling depends on them.
func TestNoiseInAMaskHasNoOrientation(t *testing.T) {
	const seeds = 20
	predictor, answered := graph.NewPredictor(avs.Default()), 0
	for name, valid := range map[string]func(x, y float64) bool{
		"half":    func(x, y float64) bool { return x > y },
		"band":    func(x, y float64) bool { return math.Abs(x-y) < 20 },
		"ellipse": func(x, y float64) bool { return math.Hypot((x+y)/110, (x-y)/36) < 1 },
	} {
		for seed := range seeds {
			r, side := rand.New(rand.NewPCG(uint64(seed), 3)), 110+2*seed
			within := func(value func(x, y float64) float64) *data.Image {
				return painted(side, func(x, y float64) float64 {
					if !valid(x, y) {
						return math.NaN()
					}
					return value(x, y) + 20*r.NormFloat64()
				})
			}
			noise := within(func(_, _ float64) float64 { return 0 })
			stripes := within(func(x, y float64) float64 { return 30 * math.Sin(0.7*(0.5*x+0.866*y)) })
			answers, err := predictor.Predict(noise, stripes)
			if err != nil || answers[0].Confidence >= 0.9 || !(data.AngleError(answers[1].Angle, 150) < 3) {
				t.Fatalf("%s, seed %d: %v, %v", name, seed, answers, err)
			}
			if !math.IsNaN(answers[0].Angle) {
				answered++
			}
		}
	}
	if t.Logf("%d of %d got an angle", answered, 3*seeds); 20*answered > 3*seeds {
		t.Fail()
	}
}
