package op

import (
	"math"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op/onnx"
)

// Softmax normalises exp(x) along the last axis. Gorgonia's overflows.
func Softmax(x *G.Node) *G.Node {
	width := last(x)
	// dx = y (dy - y · dy)
	back := Op{Kind: "softmax'", Shape: x.Shape(), Run: func(out []float32, in Args) {
		for i := 0; i < len(out); i += width {
			dx, y, dy := out[i:i+width], in.Floats(0)[i:i+width], in.Floats(1)[i:i+width]
			vek32.SubNumber_Into(dx, dy, vek32.Dot(y, dy))
			vek32.Mul_Inplace(dx, y)
		}
	}}
	return Op{
		Kind: "softmax", Shape: x.Shape(),
		Run: func(out []float32, in Args) {
			for i := 0; i < len(out); i += width {
				SoftmaxRow(out[i:i+width], in.Floats(0)[i:i+width])
			}
		},
		Diff: func(_ G.Nodes, y, dy *G.Node) G.Nodes { return G.Nodes{back.Apply(y, dy)} },
		ONNX: func(in []onnx.Value) onnx.Value { return in[0].Op("Softmax") },
	}.Apply(x)
}

// SoftmaxRow writes the softmax of x to out.
func SoftmaxRow(out, x []float32) {
	top := vek32.Max(x)
	if len(x) >= 64 {
		// The floor keeps clear of vek's range, and of slow subnormal products.
		vek32.MaximumNumber_Inplace(vek32.SubNumber_Into(out, x, top), -30)
		vek32.Exp_Inplace(out)
		vek32.MulNumber_Inplace(out, 1/vek32.Sum(out))
		return
	}
	// Summed in order, a short row is unchanged by entries that are masked out.
	var total float32
	for i, v := range x {
		out[i] = float32(math.Exp(float64(v - top)))
		total += out[i]
	}
	for i := range out {
		out[i] /= total
	}
}
