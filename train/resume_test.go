package train_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/lrc"
	"github.com/striate/striate/train"
)

// checkpointAt trains for so many steps, and returns the checkpoint.
func checkpointAt(t *testing.T, steps int, m graph.Model, d data.Dataset, c train.Config) *graph.File {
	t.Helper()
	trainer, path := must(train.New(m, d, c)), filepath.Join(t.TempDir(), "checkpoint")
	stop := errors.New("stop")
	err := trainer.Run(t.Context(), func() error {
		if done, _ := trainer.Progress(); done == steps {
			return stop
		}
		return nil
	})
	if !errors.Is(err, stop) {
		t.Fatal(err)
	}
	if err := trainer.Checkpoint(path); err != nil {
		t.Fatal(err)
	}
	return must(graph.ReadFile(path))
}

func resume(t *testing.T, f *graph.File, m graph.Model, d data.Dataset, c train.Config) error {
	trainer := must(train.New(m, d, c))
	if err := trainer.Resume(f); err != nil {
		return err
	}
	return trainer.Run(t.Context(), nil)
}

func TestAShortRunHasPartsThatMakeUpItsEpoch(t *testing.T) {
	d, c := data.Bars(64, 1), train.Defaults()
	c.Epochs, c.MinSteps, c.Batch = 1, 0, 2
	epoch := must(train.Fit(paper(), d, c))[0]
	mean := 0.0
	for _, p := range epoch.Parts {
		mean += p.Loss / 16
	}
	if len(epoch.Parts) != 16 || epoch.Parts[15].Step != 32 || math.Abs(mean-epoch.Loss) > 1e-9 {
		t.Errorf("got %+v", epoch)
	}
	resumed := must(train.New(paper(), d, c))
	must(0, resumed.Resume(checkpointAt(t, 7, paper(), d, c)))
	if must(0, resumed.Run(t.Context(), nil)); !slices.Equal(resumed.History[0].Parts, epoch.Parts) {
		t.Errorf("resumed, it has %+v", resumed.History[0].Parts)
	}
}

// momentum is a solver from outside package optim, which follows PyTorch's rule.
type momentum struct {
	rate     float32
	velocity [][]float32
}

func (s *momentum) SetRate(rate float64)             { s.rate = float32(rate) }
func (s *momentum) State() [][]float32               { return s.velocity }
func (s *momentum) Restore(_ int, state [][]float32) { s.velocity = state }

func (s *momentum) Step(params []G.ValueGrad) error {
	for i, p := range params {
		w := p.Value().Data().([]float32)
		if i == len(s.velocity) {
			s.velocity = append(s.velocity, make([]float32, len(w)))
		}
		for j, g := range must(p.Grad()).Data().([]float32) {
			s.velocity[i][j] = 0.9*s.velocity[i][j] + g
			w[j] -= s.rate * s.velocity[i][j]
		}
	}
	return nil
}

func TestAnOutsideSolver(t *testing.T) {
	d := data.Bars(150, 1)
	with := func(name string, s G.Solver) train.Config {
		c := brief()
		c.Optimizer, c.Solver, c.Decay = name, s, 0.1
		return c
	}
	ours, unbroken, resumed := paper(), paper(), paper()
	must(train.Fit(ours, d, with("momentum", nil)))
	must(train.Fit(unbroken, d, with("mine", new(momentum))))
	if !slices.EqualFunc(weights(unbroken), weights(ours), func(a, b float32) bool { return max(a-b, b-a) < 1e-5 }) {
		t.Error("it was not given the schedule's rate and the decay")
	}
	checkpoint := checkpointAt(t, 4, paper(), d, with("mine", new(momentum)))
	if err := resume(t, checkpoint, resumed, d, with("mine", new(momentum))); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(weights(resumed), weights(unbroken)) {
		t.Error("the resumed run differs")
	}
	checkpoint = checkpointAt(t, 4, paper(), d, with("theirs", G.NewMomentum()))
	err := resume(t, checkpoint, paper(), d, with("theirs", G.NewMomentum()))
	if err == nil || !strings.Contains(err.Error(), "optim.Resumable") {
		t.Errorf("a solver that hides its state gave %v", err)
	}
}

// dimAndBright are noise whose odd images are eight times as bright.
func dimAndBright(i int) *data.Image {
	r, values := rand.New(rand.NewPCG(uint64(i), 0)), make([]float32, 16*16)
	for j := range values {
		values[j] = float32(1+7*(i%2)) * (100 + 100*r.Float32())
	}
	return data.FromFloats(16, 16, 1, values)
}

// stretched gives each image as version 1 read it.
type stretched struct{ data.Dataset }

func (d stretched) Image(i int) (*data.Image, error) {
	return must(d.Dataset.Image(i)).Stretched(), nil
}

func TestAClassifierKeepsOneScale(t *testing.T) {
	d, c, s := deep{n: 64, image: dimAndBright}, brief(), lrc.Defaults()
	c.Epochs, c.Batch = 6, 16
	s.Size, s.Sheet, s.Links = 16, 4, 0
	fresh := func() graph.Model { return must(lrc.New(s, d.Classes(), 1)) }

	unbroken, resumed, path := fresh(), fresh(), filepath.Join(t.TempDir(), "model")
	must(train.Fit(unbroken, d, c))
	if err := graph.Save(unbroken, path); err != nil {
		t.Fatal(err)
	}
	unseen := deep{n: 40, image: func(i int) *data.Image { return dimAndBright(1000 + i) }}
	if score := must(train.Evaluate(must(lrc.Load(path)), unseen)); score.Accuracy != 1 {
		t.Errorf("brightness was not learned: %v", score)
	}
	if err := resume(t, checkpointAt(t, 5, fresh(), d, c), resumed, d, c); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(weights(resumed), weights(unbroken)) {
		t.Error("the resumed run differs")
	}

	// A run of version 1 has no scale, and goes on without one.
	unbroken, resumed = fresh(), fresh()
	must(train.Fit(unbroken, stretched{d}, c))
	old := checkpointAt(t, 5, fresh(), stretched{d}, c)
	if err := resume(t, old, resumed, d, c); err != nil || old.Metadata["scale"] != "" {
		t.Fatal(err, old.Metadata["scale"])
	}
	if !slices.Equal(weights(resumed), weights(unbroken)) {
		t.Error("the run of version 1 differs")
	}
}

// endless claims more images than any machine could list.
type endless struct{ data.Dataset }

func (endless) Len() int { return 1 << 45 }

func TestTooManyImagesAreRefused(t *testing.T) {
	_, err := train.Fit(paper(), endless{data.Bars(1, 1)}, brief())
	if err == nil || !strings.HasSuffix(err.Error(), "lower the number of images") {
		t.Errorf("got %v", err)
	}
}
