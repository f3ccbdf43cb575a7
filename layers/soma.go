package layers

import (
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Membrane sums the branches of each soma, which are next to one another:
// [rows, somas*branches] -> [rows, somas].
func Membrane(z *G.Node, somas int) *G.Node {
	branches := z.Shape()[1]
	owner := make([]float32, branches*somas)
	for b := range branches {
		owner[b*somas+b*somas/branches] = 1
	}
	return op.MatMul(z, op.Constant(z.Graph(), owner, branches, somas))
}

// Soma fires when any branch does, a soft OR: O = sigmoid(10 (V - 0.5)).
func Soma(v *G.Node) *G.Node {
	return G.Must(G.Sigmoid(op.Times(op.Plus(v, -0.5), 10)))
}
