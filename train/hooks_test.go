package train_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/graph/lissom"
	"github.com/striate/striate/graph/lrc"
	"github.com/striate/striate/graph/retinotopy"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train"
)

// Models do not import this package, so their hooks are asserted here.
var (
	_ train.Calibrator  = (*avs.Paper)(nil)
	_ train.Regulariser = (*avs.Paper)(nil)
	_ train.Regulariser = (*avs.Paper)(nil)
	_ train.Pruner      = (*avs.Paper)(nil)
	_ train.Calibrator  = (*hmax.Model)(nil)
	_ train.Sampler     = (*hmax.Model)(nil)
	_ train.Learner     = (*lissom.Model)(nil)
	_ train.Regulariser = (*lrc.Model)(nil)
	_ train.Pruner      = (*lrc.Model)(nil)
	_ train.Wired       = (*lrc.Model)(nil)
	_ train.Measurer    = (*lrc.Model)(nil)
	_ train.Seeker      = (*retinotopy.Model)(nil)
	_ train.Sampler     = (*regression)(nil)
	_ train.Scorer      = (*regression)(nil)
)

// regression has no classes. It learns w in y = w x from stored values, under a loss of its own.
type regression struct {
	w             *layers.Param
	fixed, silent bool // its examples are not random; it declares no loss
	examples      atomic.Int64
}

func newRegression() *regression { return &regression{w: layers.NewParam("w", nil, 0, 1, 1)} }

func (m *regression) Params() []*layers.Param { return []*layers.Param{m.w} }

func (m *regression) Spec() graph.Spec {
	return graph.Spec{Name: "regression", Shard: 4, Input: &graph.Input{Stored: true}}
}

func (m *regression) Encode(img *data.Image, f *graph.Features) error {
	img.Row(f.GrowFloats(1), 0, 0, 0)
	return nil
}

// Example takes x from a column of the top row, and y from below it.
func (m *regression) Example(img *data.Image, _ data.Label, r *rand.Rand, f *graph.Features) error {
	m.examples.Add(1)
	column := 0
	if !m.fixed {
		column = r.IntN(img.Width)
	}
	img.Row(f.GrowFloats(1), 0, 0, column)
	img.Row(f.GrowFloats(1), 0, 1, column)
	return nil
}

func (m *regression) Forward(p *graph.Pass) *G.Node {
	y := op.MatMul(p.Floats("x", 1), m.w.Node(p.Graph))
	if p.Training && !m.silent {
		miss := op.Sub(y, p.Floats("y", 1))
		p.Losses = append(p.Losses, op.Mul(miss, miss))
	}
	return y
}

func (m *regression) Score(data.Dataset) (map[string]float64, error) {
	return map[string]float64{"w": float64(m.w.Data()[0])}, nil
}

// deep is a dataset of float images in two classes.
type deep struct {
	n     int
	image func(i int) *data.Image
}

func (d deep) Len() int                         { return d.n }
func (d deep) Classes() []string                { return []string{"even", "odd"} }
func (d deep) Label(i int) data.Label           { return data.Label{Class: i % 2, Angle: math.NaN()} }
func (d deep) Image(i int) (*data.Image, error) { return d.image(i), nil }

func tripled(i int) *data.Image {
	x := float32(i%7) / 7
	return data.FromFloats(2, 2, 1, []float32{x, -x, 3 * x, -3 * x})
}

func TestAModelWithoutClasses(t *testing.T) {
	d, c := deep{n: 20, image: tripled}, brief()
	c.Epochs, c.Batch, c.Rate = 60, 10, 0.2
	for fixed, examples := range map[bool]int64{false: 60 * 20, true: 20} {
		m := newRegression()
		m.fixed = fixed
		trainer := must(train.New(m, d, c))
		trainer.Test = d
		if err := trainer.Run(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		last := trainer.History[59]
		if w := last.Test.Measures["w"]; math.Abs(w-3) > 0.02 || last.Loss > 1e-3 || m.examples.Load() != examples {
			t.Errorf("fixed %v: w is %v and the loss %v, from %d examples", fixed, w, last.Loss, m.examples.Load())
		}
	}
	m := newRegression()
	m.silent = true
	if _, err := train.Fit(m, d, c); err == nil || !strings.Contains(err.Error(), "Pass.Losses") {
		t.Errorf("without a loss: %v", err)
	}
}
