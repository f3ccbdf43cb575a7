package op

import (
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op/onnx"
)

// Detach is x, but passes no gradient back to it.
func Detach(x *G.Node) *G.Node {
	return Op{
		Kind: "detach", Shape: x.Shape(), Fixed: 1,
		Run:  func(out []float32, in Args) { copy(out, in.Floats(0)) },
		Diff: func(G.Nodes, *G.Node, *G.Node) G.Nodes { return nil },
		ONNX: func(in []onnx.Value) onnx.Value { return in[0] },
	}.Apply(x)
}
