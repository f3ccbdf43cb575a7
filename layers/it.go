package layers

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// IT is the top level of HMAX: a unit tuned to each stored view of each object,
//
//	d = Σ gain (x - view)²,  unit = exp(-d / 2 Width²)
//
// and a score for each object, which is a weighted sum of all the units. A
// unit's gains are 0 for the features that it does not listen to.
type IT struct {
	Views, Gains *Param // [views, features], object by object
	Weights      *Param // [views, objects]
	Counts       []int  // of each object's views
	Width        float64
	// Max scores an object by its most active unit alone, as -d, and leaves the weights unused.
	Max bool

	path string
}

// NewIT returns a level with room for so many views of each object.
func NewIT(path string, counts []int, features int, width float64) *IT {
	t := &IT{Views: &Param{Path: path + "/views"}, Gains: &Param{Path: path + "/gains"}, Weights: &Param{Path: path + "/weights"}, Width: width, path: path}
	t.resize(counts, features)
	return t
}

func (t *IT) resize(counts []int, features int) {
	views := 0
	for _, n := range counts {
		views += n
	}
	t.Counts = counts
	t.Views.Value, t.Gains.Value, t.Weights.Value = op.Zeros(views, features), op.Zeros(views, features), op.Zeros(views, len(counts))
}

// Params returns the views, the gains and, if they are used, the weights.
func (t *IT) Params() []*Param {
	if t.Max {
		return []*Param{t.Views, t.Gains}
	}
	return []*Param{t.Views, t.Gains, t.Weights}
}

// Apply maps [images, features] to [images, objects].
func (t *IT) Apply(x *G.Node) *G.Node {
	g := x.Graph()
	d := op.Distances(x, t.Views.Node(g), t.Gains.Node(g))
	units := Named(t.path+"/units", gaussian(d, t.Width))
	if t.Max {
		return Named(t.path+"/objects", op.Greatest(op.Times(d, -1), t.Counts))
	}
	return Named(t.path+"/objects", op.MatMul(units, t.Weights.Node(g)))
}

// Scores is Apply outside a graph. Features and scores come a row an image.
func (t *IT) Scores(features [][]float32) ([][]float32, error) {
	scores, err := compute(slices.Concat(features...), len(features), t.Apply)
	return slices.Collect(slices.Chunk(scores, len(t.Counts))), err
}

// compute runs a layer once, on so many rows.
func compute(x []float32, rows int, layer func(*G.Node) *G.Node) (_ []float32, err error) {
	defer op.Recover(&err)
	y := layer(op.Constant(G.NewGraph(), x, rows, len(x)/rows))
	machine, err := op.Compile(G.Nodes{y}, nil)
	if err != nil {
		return nil, err
	}
	return machine.Floats(y), nil
}

// Fit replaces all that the level knows. It stores the views, which come object
// by object, with gains that make d the mean square in standard deviations of
// each feature. The weights are the ridge regression of each view's object on
// the units: (K + ridge I)⁻¹ Y, where K is the units' responses to the views.
func (t *IT) Fit(views [][]float32, counts []int, ridge float64) error {
	const least = 1e-6 // variance, for a feature that never changes
	features, column := len(views[0]), make([]float64, len(views))
	gains := make([]float32, features)
	for j := range gains {
		for i, view := range views {
			column[i] = float64(view[j])
		}
		gains[j] = float32(1 / (stat.PopVariance(column, nil) + least) / float64(features))
	}
	t.resize(counts, features)
	copy(t.Views.Data(), slices.Concat(views...))
	copy(t.Gains.Data(), slices.Repeat(gains, len(views)))
	weights, _, err := t.regress(ridge)
	for i := 0; err == nil && i < len(t.Weights.Data()); i++ {
		t.Weights.Data()[i] = float32(weights.At(i/len(counts), i%len(counts)))
	}
	return err
}

// regress returns the weights that fit the views, [views, objects], and the
// scores that each view would have if it were left out. It measures every distance
// as the first unit does, over the features that all the views have.
func (t *IT) regress(ridge float64) (weights, leftOut *mat.Dense, err error) {
	n, features := t.Views.Value.Shape()[0], t.Views.Value.Shape()[1]
	units, err := compute(t.Views.Data(), n, func(x *G.Node) *G.Node {
		return gaussian(op.Distances(x, x, op.Constant(x.Graph(), slices.Repeat(t.Gains.Data()[:features], n), n, features)), t.Width)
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

// Owners returns the object of each view.
func (t *IT) Owners() (objects []int) {
	for object, n := range t.Counts {
		objects = append(objects, slices.Repeat([]int{object}, n)...)
	}
	return objects
}
