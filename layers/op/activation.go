package op

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/conv"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op/onnx"
)

// An Activation is a function of each element.
type Activation int

// The activations, in the kernels' order.
const (
	Identity Activation = iota // x
	ReLU                       // max(x, 0)
	SiLU                       // x sigmoid(x)
	Sigmoid                    // 1 / (1 + exp(-x))
)

// Apply is [Activate].
func (a Activation) Apply(x *G.Node) *G.Node { return Activate(x, a) }

// Activate applies a function to each element.
func Activate(x *G.Node, a Activation) *G.Node {
	if a < Identity || a > Sigmoid {
		panic(fmt.Sprintf("activate: there is no activation %d", a))
	}
	if a == Identity {
		return x
	}
	return Op{
		Kind: "activate", Shape: x.Shape(),
		Run: func(out []float32, in Args) { flat(kernel.Rows.Affine, a, out, in.Floats(0), nil) },
		Diff: func(in G.Nodes, y, dy *G.Node) G.Nodes {
			if a.fuses() { // y is kept anyway
				return G.Nodes{a.back(y, dy)}
			}
			return G.Nodes{a.back(in[0], dy)}
		},
		ONNX: func(in []onnx.Value) onnx.Value { return a.onnx(in[0]) },
	}.Apply(x)
}

// fuses reports whether the slope is the same at the output as at the input, so that an op that ends in the
// activation need not keep the input.
func (a Activation) fuses() bool { return a == Identity || a == ReLU }

// back is dy times the slope at x.
func (a Activation) back(x, dy *G.Node) *G.Node {
	if a == Identity {
		return dy
	}
	return Op{Kind: "activate'", Shape: x.Shape(), Run: func(out []float32, in Args) {
		flat(kernel.Rows.Slope, a, out, in.Floats(0), in.Floats(1))
	}}.Apply(x, dy)
}

func (a Activation) onnx(x onnx.Value) onnx.Value {
	switch a {
	case ReLU:
		return x.Op("Relu")
	case SiLU:
		return x.Mul(x.Op("Sigmoid"))
	case Sigmoid:
		return x.Op("Sigmoid")
	}
	return x
}

// flatWidth is the width at which arrays are swept when their channels do not matter.
const flatWidth = 256

var flatOnes, flatZeros = slices.Repeat([]float32{1}, flatWidth), make([]float32, flatWidth)

// flat runs a pass in which z is x itself: over the whole rows, then over the rest. y may be nil.
func flat(pass conv.Pass, a Activation, out, x, y []float32) {
	sweep := func(from, to int) {
		s := kernel.Rows{A: flatOnes, B: flatZeros, C: flatZeros, D: flatZeros, Act: kernel.Activation(a)}
		s.X, s.N = x[from:to], min(flatWidth, to-from)
		if y != nil {
			s.Y = y[from:to]
		}
		if s.N > 0 {
			conv.Map(pass, s, out[from:])
		}
	}
	whole := len(x) - len(x)%flatWidth
	sweep(0, whole)
	sweep(whole, len(x))
}
