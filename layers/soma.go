package layers

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Membrane sums the branches of each soma, which are next to one another:
// [..., somas*branches] -> [..., somas].
func Membrane(z *G.Node, somas int) *G.Node { return op.MatMul(z, joins(z, somas, 1)) }

// joins is the matrix that adds each of z's branches to its soma, with a gain.
func joins(z *G.Node, somas int, gain float32) *G.Node {
	branches := z.Shape()[z.Dims()-1]
	matrix := make([]float32, branches*somas)
	for b := range branches {
		matrix[b*somas+b*somas/branches] = gain
	}
	return op.Constant(z.Graph(), matrix, branches, somas)
}

// Soma fires when any branch does, a soft OR: O = sigmoid(Gain (V - Threshold)).
type Soma struct{ Gain, Threshold float32 }

// Apply keeps the shape of the membrane's potentials, V.
func (s Soma) Apply(v *G.Node) *G.Node { return G.Must(G.Sigmoid(s.drive(v))) }

func (s Soma) drive(v *G.Node) *G.Node { return op.Times(op.Plus(v, -s.Threshold), s.Gain) }

// onBranches is [Membrane] and Apply together, in two vectorised passes.
func (s Soma) onBranches(z *G.Node, somas int) *G.Node {
	bias := op.Constant(z.Graph(), slices.Repeat([]float32{-s.Gain * s.Threshold}, somas), somas)
	return Sigmoid.Apply(op.Linear(G.Nodes{z}, G.Nodes{joins(z, somas, s.Gain)}, bias, false))
}
