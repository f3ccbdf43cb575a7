// Package op adds float32 operations to gorgonia, each with its symbolic
// derivative, and runs graphs without allocating. The operations also run on
// gorgonia's own TapeMachine. Like gonum's, they panic on shapes that do not fit.
package op

import (
	"fmt"
	"hash"
	"slices"
	"sync/atomic"

	"github.com/chewxy/hm"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// The tensor pool can deadlock when several goroutines use it.
func init() { tensor.DontUsePool() }

// Args are the values of an op's inputs.
type Args []*tensor.Dense

// Floats returns the elements of input i.
func (a Args) Floats(i int) []float32 { return a[i].Float32s() }

// An Op is a function on slices that can be a node of a gorgonia graph.
type Op struct {
	Kind  string       // what it computes
	Ints  []int        // its settings, for exporters
	Shape tensor.Shape // of its output, of rank 1 or more
	// Run must write all of out, and keep neither out nor in.
	Run func(out []float32, in Args)
	// Diff returns the gradient for each input, given that of the output y.
	// It is nil for an op that is itself a gradient.
	Diff func(in G.Nodes, y, dy *G.Node) G.Nodes
	// Fixed is the number of inputs, at the end, that take no gradient.
	Fixed int
}

// node is an Op at one place in a graph.
type node struct {
	Op
	id    uint32 // gorgonia merges ops that hash alike
	types []hm.Type
	out   *tensor.Dense
}

var ids atomic.Uint32

// Apply adds the op to the graph of its inputs.
func (o Op) Apply(in ...*G.Node) *G.Node {
	n := &node{Op: o, id: ids.Add(1)}
	for _, x := range in {
		n.types = append(n.types, x.Type())
	}
	n.types = append(n.types, G.TensorType{Dims: len(o.Shape), Of: tensor.Float32})
	return G.Must(G.ApplyOp(n, in...))
}

// Of returns the Op that computes x, if there is one.
func Of(x *G.Node) (Op, bool) {
	if n, ok := x.Op().(*node); ok {
		return n.Op, true
	}
	return Op{}, false
}

func (n *node) Type() hm.Type                                  { return hm.NewFnType(slices.Clone(n.types)...) }
func (n *node) InferShape(...G.DimSizer) (tensor.Shape, error) { return n.Shape.Clone(), nil }
func (n *node) Arity() int                                     { return len(n.types) - 1 }
func (n *node) ReturnsPtr() bool                               { return false }
func (n *node) CallsExtern() bool                              { return false }
func (n *node) OverwritesInput() int                           { return -1 }
func (n *node) String() string                                 { return n.Kind }
func (n *node) WriteHash(h hash.Hash)                          { fmt.Fprint(h, n.Kind, n.id) }
func (n *node) Hashcode() uint32                               { return n.id }

func (n *node) DiffWRT(inputs int) []bool {
	return append(slices.Repeat([]bool{n.Diff != nil}, inputs-n.Fixed), make([]bool, n.Fixed)...)
}

func (n *node) SymDiff(in G.Nodes, y, dy *G.Node) (G.Nodes, error) {
	if n.Diff == nil {
		return nil, fmt.Errorf("%s has no derivative", n.Kind)
	}
	return append(n.Diff(in, y, dy), make(G.Nodes, n.Fixed)...), nil
}

// Do serves the TapeMachine, on whose goroutine a panic would end the process.
func (n *node) Do(values ...G.Value) (_ G.Value, err error) {
	defer Recover(&err)
	in := make(Args, len(values))
	for i, v := range values {
		in[i] = dense(v)
	}
	if n.out == nil {
		n.out = Zeros(n.Shape...)
	}
	n.Run(n.out.Float32s(), in)
	return n.out, n.out.Reshape(n.Shape...) // a Reshape node may have changed it in place
}

// dense returns v with its elements in order.
func dense(v G.Value) *tensor.Dense {
	if t, ok := v.(*tensor.Dense); ok {
		return t.Materialize().(*tensor.Dense)
	}
	return Tensor([]float32{v.Data().(float32)}, 1)
}

// Recover turns a panic into an error, when it is deferred.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("graph: %v", r)
	}
}

// Tensor wraps data without copying it.
func Tensor(data []float32, shape ...int) *tensor.Dense {
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data))
}

// Zeros returns a new float32 tensor.
func Zeros(shape ...int) *tensor.Dense {
	return Tensor(make([]float32, tensor.Shape(shape).TotalSize()), shape...)
}

// Input returns the node of g that has this name and shares t's memory.
func Input(g *G.ExprGraph, name string, t *tensor.Dense) *G.Node {
	return G.NewTensor(g, t.Dtype(), t.Dims(), G.WithShape(t.Shape()...), G.WithName(name), G.WithValue(t))
}

// Constant returns a fixed tensor. Gorgonia's own are merged when they print alike.
func Constant(g *G.ExprGraph, data []float32, shape ...int) *G.Node {
	return Input(g, fmt.Sprint("constant ", ids.Add(1)), Tensor(data, shape...))
}

// Children returns the inputs of x, in order.
func Children(x *G.Node) G.Nodes {
	var in G.Nodes
	for nodes := x.Graph().From(x.ID()); nodes.Next(); {
		in = append(in, nodes.Node().(*G.Node))
	}
	return in
}

// Sorted returns the outputs and all that they depend on, inputs first.
func Sorted(outputs ...*G.Node) G.Nodes {
	var order G.Nodes
	seen := map[*G.Node]bool{}
	var visit func(nodes G.Nodes)
	visit = func(nodes G.Nodes) {
		for _, x := range nodes {
			if !seen[x] {
				seen[x] = true
				visit(Children(x))
				order = append(order, x)
			}
		}
	}
	visit(outputs)
	return order
}

func size(x *G.Node) int { return x.Shape().TotalSize() }

// last is the length of x's last axis.
func last(x *G.Node) int { return x.Shape()[x.Dims()-1] }

// widened is x's shape with another length for the last axis.
func widened(x *G.Node, n int) tensor.Shape { return append(x.Shape().Clone()[:x.Dims()-1], n) }

func need(ok bool, kind string, in ...*G.Node) {
	if ok {
		return
	}
	var shapes []tensor.Shape
	for _, x := range in {
		shapes = append(shapes, x.Shape())
	}
	panic(fmt.Sprintf("%s: shapes %v do not fit", kind, shapes))
}
