package op

import (
	"fmt"
	"hash"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/chewxy/hm"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// A node is an Op at one place in a graph, as gorgonia's machines see it. A clone of the graph has the same node,
// so it holds no results.
type node struct {
	Op
	id      uint32 // gorgonia merges ops that hash alike
	types   []hm.Type
	running sync.Mutex // Run may have scratch memory
}

var (
	_ G.SDOp = (*node)(nil)
	_ G.ADOp = (*node)(nil)
)

var ids atomic.Uint32

func newNode(o Op, in G.Nodes) *node {
	n := &node{Op: o, id: ids.Add(1)}
	for _, x := range in {
		n.types = append(n.types, x.Type())
	}
	n.types = append(n.types, G.TensorType{Dims: len(o.Shape), Of: tensor.Float32})
	return n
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

func (n *node) run(out []float32, in Args) {
	n.running.Lock()
	defer n.running.Unlock()
	n.Run(out, in)
}

// Do serves gorgonia's machines, on whose goroutines a panic would end the process.
func (n *node) Do(values ...G.Value) (_ G.Value, err error) {
	defer Recover(&err)
	in := make(Args, len(values))
	for i, v := range values {
		in[i] = dense(v)
	}
	out := Zeros(n.Shape...)
	n.run(out.Float32s(), in)
	return out, nil
}

func (n *node) DiffWRT(inputs int) []bool {
	return append(slices.Repeat([]bool{n.Diff != nil}, inputs-n.Fixed), make([]bool, n.Fixed)...)
}

// SymDiff serves gorgonia.Grad.
func (n *node) SymDiff(in G.Nodes, y, dy *G.Node) (_ G.Nodes, err error) {
	if n.Diff == nil {
		return nil, fmt.Errorf("%s has no derivative", n.Kind)
	}
	defer Recover(&err)
	grads := n.Diff(in, y, dy)
	if want := len(in) - n.Fixed; len(grads) != want {
		return nil, fmt.Errorf("%s: Diff gives %d gradients for %d inputs that are not fixed", n.Kind, len(grads), want)
	}
	for i, grad := range grads {
		if grad.Graph() != y.Graph() {
			return nil, fmt.Errorf("%s: Diff must build on the nodes that it is given", n.Kind)
		}
		need(size(grad) == size(in[i]), n.Kind+"'s gradient", in[i], grad)
	}
	return append(grads, make(G.Nodes, n.Fixed)...), nil
}

// DoDiff serves the LispMachine, which wants values. It runs the symbolic derivative in a graph of its own, and adds
// the results to the inputs' gradients.
func (n *node) DoDiff(_ G.ExecutionContext, inputs G.Nodes, output *G.Node) (err error) {
	defer Recover(&err)
	learning := inputs[:len(inputs)-n.Fixed]
	if len(learning) == 0 {
		return nil
	}
	g := G.NewGraph()
	leaf := func(name string, like *G.Node, v G.Value) *G.Node {
		t := dense(v).ShallowClone()
		if !like.IsScalar() {
			must(t.Reshape(like.Shape()...)) // gorgonia's Reshape may have changed it in place
		}
		return Input(g, name, t)
	}
	in := make(G.Nodes, len(inputs))
	for i, x := range inputs {
		in[i] = leaf(fmt.Sprint("input ", i), x, x.Value())
	}
	grads, err := n.SymDiff(in, leaf("y", output, output.Value()), leaf("dy", output, gradOf(output)))
	if err != nil {
		return err
	}
	m, err := Compile(grads[:len(learning)], nil)
	if err != nil {
		return err
	}
	for i, x := range learning {
		accumulate(gradOf(x), m.Floats(grads[i]))
	}
	return nil
}

func gradOf(x *G.Node) G.Value {
	grad, err := x.Grad()
	must(err)
	return grad
}

// accumulate adds terms to a scalar or a tensor, in place.
func accumulate(sum G.Value, terms []float32) {
	if scalar, ok := sum.(*G.F32); ok {
		*scalar += G.F32(terms[0])
		return
	}
	_, err := sum.(*tensor.Dense).Add(Tensor(terms, sum.Shape()...), tensor.UseUnsafe())
	must(err)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
