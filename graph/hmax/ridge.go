package hmax

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

const leastVariance = 1e-6 // for a feature that never changes

// IT is the model's top level, which learns by ridge regression.
type IT struct {
	layers.IT
	Calibration *Calibration // nil for logits of ten times the scores
}

// NewIT returns a level with room for so many views of each object.
func NewIT(counts []int, features int, width float64) *IT {
	return &IT{IT: *layers.NewIT("it", counts, features, width)}
}

// Params returns those of the units, then those of any calibration.
func (t *IT) Params() []*layers.Param {
	if t.Calibration == nil {
		return t.IT.Params()
	}
	return append(t.IT.Params(), t.Calibration.Slopes, t.Calibration.Offsets)
}

// Logits maps [images, features] to [images, objects], whose softmax is the probabilities.
func (t *IT) Logits(x *G.Node) *G.Node {
	if t.Calibration == nil {
		return op.Times(t.Apply(x), sharpness)
	}
	return t.Calibration.Apply(t.Apply(x))
}

// Scores is Apply outside a graph. Features and scores come a row an image.
func (t *IT) Scores(features [][]float32) ([][]float32, error) {
	scores, err := compute(features, t.Apply)
	return slices.Collect(slices.Chunk(scores, len(t.Counts))), err
}

// Probabilities is the softmax of Logits outside a graph, a row an image.
func (t *IT) Probabilities(features [][]float32) ([][]float32, error) {
	p, err := compute(features, func(x *G.Node) *G.Node { return op.Softmax(t.Logits(x)) })
	return slices.Collect(slices.Chunk(p, len(t.Counts))), err
}

// compute runs a layer once, on rows of one length.
func compute(rows [][]float32, layer func(*G.Node) *G.Node) (y []float32, err error) {
	batch := make([]*graph.Features, len(rows))
	for i, row := range rows {
		batch[i] = &graph.Features{Floats: row}
	}
	program := graph.NewProgram(func(p *graph.Pass) G.Nodes { return G.Nodes{layer(p.Floats("x", p.Shape.Floats))} })
	err = program.Run(batch, func(outputs [][]float32) error {
		y = outputs[0] // the program never runs again
		return nil
	})
	return y, err
}

// Fit replaces all that the level knows. It stores the views, which come object
// by object, with gains that make d the mean square in standard deviations of
// each feature. The weights are the ridge regression of each view's object on
// the units: (K + ridge I)⁻¹ Y, where K is the units' responses to the views.
func (t *IT) Fit(views [][]float32, counts []int, ridge float64) error {
	features, column := len(views[0]), make([]float64, len(views))
	gains := make([]float32, features)
	for j := range gains {
		for i, view := range views {
			column[i] = float64(view[j])
		}
		gains[j] = float32(1 / (stat.PopVariance(column, nil) + leastVariance) / float64(features))
	}
	t.Reset(counts, features)
	copy(t.Views.Data(), slices.Concat(views...))
	copy(t.Gains.Data(), slices.Repeat(gains, len(views)))
	weights, leftOut, err := t.regress(ridge)
	if err != nil {
		return err
	}
	for i, w := range weights.RawMatrix().Data {
		t.Weights.Data()[i] = float32(w)
	}
	if t.Calibration != nil {
		t.Calibration.fit(leftOut, t.Owners(), counts)
	}
	return nil
}

// regress returns the weights that fit the views, [views, objects], and the
// scores that each view would have if it were left out. It measures every distance
// as the first unit does, over the features that all the views have.
func (t *IT) regress(ridge float64) (weights, leftOut *mat.Dense, err error) {
	n, features := t.Views.Value.Shape()[0], t.Views.Value.Shape()[1]
	units, err := compute(slices.Collect(slices.Chunk(t.Views.Data(), features)), func(x *G.Node) *G.Node {
		gains := op.Constant(x.Graph(), slices.Repeat(t.Gains.Data()[:features], n), n, features)
		return layers.Gaussian(op.Distances(x, x, gains), t.Width)
	})
	if err != nil {
		return nil, nil, err
	}
	k, targets := mat.NewSymDense(n, nil), mat.NewDense(n, len(t.Counts), nil)
	for i, object := range t.Owners() {
		for j, v := range units[i*n:][:i] {
			k.SetSym(i, j, float64(v))
		}
		k.SetSym(i, i, 1+ridge)
		targets.Set(i, object, 1)
	}
	var factors mat.Cholesky
	if !factors.Factorize(k) || factors.InverseTo(k) != nil {
		return nil, nil, errors.New("the views are too alike to weigh: raise the setting ridge")
	}
	weights = new(mat.Dense)
	weights.Mul(k, targets)
	targets.Apply(func(i, j int, y float64) float64 { return y - weights.At(i, j)/k.At(i, i) }, targets)
	return weights, targets, nil
}
