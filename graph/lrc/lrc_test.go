package lrc_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/lrc"
	"github.com/striate/striate/train"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

var images = data.Layouts(90, 1)

func small(change ...func(*lrc.Settings)) *lrc.Model {
	s := lrc.Defaults()
	s.Sheet, s.Field, s.Links, s.Reach, s.Penalty, s.Prune = 12, 3, 2000, 4, 1e-3, 0.02
	for _, f := range change {
		f(&s)
	}
	return must(lrc.New(s, images.Classes(), 1))
}

// brief takes 150 steps, of two groups of images each.
func brief() train.Config {
	c := train.Defaults()
	c.Epochs, c.MinSteps, c.Batch, c.Rate = 75, 0, 45, 0.003
	return c
}

func weights(m graph.Model) (all []float32) {
	for _, p := range m.Params() {
		all = append(all, p.Data()...)
	}
	return all
}

func probabilities(m graph.Model) []float32 {
	return must(graph.Predict(m, must(images.Image(0))))[0].Probabilities
}

func TestPruningIsExactOnAnyCoresAndAcrossAResume(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	unbroken, path := small(), filepath.Join(t.TempDir(), "checkpoint")
	history := must(train.Fit(unbroken, images, brief()))
	if a, b, c := history[0].Wiring, history[56].Wiring, history[74].Wiring; a.Links != 2000 || b.Links >= a.Links ||
		c.Links >= b.Links {
		t.Fatalf("links went from %d to %d to %d", a.Links, b.Links, c.Links)
	}
	runtime.GOMAXPROCS(3)
	var m *lrc.Model
	for i, last := range []int{113, 120, 150, 150} {
		m = small()
		trainer := must(train.New(m, images, brief()))
		if i > 0 {
			must(0, trainer.Resume(must(graph.ReadFile(path))))
		}
		err := trainer.Run(t.Context(), func() error {
			if done, _ := trainer.Progress(); done == last {
				return context.Canceled
			}
			return nil
		})
		if err != nil && !errors.Is(err, context.Canceled) || trainer.Checkpoint(path) != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(weights(m), weights(unbroken)) {
		t.Error("the resumed run differs")
	}
}

func TestFileHoldsOnlyTheSurvivors(t *testing.T) {
	m, path := small(), filepath.Join(t.TempDir(), "model")
	size := func() int {
		must(0, graph.Save(m, path))
		return int(must(os.Stat(path)).Size())
	}
	before := size()
	must(train.Fit(m, images, brief()))
	if pruned := 2000 - m.Census().Links; pruned == 0 || before-size() < 12*pruned {
		t.Errorf("%d links went, and the file from %d bytes to %d", pruned, before, size())
	}
	if loaded := must(lrc.Load(path)); !slices.Equal(probabilities(loaded), probabilities(m)) {
		t.Error("the loaded model answers otherwise")
	}
	other := must(lrc.New(m.Settings, []string{"a", "b"}, 2))
	if err := other.Init(must(graph.ReadFile(path))); err != nil ||
		!slices.Equal(other.Lateral.Links(), m.Lateral.Links()) {
		t.Errorf("a model of other classes did not take the links: %v", err)
	}
}

func TestPenaltyIsInTheLoss(t *testing.T) {
	m := small()
	w, want, grad := m.Lateral.W.Data(), 0.0, make([]float32, 2000)
	got := m.Regularise(m.Lateral.W, grad, 0)
	for i, link := range m.Lateral.Links() {
		length := math.Hypot(float64(link.From%12-link.To%12), float64(link.From/12-link.To/12))
		if want += 1e-3 / 2 * length * float64(w[i]*w[i]); math.Abs(float64(grad[i])-1e-3*length*float64(w[i])) > 1e-8 {
			t.Fatalf("link %d has the gradient %v", i, grad[i])
		}
	}
	c := brief()
	c.Epochs, c.Rate = 1, 0
	loss := must(train.Fit(m, images, c))[0].Loss - math.Log(9) // the odds start even
	if math.Abs(got-want) > 1e-5 || math.Abs(loss-want) > 1e-5 {
		t.Errorf("the penalty is %v, and %v in the loss; want %v", got, loss, want)
	}
}

func TestPruningLeavesOneLinkAndSparesFrozenOnes(t *testing.T) {
	for freeze, want := range map[string]int{"afferent": 1, "lateral": 2000} {
		m, c := small(func(s *lrc.Settings) { s.Prune = 100 }), brief()
		c.Freeze = []string{freeze}
		if must(train.Fit(m, images, c)); m.Census().Links != want || len(probabilities(m)) != 9 {
			t.Errorf("with %s frozen, %d links are left", freeze, m.Census().Links)
		}
	}
}

func TestCuttingIsZeroingAndMatchedLinksAreAlike(t *testing.T) {
	m, c := small(), brief()
	c.Epochs = 5
	must(train.Fit(m, images, c))
	whole, links, w := probabilities(m), m.Lateral.Links(), m.Lateral.W.Data()
	long, local := m.Matched()
	if len(long) < 500 || len(long) != len(slices.Compact(slices.Sorted(slices.Values(local)))) {
		t.Fatalf("%d long links are matched with %d", len(long), len(local))
	}
	for i := range long {
		ratio := w[long[i]] / w[local[i]]
		if ratio < 0.9 || ratio > 1.1 || links[long[i]].Length(12) <= 4 || links[local[i]].Length(12) > 4 {
			t.Fatalf("%v is matched with %v, at a ratio of %v", links[long[i]], links[local[i]], ratio)
		}
	}
	cut := m.Cut(long)
	if cut.Census().Links != 2000-len(long) || !slices.Equal(probabilities(m), whole) {
		t.Fatal("the cut missed, or changed the model that it was made from")
	}
	for _, i := range long {
		w[i] = 0
	}
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }
	if got := probabilities(cut); !slices.EqualFunc(got, probabilities(m), near) || slices.EqualFunc(got, whole, near) {
		t.Errorf("cut, it gives %v; zeroed, %v; whole, %v", got, probabilities(m), whole)
	}
}

func TestOnlyLongLinksBringACornerToAConvergentReadout(t *testing.T) {
	c, plain, marked := brief(), data.NewImage(32, 32, 1), data.NewImage(32, 32, 1)
	c.Epochs, marked.Pix[0], plain.Pix[500], marked.Pix[500] = 2, 255, 255, 255
	for _, long := range []float64{0, 0.5} {
		m := small(func(s *lrc.Settings) { s.Readout, s.Long, s.Damped = 2, long, true })
		must(train.Fit(m, images, c))
		answers := must(graph.Predict(m, plain, marked))
		if sees := !slices.Equal(answers[0].Probabilities, answers[1].Probabilities); sees != (long > 0) {
			t.Errorf("with a share of %v long, the answers are %v", long, answers)
		}
	}
}

func TestDamagedFilesAreErrors(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	for end, want := range map[float32]string{
		-1: "does not join", 144: "does not join", 0.5: "does not join", 1e30: "does not join", 143: "out of order",
	} {
		m := small()
		m.Lateral.Ends.Data()[1] = end
		must(0, graph.Save(m, path))
		_, errLoad := lrc.Load(path)
		_, errPredict := graph.Predict(m, must(images.Image(0)))
		for _, err := range []error{errLoad, errPredict, small().Init(must(graph.ReadFile(path)))} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("an end of %v gave %v", end, err)
			}
		}
	}
	for name, settings := range map[string]string{
		lrc.Name: `{"links":16000000}`, lrc.CNNName: `{"widths":[1024,1024]}`,
	} {
		f := must(graph.Pack(small()))
		f.Metadata["model"], f.Metadata["settings"] = name, settings
		must(0, f.Write(path))
		_, err := lrc.Load(path)
		if name == lrc.CNNName {
			_, err = lrc.LoadCNN(path)
		}
		if err == nil || !strings.Contains(err.Error(), "its settings call for") {
			t.Errorf("%s gave %v", settings, err)
		}
	}
}

func TestSettingsThatCannotWork(t *testing.T) {
	cramped, past, grouped, empty := lrc.Defaults(), lrc.CNNDefaults(), lrc.CNNDefaults(), lrc.CNNDefaults()
	cramped.Sheet, past.Skips, grouped.Groups, empty.Widths = 16, []int{9}, 7, nil
	for want, err := range map[string]error{
		"room for": cramped.Check(), "past the last": past.Check(), "7 groups": grouped.Check(),
		"a convolution": empty.Check(),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCNNOfAnyDepthAndSizeSavesAndLoads(t *testing.T) {
	path, c := filepath.Join(t.TempDir(), "model"), brief()
	c.Epochs = 1
	for depth := 1; depth <= 5; depth++ {
		s := lrc.CNNDefaults()
		s.Size, s.Widths, s.Skips, s.Groups = 15+2*depth, slices.Repeat([]int{3}, depth), []int{1, depth}, 3
		m := must(lrc.NewCNN(s, images.Classes(), 1))
		must(train.Fit(m, images, c))
		must(0, graph.Save(m, path))
		if got := probabilities(must(lrc.LoadCNN(path))); !slices.Equal(got, probabilities(m)) || got[0] == got[1] {
			t.Errorf("%+v: got %v", s, got)
		}
	}
}

func TestASkipAddedToATrainedCNNIsSilent(t *testing.T) {
	d, s, c := data.Layouts(32, 1), lrc.CNNDefaults(), train.Defaults()
	s.Size, s.Widths, s.Skips, c.MinSteps, c.Epochs = 16, []int{4, 4, 4}, nil, 0, 3
	plain := must(lrc.NewCNN(s, d.Classes(), 1))
	must(train.Fit(plain, d, c))
	s.Skips = []int{3}
	linked, img := must(lrc.NewCNN(s, d.Classes(), 2)), must(d.Image(0))
	must(0, linked.Init(must(graph.Pack(plain))))
	if a, b := must(graph.Predict(plain, img))[0], must(graph.Predict(linked,
		img))[0]; math.Abs(a.Confidence-b.Confidence) > 1e-5 || a.Class != b.Class {
		t.Errorf("%+v became %+v", a, b)
	}
	s.Dilation = 4
	if _, err := lrc.NewCNN(s, d.Classes(), 1); err == nil {
		t.Error("a skip that sees only padding was taken")
	}
}
