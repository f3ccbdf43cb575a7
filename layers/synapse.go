package layers

import (
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Synapse joins every input to every branch through a sigmoid:
//
//	Y = sigmoid(K (W x - Q))
type Synapse struct {
	W, Q *Param  // [branches, inputs]
	K    float32 // steepness: the inverse of the paper's distance
}

// Apply maps [rows, inputs] to [rows, branches, inputs].
func (s Synapse) Apply(x *G.Node) *G.Node {
	rows, branches := x.Shape()[0], s.W.Value.Shape()[0]
	atEachRow := func(p *Param) *G.Node {
		return op.Reshape(op.Repeat(op.Reshape(p.Node(x.Graph()), 1, -1), rows), rows, branches, -1)
	}
	drive := op.Sub(op.Mul(atEachRow(s.W), op.Repeat(x, branches)), atEachRow(s.Q))
	return G.Must(G.Sigmoid(op.Times(drive, s.K)))
}
