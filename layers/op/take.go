package op

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Take picks elements of x, counted in storage order: y[i] = x[index[i]]. An
// element that is picked many times gets the sum of their gradients, so this is
// how weights are tied.
func Take(x *G.Node, index []int32, shape ...int) *G.Node {
	need(tensor.ProdInts(shape) == len(index), "take", x)
	back := Op{Kind: "take'", Shape: x.Shape(), Run: func(dx []float32, in Args) {
		clear(dx)
		for i, dy := range in.Floats(0) {
			dx[index[i]] += dy
		}
	}}
	return Op{
		Kind: "take", Shape: shape,
		Run: func(y []float32, in Args) {
			x := in.Floats(0)
			for i, from := range index {
				y[i] = x[from]
			}
		},
		Diff: func(_ G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{back.Apply(dy)} },
	}.Apply(x)
}
