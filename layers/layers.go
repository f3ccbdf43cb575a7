// Package layers holds the stages that the models are built from. A layer takes
// a float32 node and returns one, in anyone's gorgonia graph, and gorgonia's
// autodiff gives its gradients. As in gonum, shapes that do not fit cause a panic.
//
// A layer with weights is a plain value that owns them, so that graphs for
// several batch sizes can share it. Nodes that are stages of a model are named
// by path, such as "dendrite/soma".
package layers

import (
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/pages"
	"github.com/striate/striate/layers/op"
)

// A Param is a tensor of weights. Its path names it in files, flags and errors.
type Param struct {
	Path  string
	Value *tensor.Dense
	// A Statistic, such as a running mean, is saved with the weights, but is
	// measured and not learned.
	Statistic bool
}

// NewParam returns a parameter drawn uniformly from [-limit, limit].
func NewParam(path string, r *rand.Rand, limit float32, shape ...int) *Param {
	p := &Param{Path: path, Value: op.Tensor(pages.Floats(tensor.ProdInts(shape)), shape...)}
	if limit == 0 {
		return p
	}
	x := p.Data()
	for i := range x {
		x[i] = limit * (2*r.Float32() - 1)
	}
	return p
}

// Data returns the weights themselves, not a copy.
func (p *Param) Data() []float32 { return p.Value.Float32s() }

// Node returns the parameter's node in g, which is the same on every call.
func (p *Param) Node(g *G.ExprGraph) *G.Node {
	n := op.Input(g, p.Path, p.Value)
	if v := n.Value().(*tensor.Dense); &v.Float32s()[0] != &p.Data()[0] {
		panic("layers: two parameters in one graph have the path " + p.Path)
	}
	return n
}

// Trainable returns the parameters that are not statistics.
func Trainable(params []*Param) []*Param {
	return slices.DeleteFunc(slices.Clone(params), func(p *Param) bool { return p.Statistic })
}

// Nodes returns the parameters' nodes in g, as gorgonia.Grad and solvers take them.
func Nodes(g *G.ExprGraph, params []*Param) G.Nodes {
	nodes := make(G.Nodes, len(params))
	for i, p := range params {
		nodes[i] = p.Node(g)
	}
	return nodes
}

// Named gives a computed node the path by which probes find it, and returns it.
func Named(path string, x *G.Node) *G.Node {
	G.WithName(path)(x)
	return x
}
