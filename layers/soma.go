package layers

import (
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Membrane sums the branches of each soma, which are next to one another:
// [..., somas*branches] -> [..., somas].
func Membrane(z *G.Node, somas int) *G.Node {
	branches := z.Shape()[z.Dims()-1]
	owner := make([]float32, branches*somas)
	for b := range branches {
		owner[b*somas+b*somas/branches] = 1
	}
	return op.MatMul(z, op.Constant(z.Graph(), owner, branches, somas))
}

// Soma fires when any branch does, a soft OR: O = sigmoid(Gain (V - Threshold)).
type Soma struct{ Gain, Threshold float32 }

// Apply keeps the shape of the membrane's potentials, V.
func (s Soma) Apply(v *G.Node) *G.Node { return G.Must(G.Sigmoid(s.drive(v))) }

func (s Soma) drive(v *G.Node) *G.Node { return op.Times(op.Plus(v, -s.Threshold), s.Gain) }
