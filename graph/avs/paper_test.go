package avs_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func newPaper(change func(*avs.PaperSettings), seed uint64) *avs.Paper {
	s := avs.PaperDefaults()
	if change != nil {
		change(&s)
	}
	return must(avs.NewPaper(s, data.Orientations(), seed))
}

func TestPaperHas144DendriticParameters(t *testing.T) {
	if n := graph.CountParams(newPaper(nil, 1).Dendrite.Params()); n != 144 {
		t.Errorf("%d parameters", n)
	}
}

// outputsAndGradients differentiates a fixed weighting of the logits.
func outputsAndGradients(t *testing.T, m graph.Model, logits *G.Node) [][]float32 {
	g := logits.Graph()
	seed := op.Constant(g, []float32{1, -2, 0.5, 3}, 1, 4)
	grads := must(G.Backpropagate(G.Nodes{logits}, G.Nodes{seed}, layers.Nodes(g, m.Params())))
	return gradcheck.Values(t, append(grads, logits)...)
}

func TestFastPathEqualsEveryPixel(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i, size := range [][3]int{{3, 3, 3}, {37, 9, 3}, {20, 21, 1}, {70, 5, 3}, {4, 40, 3}, {33, 7, 3}} {
		m := newPaper(func(s *avs.PaperSettings) {
			s.Threshold, s.Levels, s.Silence, s.Branches, s.Turn = 20*i, 1+3*i, i%2 == 0, 1+i%3, "never"
			s.Adapt, s.Despeckle = false, false
		}, uint64(i))
		img := data.NewImage(size[0], size[1], size[2])
		for j := range img.Pix {
			img.Pix[j] = []uint8{0, 20, 128, 255, uint8(r.Uint32())}[r.IntN(5)]
		}

		var f graph.Features
		if err := m.Encode(img, &f); err != nil {
			t.Fatal(err)
		}
		pass := graph.NewPass(graph.ShapeOf([]*graph.Features{&f}), true)
		logits := m.Forward(pass)
		must(0, pass.Load([]*graph.Features{&f}))
		fast := outputsAndGradients(t, m, logits)

		g := G.NewGraph()
		var pooled G.Nodes
		for c := range 3 {
			windows := op.Input(g, fmt.Sprint("channel ", c), layers.Windows(img.Plane(c), img.Width, img.Height))
			n := windows.Shape()[0]
			once := op.Constant(g, slices.Repeat([]float32{1}, n), 1, n)
			pooled = append(pooled, layers.SumPool(once, m.Respond(windows)))
		}
		slow := outputsAndGradients(t, m, m.Decide(op.Reshape(op.Concat(pooled...), 1, 3, 4)))

		near := func(a, b float32) bool { return gradcheck.Near(float64(a), float64(b), 1e-3) }
		for k := range slow {
			if !slices.EqualFunc(fast[k], slow[k], near) {
				t.Errorf("size %v, result %d: counted %v, at every pixel %v", size, k, fast[k], slow[k])
			}
		}
	}
}

func TestDendritesAndNetworkTrainJointly(t *testing.T) {
	m, before := newPaper(nil, 1), newPaper(nil, 1)
	must(train.Fit(m, data.Bars(1000, 1), train.Defaults()))
	for i, p := range m.Params() {
		if slices.Equal(p.Data(), before.Params()[i].Data()) {
			t.Errorf("%s did not move", p.Path)
		}
	}
	if score := must(train.Evaluate(m, data.Bars(2000, 2))); score.Accuracy < 0.99 || m.Settings.Threshold != 0 {
		t.Errorf("%v at threshold %d", score, m.Settings.Threshold)
	}
	if p := must(graph.Predict(m, data.NewImage(9, 9, 3)))[0]; p.Class != -1 || p.Confidence != 0 {
		t.Errorf("a blank image gave %+v", p)
	}
}

func TestBarsTeachObjectsAndNoise(t *testing.T) {
	m := newPaper(nil, 1)
	must(train.Fit(m, data.Bars(1000, 1), train.Defaults()))
	objects, noisy := data.Objects(150, 2), data.SaltAndPepper(data.Bars(300, 2), 0.05, 1)
	scores := func() (onObjects, inNoise float64) {
		return must(train.Evaluate(m, objects)).Accuracy, must(train.Evaluate(m, noisy)).Accuracy
	}
	onObjects, inNoise := scores()
	m.Settings.Adapt, m.Settings.Despeckle = false, false
	if fixed, speckled := scores(); onObjects < fixed+0.25 || inNoise < 0.97 || speckled > 0.9 {
		t.Errorf("objects: %v, and %v unadapted; noise: %v, and %v unmended", onObjects, fixed, inNoise, speckled)
	}
}

func TestAFirstReleaseModelNeitherAdaptsNorDespeckles(t *testing.T) {
	if s := must(avs.LoadPaper("../../train/recipes/testdata/v1/avs144.safetensors")).Settings; s.Adapt || s.Despeckle {
		t.Errorf("its settings are %+v", s)
	}
}

func TestTurning(t *testing.T) {
	config := train.Defaults()
	config.MinSteps = 20
	for turn, want := range map[string]bool{"always": true, "first": false, "never": false} {
		m := newPaper(func(s *avs.PaperSettings) { s.Turn = turn }, 1)
		must(train.Fit(m, data.Bars(64, 1), config))
		w := m.Dendrite.Synapse.W.Data()
		// The right neighbour of the 0 degree soma is the upper one of the 90 degree soma.
		if tied := w[1] == w[2*2*9+3] && w[9+8] == w[5*9+2]; tied != want {
			t.Errorf("turn=%s: tied is %v", turn, tied)
		}
	}
}

func TestThresholdRisesForPhotos(t *testing.T) {
	m := newPaper(nil, 1)
	if err := m.Calibrate(data.Objects(100, 1)); err != nil || m.Settings.Threshold < 6 {
		t.Errorf("threshold %d, error %v", m.Settings.Threshold, err)
	}
}

func TestImageUnder3x3(t *testing.T) {
	for _, m := range []graph.Model{newPaper(nil, 1), avs.Default()} {
		if _, err := graph.Predict(m, data.NewImage(2, 50, 1)); err == nil || !strings.Contains(err.Error(), "3x3") {
			t.Errorf("%s: got %v", m.Spec().Name, err)
		}
	}
}

func TestPruningLeavesASmallCircuitThatStillAnswers(t *testing.T) {
	m := newPaper(func(s *avs.PaperSettings) { s.Prune, s.Distances = true, true }, 1)
	must(train.Fit(m, data.Bars(1000, 1), train.Defaults()))
	left := 0
	for _, mark := range m.Dendrite.Synapse.Removed.Data() {
		if mark == 0 {
			left++
		}
	}
	if score := must(train.Evaluate(m, data.Bars(500, 2))); score.Accuracy < 0.99 || left > 72/2 {
		t.Errorf("%v with %d synapses", score, left)
	}
	if slices.Min(m.Dendrite.Synapse.LogDistance.Data()) == 0 {
		t.Error("no synapse came closer")
	}
}

func TestPaperSavesItsConstants(t *testing.T) {
	m := newPaper(func(s *avs.PaperSettings) {
		s.K, s.SomaGain, s.SomaThreshold, s.Loss = 3, 7, 0.4, graph.SquaredError
	}, 1)
	path := filepath.Join(t.TempDir(), "model.safetensors")
	if err := graph.Save(m, path); err != nil {
		t.Fatal(err)
	}
	loaded := must(avs.LoadPaper(path))
	d, soma := loaded.Dendrite, layers.Soma{Gain: 7, Threshold: 0.4}
	if d.Synapse.K != 3 || d.Soma != soma || loaded.Spec().Loss != graph.SquaredError {
		t.Errorf("loaded %+v, with the loss %q", d, loaded.Spec().Loss)
	}
	m.Dendrite.Synapse.K = 9
	if err := graph.Save(m, path); err == nil {
		t.Error("a steepness that the settings do not give was saved")
	}
}
