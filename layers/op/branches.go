package op

import (
	"sync"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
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
	}.Apply(x, slopes, biases)
}

// stretch copies the elements of a gradient from an offset on, in the shape of another node.
func stretch(x *G.Node, from int, like *G.Node) *G.Node {
	return Op{Kind: "stretch'", Shape: like.Shape(), Run: func(out []float32, in Args) {
		copy(out, in.Floats(0)[from:])
	}}.Apply(x)
}
