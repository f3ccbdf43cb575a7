package layers

import (
	"slices"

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

	Path string
}

// NewIT returns a level with room for so many views of each object.
func NewIT(path string, counts []int, features int, width float64) *IT {
	t := &IT{Path: path, Width: width}
	t.Views = &Param{Path: path + "/views"}
	t.Gains = &Param{Path: path + "/gains"}
	t.Weights = &Param{Path: path + "/weights"}
	t.Reset(counts, features)
	return t
}

// Reset forgets all, and makes room for so many views of each object.
func (t *IT) Reset(counts []int, features int) {
	views := 0
	for _, n := range counts {
		views += n
	}
	t.Counts = counts
	t.Views.Value = op.Zeros(views, features)
	t.Gains.Value = op.Zeros(views, features)
	t.Weights.Value = op.Zeros(views, len(counts))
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
	units := Named(t.Path+"/units", Gaussian(d, t.Width))
	if t.Max {
		return Named(t.Path+"/objects", op.Greatest(op.Times(d, -1), t.Counts))
	}
	return Named(t.Path+"/objects", op.MatMul(units, t.Weights.Node(g)))
}

// Owners returns the object of each view.
func (t *IT) Owners() (objects []int) {
	for object, n := range t.Counts {
		objects = append(objects, slices.Repeat([]int{object}, n)...)
	}
	return objects
}
