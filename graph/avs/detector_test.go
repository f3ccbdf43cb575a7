package avs_test

import (
	"bytes"
	"cmp"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/probe"
	_ "github.com/striate/striate/internal/seeded"
	"github.com/striate/striate/train"
)

var builtin = graph.NewPredictor(avs.Default())

func angleOf(img *data.Image) float64 { return must(builtin.Predict(img))[0].Angle }

func images(d data.Dataset) (all []*data.Image) {
	for i := range d.Len() {
		all = append(all, must(d.Image(i)))
	}
	return all
}

func repainted(img *data.Image, paint func(v uint8) uint8) *data.Image {
	out := data.NewImage(img.Width, img.Height, img.Channels)
	for i, v := range img.Pix {
		out.Pix[i] = paint(v)
	}
	return out
}

func mirrored(img *data.Image) *data.Image {
	out := repainted(img, func(v uint8) uint8 { return v })
	for row := range slices.Chunk(out.Pix, out.Width) {
		slices.Reverse(row)
	}
	return out
}

func cropped(img *data.Image, width, height int) *data.Image {
	out := data.NewImage(width, height, img.Channels)
	for c := range img.Channels {
		for y := range height {
			copy(out.Plane(c)[y*width:][:width], img.Plane(c)[(y+(img.Height-height)/2)*img.Width+(img.Width-width)/2:])
		}
	}
	return out
}

func TestEveryParameterLearns(t *testing.T) {
	config := train.Defaults()
	config.MinSteps = 0
	checkLearns(t, config, data.Mixed(256, 1), func() graph.Model {
		return must(avs.NewBank(avs.TextureDefaults(), data.Orientations(), 1))
	})
	config.Batch, config.Rate = 16, 0.006
	checkLearns(t, config, data.Varied(64, 1), func() graph.Model {
		return must(avs.New(avs.Defaults(), data.Orientations(), 1))
	})
}

func checkLearns(t *testing.T, config train.Config, d data.Dataset, fresh func() graph.Model) {
	m := fresh()
	history := must(train.Fit(m, d, config))
	for i, p := range fresh().Params() {
		if slices.Equal(p.Data(), m.Params()[i].Data()) {
			t.Errorf("%s: %s did not move", m.Spec().Name, p.Path)
		}
	}
	if first, last := history[0].Loss, history[len(history)-1].Loss; last > 0.7*first {
		t.Errorf("%s: the loss went from %v to %v", m.Spec().Name, first, last)
	}
}

// A stage whose rectifiers have died hides from the network all that it takes.
func TestNoStageOfTheBuiltinNetworkIsSilent(t *testing.T) {
	stages := must(probe.Record(avs.Default(), must(data.Bars(4, 1).Image(0))))
	for _, name := range []string{"down2", "down4", "down8", "down16", "up8", "up4", "up2"} {
		if values := must(must(stages.Find("network/" + name)).Floats()); slices.Min(values) == slices.Max(values) {
			t.Errorf("%s is %v everywhere", name, values[0])
		}
	}
}

func TestAnswerFollowsMirrorAndQuarterTurn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		img := must(data.Varied(53, rapid.Uint64().Draw(t, "seed")).Image(rapid.IntRange(0, 52).Draw(t, "kind")))
		img = cropped(img, max(3, img.Width-rapid.IntRange(0, 200).Draw(t, "narrower")),
			max(3, img.Height-rapid.IntRange(0, 9).Draw(t, "lower")))
		p := must(builtin.Predict(img, mirrored(img), data.Rotate(img, 90)))
		for i, want := range []float64{180 - p[0].Angle, p[0].Angle + 90} {
			if got := p[i+1]; data.AngleError(got.Angle, want) > 0.025 ||
				math.Abs(got.Confidence-p[0].Confidence) > 1e-3 {
				t.Fatalf("%dx%d gave %+v, and after change %d %+v", img.Width, img.Height, p[0], i, got)
			}
		}
	})
}

func TestBlankAndNoiseGiveNoAngle(t *testing.T) {
	for _, v := range []float64{0, 77, 255} {
		for _, side := range []int{3, 64, 701} {
			p := must(builtin.Predict(picture(side, side, func(_, _ float64) float64 { return v })))[0]
			if !math.IsNaN(p.Angle) || p.Confidence != 0 {
				t.Errorf("a blank of %v gave %+v", v, p)
			}
		}
	}
	r, total, answered := rand.New(rand.NewPCG(1, 1)), 0, 0
	for _, size := range [][3]int{{32, 32, 12}, {64, 64, 12}, {128, 128, 12}, {300, 200, 6}, {1024, 768, 1}} {
		for i := range size[2] * 10 {
			img := data.NewImage(size[0], size[1], 1+i/5%2*2)
			for j := range img.Pix {
				if sigma := []float64{0.5, 2, 10, 50, 0}[i%5]; sigma > 0 {
					img.Pix[j] = level(120 + sigma*r.NormFloat64())
				} else {
					img.Pix[j] = uint8(r.Uint32())
				}
			}
			if total++; !math.IsNaN(angleOf(img)) {
				answered++
			}
		}
	}
	if t.Logf("%d of %d images of noise got an angle", answered, total); answered*20 > total {
		t.Fail()
	}
}

func TestAxesAreExactAndSmoothlyReached(t *testing.T) {
	for name, draw := range map[string]func(angle float64) *data.Image{
		"grating": func(angle float64) *data.Image {
			return picture(150, 97, func(x, y float64) float64 { return 128 + 100*wave(x, y, angle, 11) })
		},
		"bar off centre": func(angle float64) *data.Image {
			sin, cos := math.Sincos(angle * math.Pi / 180)
			return picture(129, 129, func(x, y float64) float64 {
				x, y = x-13, y+8
				return 40 + 180*max(0, min(1, 4.2-math.Abs(y*cos-x*sin), 35.2-math.Abs(x*cos+y*sin)))
			})
		},
	} {
		for _, axis := range []float64{0, 45, 90, 135} {
			if got := angleOf(draw(axis)); got != axis {
				t.Errorf("%s at %v: got %v", name, axis, got)
			}
			for _, off := range []float64{-1, -0.3, -0.05, 0.05, 0.3, 1} {
				if got := angleOf(draw(axis + off)); data.AngleError(got, axis+off) > 0.7 {
					t.Errorf("%s at %v: got %v", name, axis+off, got)
				}
			}
		}
	}
}

func TestGratings(t *testing.T) {
	var errs []float64
	for _, period := range []float64{4, 6, 8, 16, 32, 64} {
		for angle := range 180 {
			img := picture(128, 128, func(x, y float64) float64 {
				return 127.5 + 127*wave(x, y, float64(angle), period)
			})
			errs = append(errs, data.AngleError(angleOf(img), float64(angle)))
		}
	}
	t.Logf("mean error %.2f, worst %.2f", stat.Mean(errs, nil), slices.Max(errs))
	if stat.Mean(errs, nil) > 0.22 || slices.Max(errs) > 2 {
		t.Fail()
	}
}

func TestBarsInSaltAndPepper(t *testing.T) {
	for noise, want := range map[float64]float64{0: 0.999, 0.05: 0.99, 0.1: 0.98} {
		score := must(train.Evaluate(avs.Default(), data.SaltAndPepper(data.Bars(2000, 9), noise, 9)))
		if score.Accuracy < want {
			t.Errorf("noise %v: %v", noise, score)
		}
	}
}

func TestThinLineInHeavyNoise(t *testing.T) {
	r, missed := rand.New(rand.NewPCG(1, 1)), 0
	for i := range 60 {
		angle := 180 * r.Float64()
		sin, cos := math.Sincos(angle * math.Pi / 180)
		img := picture(128, 128, func(x, y float64) float64 {
			v := 70 + 120*max(0, 1-math.Abs(y*cos-x*sin))
			if i%2 == 0 {
				return v + 30*r.NormFloat64()
			}
			return []float64{0, 255, v}[min(r.IntN(10), 2)]
		})
		if data.AngleError(angleOf(img), angle) > 5 {
			missed++
		}
	}
	if t.Logf("missed %d of 60", missed); missed > 3 {
		t.Fail()
	}
}

// changes are what should leave a picture's angle alone, each with its tolerance in degrees.
var changes = []struct {
	name   string
	within float64
	apply  func(*data.Image) *data.Image
}{
	{"JPEG", 1, func(img *data.Image) *data.Image {
		var file bytes.Buffer
		_ = jpeg.Encode(&file, img.Standard(), &jpeg.Options{Quality: 90})
		return data.FromImage(must(jpeg.Decode(&file)))
	}},
	{"a tenth of the contrast", 2, func(img *data.Image) *data.Image {
		return repainted(img, func(v uint8) uint8 { return level(115 + float64(v)/10) })
	}},
	{"inverted", 2, func(img *data.Image) *data.Image { return repainted(img, func(v uint8) uint8 { return ^v }) }},
	{"enlarged", 2, func(img *data.Image) *data.Image { return resized(img, img.Width*11/2, img.Height*11/2) }},
	{"framed", 5, func(img *data.Image) *data.Image {
		out := repainted(img, func(v uint8) uint8 { return v })
		for i := range out.Pix {
			if x, y := i%out.Width, i/out.Width%out.Height; min(x, y, out.Width-1-x, out.Height-1-y) < 3 {
				out.Pix[i] = 0
			}
		}
		return out
	}},
}

func TestOnePictureOneAngle(t *testing.T) {
	pictures := images(data.Sample(photos(t).All(), 40))
	for _, c := range changes {
		var moved []float64
		for _, img := range pictures {
			moved = append(moved, data.AngleError(angleOf(img), angleOf(c.apply(img))))
		}
		slices.Sort(moved)
		if most := moved[len(moved)*9/10-1]; most > c.within {
			t.Errorf("%s: a tenth of the photos move by %.2f or more", c.name, most)
		}
	}
}

func TestOneDrawingOneAngle(t *testing.T) {
	sin, cos := math.Sincos(0.5)
	img := picture(240, 180, func(x, y float64) float64 {
		return 190 + x/8 + 8*wave(x, y, 100, 23) - 130*max(0,
			min(1, 12*(1-math.Hypot((x*cos+y*sin)/80, (y*cos-x*sin)/14))))
	})
	if got := angleOf(img); data.AngleError(got, 0.5*180/math.Pi) > 1.5 {
		t.Errorf("angle %v", got)
	}
	for _, c := range changes {
		if got := angleOf(c.apply(img)); data.AngleError(got, angleOf(img)) > min(c.within, 2) {
			t.Errorf("%s: %v, against %v", c.name, got, angleOf(img))
		}
	}
	if got := angleOf(resized(img, 5660, 4245)); data.AngleError(got, angleOf(img)) > 2 {
		t.Errorf("at 24 megapixels: %v, against %v", got, angleOf(img))
	}
}

func TestPhotos(t *testing.T) {
	d := photos(t).All()
	answers := must(builtin.Predict(images(d)...))
	order, missed := make([]int, d.Len()), func(i int) bool {
		return data.AngleError(answers[i].Angle, d.Label(i).Angle) >= 22.5
	}
	var near, wrong, misses, doubted int
	for i := range order {
		if order[i] = i; data.AngleError(d.Label(i).Angle, 45*float64(d.Label(i).Class)) <= 12 {
			if near++; answers[i].Class != d.Label(i).Class {
				wrong++
			}
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(answers[i].Confidence, answers[j].Confidence) })
	for rank, i := range order {
		if missed(i) {
			if misses++; rank < len(order)/5 {
				doubted++
			}
		}
	}
	clean, noisy := must(train.Evaluate(avs.Default(), d)),
		must(train.Evaluate(avs.Default(), data.SaltAndPepper(d, 0.1, 1)))
	t.Logf("%v; in noise %.2f; %d of %d in the wrong class; %d of the misses in the least confident fifth", clean,
		noisy.MeanError, wrong, near, doubted)
	if misses > 2 || clean.MeanError > 1.6 || noisy.MeanError > clean.MeanError+1 || wrong > 4 || misses > 0 &&
		2*doubted <= misses {
		t.Fail()
	}
}

func TestTexturesTurnWithTheImage(t *testing.T) {
	for _, name := range []string{"02", "03", "08", "09", "12"} {
		img, worst := must(data.Read(shared(t, "textures/brodatz/1.1."+name+".tiff"))), 0.0
		upright := angleOf(cropped(img, 358, 358))
		for _, turn := range []float64{10, 15, 25, 30, 45, 60, 70, 75} {
			worst = max(worst, data.AngleError(angleOf(cropped(data.Rotate(img, turn), 358, 358)), upright+turn))
		}
		if t.Logf("%s: worst %.2f", name, worst); worst > 2 {
			t.Fail()
		}
	}
}

func TestSameAnswerInAnyBatchOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	all := images(data.Varied(45, 3))
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		for i, got := range must(builtin.Predict(all...)) {
			alone := must(builtin.Predict(all[i]))[0]
			if !slices.Equal(got.Probabilities, alone.Probabilities) || got.Confidence != alone.Confidence {
				t.Fatalf("%d cores, image %d: %+v, but alone %+v", cores, i, got, alone)
			}
		}
	}
}

func TestDivergenceSaysWhatToDo(t *testing.T) {
	config := train.Defaults()
	config.Optimizer, config.Rate, config.Clip, config.MinSteps, config.Batch = "sgd", 1e6, 0, 0, 4
	_, err := train.Fit(must(avs.New(avs.Defaults(), data.Orientations(), 1)), data.Things(8, 1), config)
	if err == nil || !strings.Contains(err.Error(), "learning rate") {
		t.Errorf("got %v", err)
	}
}
