package train_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/optim"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func paper() graph.Model { return must(avs.NewPaper(avs.PaperDefaults(), data.Orientations(), 1)) }
func bank() graph.Model  { return must(avs.NewBank(avs.TextureDefaults(), data.Orientations(), 1)) }

func brief() train.Config {
	c := train.Defaults()
	c.Epochs, c.MinSteps, c.Batch = 3, 0, 70
	return c
}

func weights(m graph.Model) (all []float32) {
	for _, p := range m.Params() {
		all = append(all, p.Data()...)
	}
	return all
}

func TestSameWeightsOnAnyCoresAndWithAnyCache(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, fresh := range []func() graph.Model{paper, bank} {
		var want []float32
		for i, cores := range []int{1, 2, 5} {
			runtime.GOMAXPROCS(cores)
			m, c := fresh(), brief()
			c.CacheMB = []int{100, 0, 1}[i]
			must(train.Fit(m, data.Mixed(150, 1), c))
			if i == 0 {
				want = weights(m)
			} else if !slices.Equal(weights(m), want) {
				t.Errorf("%s differs on %d cores", m.Spec().Name, cores)
			}
		}
	}
}

func TestResumeIsExact(t *testing.T) {
	d, path := data.Bars(150, 1), filepath.Join(t.TempDir(), "checkpoint")
	for i, name := range optim.Names() {
		c, unbroken, broken, resumed := brief(), paper(), paper(), paper()
		c.Optimizer = name
		history := must(train.Fit(unbroken, d, c))

		first := must(train.New(broken, d, c))
		ctx, stop := context.WithCancel(t.Context())
		err := first.Run(ctx, func() error {
			if done, _ := first.Progress(); done == i+2 {
				stop()
			}
			return nil
		})
		if !errors.Is(err, context.Canceled) || first.Checkpoint(path) != nil {
			t.Fatalf("%s: stopped with %v", name, err)
		}
		second := must(train.New(resumed, d, c))
		if err := errors.Join(second.Resume(must(graph.ReadFile(path))), second.Run(t.Context(), nil)); err != nil {
			t.Fatal(err)
		}
		sameLoss := func(a, b train.Epoch) bool { return a.Loss == b.Loss }
		if !slices.Equal(weights(resumed), weights(unbroken)) || !slices.EqualFunc(second.History, history, sameLoss) {
			t.Errorf("%s: the resumed run differs", name)
		}
	}
	other := must(train.New(paper(), data.Bars(151, 1), brief()))
	if err := other.Resume(must(graph.ReadFile(path))); err == nil || !strings.Contains(err.Error(), "151") {
		t.Errorf("resuming on other data gave %v", err)
	}
}

func TestFreeze(t *testing.T) {
	m, c := paper(), brief()
	c.Freeze = []string{"dendrite", "network/0/b"}
	must(train.Fit(m, data.Bars(100, 1), c))
	for i, p := range paper().Params() {
		held := strings.HasPrefix(p.Path, "dendrite") || p.Path == "network/0/b"
		if slices.Equal(p.Data(), m.Params()[i].Data()) != held {
			t.Errorf("%s: held should be %v", p.Path, held)
		}
	}
	c.Freeze = []string{"dend"}
	if _, err := train.Fit(m, data.Bars(100, 1), c); err == nil ||
		!strings.Contains(err.Error(), "dendrite/synapse/w") {
		t.Errorf("half a name gave %v", err)
	}
}

func TestNaNNamesTheRate(t *testing.T) {
	c := brief()
	c.Rate = 1e30
	if _, err := train.Fit(paper(), data.Bars(100, 1), c); err == nil || !strings.Contains(err.Error(), "lr is 1e+30") {
		t.Errorf("got %v", err)
	}
}

func TestSchedules(t *testing.T) {
	for schedule, want := range map[string][3]float64{
		"cosine": {2, 1, 0.293}, "linear": {2, 1, 0.5}, "step": {2, 0.2, 0.02}, "constant": {2, 2, 2},
	} {
		c := train.Config{Rate: 2, Schedule: schedule}
		for i, progress := range []float64{0, 0.5, 0.75} {
			if got := c.RateAt(progress); math.Abs(got-want[i]) > 1e-3 {
				t.Errorf("%s at %v: %v, want %v", schedule, progress, got, want[i])
			}
		}
	}
	if got := (train.Config{Rate: 2, Schedule: "constant", Warmup: 0.1}).RateAt(0.05); math.Abs(got-1) > 0.03 {
		t.Errorf("half way through the warm-up: %v", got)
	}
}

// relabelled is a blank image and two gratings, with labels that are off by known amounts.
type relabelled struct{ data.Dataset }

func (relabelled) Len() int               { return 3 }
func (relabelled) Label(i int) data.Label { return data.AngleLabel("image", []float64{10, 178, 30}[i]) }

func (relabelled) Image(i int) (*data.Image, error) {
	img := data.NewImage(64, 64, 1)
	for j := range img.Pix {
		img.Pix[j] = uint8(min(i, 1) * 200 * (j / 256 % 2))
	}
	return img, nil
}

func TestEvaluate(t *testing.T) {
	m := must(train.Evaluate(avs.Default(), relabelled{data.Bars(0, 1)}))
	want := (train.AngleErrors{MeanError: (90 + 2 + 30) / 3.0, MedianError: 30, Misses: 2})
	if m.Count != 3 || m.Accuracy != 1.0/3 || *m.AngleErrors != want {
		t.Errorf("got %v", m)
	}
	if m.Confusion[0][4] != 1 || m.Confusion[1][0] != 1 {
		t.Errorf("confusion %v", m.Confusion)
	}
}
