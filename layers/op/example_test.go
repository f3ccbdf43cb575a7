package op_test

import (
	"fmt"
	"log"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/layers/op/onnx"
)

// NakaRushton is a cell's response to contrast: y = x² / (x² + c50²).
func NakaRushton(x *G.Node, c50 float32) *G.Node {
	s := c50 * c50
	// The gradient is an op too: dx = dy 2 s x / (x² + s)².
	back := op.Op{Kind: "naka-rushton'", Shape: x.Shape(), Run: func(dx []float32, in op.Args) {
		dy := in.Floats(1)
		for i, x := range in.Floats(0) {
			dx[i] = dy[i] * 2 * s * x / ((x*x + s) * (x*x + s))
		}
	}}
	return op.Op{
		Kind: "naka-rushton", Shape: x.Shape(),
		Run: func(y []float32, in op.Args) {
			for i, x := range in.Floats(0) {
				y[i] = x * x / (x*x + s)
			}
		},
		Diff: func(in G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{back.Apply(in[0], dy)} },
		ONNX: func(in []onnx.Value) onnx.Value { return in[0].Square().Div(in[0].Square().Add(s)) },
	}.Apply(x)
}

// A new op is its loop, its derivative and, to be exported, its ONNX form.
func ExampleOp() {
	x := op.Input(G.NewGraph(), "contrast", op.Tensor([]float32{0, 1, 3}, 3))
	y := NakaRushton(x, 1)
	grads, err := G.Grad(G.Must(G.Sum(y)), x)
	if err != nil {
		log.Fatal(err)
	}

	m, err := op.Compile(G.Nodes{y, grads[0]}, G.Nodes{x})
	if err != nil {
		log.Fatal(err)
	}
	if err := m.Run(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Floats(y), m.Floats(grads[0]))
	// Output: [0 0.5 0.9] [0 0.5 0.06]
}
