// Package op adds float32 operations to gorgonia. Each has a fast body, a symbolic derivative and an ONNX form, and
// some replace ops of gorgonia's that are silently wrong: use this package's [Reshape], [Softmax], [Dropout],
// [AveragePool] and [Constant]. An [Op] defines another.
//
// The ops run on gorgonia's TapeMachine and LispMachine, and on this package's [Machine], which does not allocate.
// Images are [N, H, W, C], with the batch first and the channels last. As in gonum, building a node from shapes or
// types that do not fit causes a panic, which [Recover] turns into an error.
package op

import (
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/layers/op/onnx"
)

// An Op is a function on slices that can be a node of a gorgonia graph. Its settings are whatever its three
// functions close over.
type Op struct {
	Kind  string       // its name in errors and drawings
	Shape tensor.Shape // of its output, of rank 1 or more

	// Run must write all of out, and keep neither out nor in.
	Run func(out []float32, in Args)

	// Diff returns the gradient for each input but the fixed ones, given the output y and its gradient dy. It must
	// build on the nodes that it is given, and on no others, since they may be in a copy of the graph.
	// Without it, the op has no derivative.
	Diff func(in G.Nodes, y, dy *G.Node) G.Nodes

	// Fixed is the number of inputs, at the end, that take no gradient.
	Fixed int

	// ONNX says what Run does, for a batch of any size. An op that sees only weights needs none, as its result is
	// stored.
	ONNX func(in []onnx.Value) onnx.Value
}

// Apply adds the op to the graph of its inputs, which hold float32s or bytes.
func (o Op) Apply(in ...*G.Node) *G.Node {
	needTypes(o.Kind, in...)
	return G.Must(G.ApplyOp(newNode(o, in), in...))
}

// Of returns the Op that computes x, if there is one.
func Of(x *G.Node) (Op, bool) {
	if n, ok := x.Op().(*node); ok {
		return n.Op, true
	}
	return Op{}, false
}

// ToONNX returns x in ONNX, given its [Children] there. It fails if x's op, ours or gorgonia's, has no ONNX form.
func ToONNX(x *G.Node, in []onnx.Value) (onnx.Value, error) {
	if o, ok := Of(x); ok && o.ONNX != nil {
		return o.ONNX(in), nil
	}
	if b := builtinOf(x); b.onnx != nil {
		return b.onnx(x, in), nil
	}
	return onnx.Value{}, fmt.Errorf("the op %s has no ONNX form", x.Op())
}

// Args are the values of an op's inputs.
type Args []*tensor.Dense

// Floats returns the elements of input i, which must be float32s.
func (a Args) Floats(i int) []float32 { return a.typed(i, tensor.Float32).Float32s() }

// Bytes returns the elements of input i, which must be bytes.
func (a Args) Bytes(i int) []uint8 { return a.typed(i, tensor.Uint8).Uint8s() }

func (a Args) typed(i int, want tensor.Dtype) *tensor.Dense {
	if got := a[i].Dtype(); got != want {
		panic(fmt.Sprintf("input %d of an op holds %v, but must hold %v", i, got, want))
	}
	return a[i]
}

// Recover turns a panic into an error, when it is deferred.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("graph: %v", r)
	}
}

// need panics, naming the op and its inputs' shapes, unless they fit.
func need(fit bool, kind string, in ...*G.Node) {
	if fit {
		return
	}
	var shapes []tensor.Shape
	for _, x := range in {
		shapes = append(shapes, x.Shape())
	}
	panic(fmt.Sprintf("%s: shapes %v do not fit", kind, shapes))
}

// needTypes panics unless every input holds float32s or bytes.
func needTypes(kind string, in ...*G.Node) {
	for _, x := range in {
		if of := x.Dtype(); of != tensor.Float32 && of != tensor.Uint8 {
			panic(fmt.Sprintf("%s: %s holds %v, but striate computes in float32", kind, x.Name(), of))
		}
	}
}
