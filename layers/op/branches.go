package op

import (
	"sync"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/conv"
	"github.com/striate/striate/layers/op/onnx"
)

// Branches is a convolution that multiplies sigmoids where [Conv] adds products:
//
//	z = product over the window of sigmoid(slope x + bias)
//
// x is [N, H, W, C], and the result [N, H', W', branches]. slopes and biases are
// [branches, rows*columns*C]. Neither it nor its gradient stores the sigmoids.
func Branches(x, slopes, biases *G.Node, window Window) *G.Node {
	s, shape := window.over(x, "branches", slopes.Shape()[0], 1)
	pixels, weights := size(x), s.Out*s.Y.Size*s.X.Size*s.In
	need(size(slopes) == weights && size(biases) == weights, "branches", x, slopes, biases)
	forward, backward := sync.OnceValue(s.Branches), sync.OnceValue(s.Branches)
	// One sweep gives all three gradients, end to end.
	gradients := Op{Kind: "branches'", Shape: tensor.Shape{pixels + 2*weights}, Run: func(out []float32, in Args) {
		backward().Backward(out[:pixels], out[pixels:],
			in.Floats(0), in.Floats(1), in.Floats(2), in.Floats(3), in.Floats(4))
	}}
	return Op{
		Kind: "branches", Shape: shape,
		Run: func(z []float32, in Args) { forward().Forward(z, in.Floats(0), in.Floats(1), in.Floats(2)) },
		Diff: func(in G.Nodes, z, dz *G.Node) G.Nodes {
			all := gradients.Apply(in[0], in[1], in[2], z, dz)
			return G.Nodes{stretch(all, 0, in[0]), stretch(all, pixels, in[1]), stretch(all, pixels+weights, in[2])}
		},
		ONNX: func(in []onnx.Value) onnx.Value { return branchesONNX(s, in[0], in[1], in[2]) },
	}.Apply(x, slopes, biases)
}

// branchesONNX takes the window's inputs one at a time, so that it too stores no more than the products.
func branchesONNX(s conv.Shape, images, slopes, biases onnx.Value) onnx.Value {
	g := images.Graph()
	// sources has a row for each tap: the pixels under it, with a zero that is put after the last for padding.
	sources := func(a conv.Axis) onnx.Value {
		var table []int
		for tap := range a.Size {
			for place := range a.Out() {
				pixel := a.Source(place*a.Stride + tap*a.Dilation)
				if pixel < 0 {
					pixel = a.In
				}
				table = append(table, pixel)
			}
		}
		return onnx.Const(g, onnx.Int64, table, a.Size, a.Out())
	}
	planes := channelsFirst(images).Pad(2, 0, 1, 0).Pad(3, 0, 1, 0)
	rows, columns := sources(s.Y), sources(s.X)
	inputs := g.Of(onnx.Int64, s.Y.Size*s.X.Size*s.In)
	return inputs.Fold(g.Of(onnx.Float, 1), func(i, z onnx.Value) onnx.Value {
		tap, channel := i.Div(s.In), i.Op("Mod", s.In)
		row, column := tap.Div(s.X.Size), tap.Op("Mod", s.X.Size)
		x := planes.At(1, channel).At(1, rows.At(0, row)).At(2, columns.At(0, column)).Unsqueeze(3)
		return z.Mul(x.Mul(slopes.At(1, i)).Add(biases.At(1, i)).Op("Sigmoid"))
	})
}

// stretch copies the elements of a gradient from an offset on, in the shape of another node.
func stretch(x *G.Node, from int, like *G.Node) *G.Node {
	return Op{Kind: "stretch'", Shape: like.Shape(), Run: func(out []float32, in Args) {
		copy(out, in.Floats(0)[from:])
	}}.Apply(x)
}
