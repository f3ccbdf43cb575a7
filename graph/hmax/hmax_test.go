package hmax_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/graph/probe"
	_ "github.com/striate/striate/internal/seeded"
	"github.com/striate/striate/train"
)

func smallSettings() hmax.Settings {
	s := hmax.Defaults()
	s.Height, s.Sides, s.Prototypes = 64, []int{4, 8}, 64
	return s
}

// trained knows the shapes. Tests must not change it.
var trained = sync.OnceValue(func() *hmax.Model {
	m := must(hmax.New(smallSettings(), data.ShapeNames(), 1))
	must(0, m.Calibrate(data.Shapes(120, 1)))
	return m
})

func weights(m graph.Model) (all []float32) {
	for _, p := range m.Params() {
		all = append(all, p.Data()...)
	}
	return all
}

func TestRecognisesShapes(t *testing.T) {
	if score := must(train.Evaluate(trained(), data.Shapes(64, 2))); score.Accuracy < 0.75 {
		t.Error(score)
	}
}

func TestC2IgnoresAShift(t *testing.T) {
	s := smallSettings()
	s.Height = 0
	m := must(hmax.New(s, data.ShapeNames(), 1))
	must(0, m.Calibrate(data.Shapes(8, 1)))
	apart := func(name string, x float64) (sum float64) {
		home := must(m.Features(must(data.Shape("fish", 160, data.Pose{Size: 48}))))
		for j, v := range must(m.Features(must(data.Shape(name, 160, data.Pose{X: x, Size: 48})))) {
			sum += math.Abs(float64(v - home[j]))
		}
		return sum
	}
	if shifted, other := apart("fish", 21), apart("house", 0); shifted > other/2 {
		t.Errorf("a shift moves C2 by %v, and another shape by %v", shifted, other)
	}
}

func TestAnyImageGetsProbabilities(t *testing.T) {
	predictor := graph.NewPredictor(trained())
	rapid.Check(t, func(t *rapid.T) {
		img := noise(rand.New(rand.NewPCG(1, 2)), rapid.IntRange(1, 120).Draw(t, "width"),
			rapid.IntRange(1, 120).Draw(t, "height"))
		if rapid.Bool().Draw(t, "uniform") {
			img.Pix = slices.Repeat([]uint8{rapid.Byte().Draw(t, "level")}, len(img.Pix))
		}
		answer, total := must(predictor.Predict(img))[0], 0.0
		for _, p := range answer.Probabilities {
			total += float64(p)
		}
		blank := slices.Min(img.Pix) == slices.Max(img.Pix)
		if !(math.Abs(total-1) < 1e-5) || blank != (answer.Class < 0) {
			t.Fatalf("got %+v", answer)
		}
	})
}

func TestTuningLowersTheLossAlikeOnAnyCores(t *testing.T) {
	c, d := train.Defaults(), data.Shapes(16, 1)
	c.Epochs, c.MinSteps, c.Batch, c.Rate, c.Freeze = 3, 0, 16, 0.003, []string{"it"}
	tune := func(cores int) []float32 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		m := must(hmax.New(smallSettings(), d.Classes(), 1))
		if history := must(train.Fit(m, d, c)); history[2].Loss >= history[0].Loss {
			t.Errorf("the loss went from %v to %v", history[0].Loss, history[2].Loss)
		}
		views := slices.Collect(slices.Chunk(m.IT.Views.Data(), 128))
		c2 := must(m.Features(must(d.Image(0))))
		if !slices.ContainsFunc(views, func(v []float32) bool { return slices.Equal(v, c2) }) {
			t.Error("the views were not stored again")
		}
		return weights(m)
	}
	if !slices.Equal(tune(1), tune(3)) {
		t.Error("the weights depend on the cores")
	}
}

func gratings(from, n int) (pictures []*data.Image) {
	for i := from; i < from+n; i++ {
		p := data.NewPattern("grating")
		p.Angle = 80 + 3*float64(i)
		pictures = append(pictures, must(p.Image()))
	}
	return pictures
}

func TestLearn(t *testing.T) {
	m, before, path := trained(), weights(trained()), filepath.Join(t.TempDir(), "m.safetensors")
	once := must(m.Learn(hmax.NewLesson("stripes", gratings(0, 5)...)))
	speckle := noise(rand.New(rand.NewPCG(1, 2)), 64, 64)
	must(0, graph.Save(must(once.Learn(hmax.NewLesson("speckle", speckle))), path))
	twice := must(hmax.Load(path))
	if !slices.Equal(before, weights(m)) || twice.Settings.Prototypes != 64+25 {
		t.Errorf("the first model changed, or the last has %d prototypes", twice.Settings.Prototypes)
	}
	answers := must(graph.Predict(twice, gratings(5, 1)[0], speckle))
	if answers[0].Label != "stripes" || answers[1].Label != "speckle" {
		t.Errorf("got %+v", answers)
	}
	scores := func(m *hmax.Model) []float32 {
		stage := must(must(probe.Record(m, must(data.Shapes(1, 2).Image(0)))).Find("it/objects"))
		return must(stage.Floats())[:8]
	}
	if a, b := scores(m), scores(twice); !slices.EqualFunc(a, b, func(x, y float32) bool {
		return math.Abs(float64(x-y)) < 1e-4
	}) {
		t.Errorf("the old objects scored %v, and now %v", a, b)
	}
}

func TestErrors(t *testing.T) {
	with := func(change func(*hmax.Settings)) (*hmax.Model, error) {
		s := hmax.Defaults()
		change(&s)
		return hmax.New(s, data.ShapeNames(), 1)
	}
	fails := func(_ any, err error) error { return err }
	unscaled := must(with(func(s *hmax.Settings) { s.Height = 0 }))
	for want, err := range map[string]error{
		"give 68 or more":     fails(with(func(s *hmax.Settings) { s.Height = 67 })),
		"each once":           fails(with(func(s *hmax.Settings) { s.Sides = []int{4, 4} })),
		"has no views":        fails(with(func(s *hmax.Settings) { s.Stored = []int{3, -1} })),
		"past the limit":      fails(with(func(s *hmax.Settings) { s.Stored = slices.Repeat([]int{math.MaxInt}, 8) })),
		"largest prototype":   fails(unscaled.Features(data.NewImage(200, 67, 1))),
		"has no pictures":     unscaled.Calibrate(data.Shapes(7, 1)),
		"must be trained":     fails(unscaled.Learn(hmax.NewLesson("a", gratings(0, 1)...))),
		"not among":           fails(trained().Learn(hmax.NewLesson("fish", gratings(0, 1)...))),
		"from 1 to 100":       fails(trained().Learn(hmax.NewLesson("a"))),
		"picture 1: the pict": fails(trained().Learn(hmax.NewLesson("a", data.NewImage(9, 9, 3)))),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
