package layers

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Drive is [Dendrite.Apply] without the somas' sigmoid: Gain (V - Threshold), which a softmax can compare.
// It maps [rows, inputs] to [rows, somas], and stores nothing for each synapse.
func (d *Dendrite) Drive(x *G.Node) *G.Node {
	w, q := d.Synapse.weights(x.Graph())
	z := Named(d.Path+"/branch", d.fusedBranches(x, w, q))
	return d.Soma.drive(Named(d.Path+"/membrane", Membrane(z, d.Somas)))
}

// SharpDrive is Drive with every synapse steeper by a factor, [1, 1].
// As that grows, the neurons become their [Dendrite.Circuit].
func (d *Dendrite) SharpDrive(x, factor *G.Node) *G.Node {
	w, q := d.Synapse.sharpened(factor)
	return d.Soma.drive(Membrane(d.fusedBranches(x, w, q), d.Somas))
}

// Comparators counts, softly, the synapses that are not constant 1 when they are steeper by a factor:
// the sum, [1, 1], of 1 - Y at whichever input from 0 to 1 gives the least Y.
func (d *Dendrite) Comparators(factor *G.Node) *G.Node {
	w, q := d.Synapse.sharpened(factor)
	shortfall := op.Add(q, op.ReLU.Apply(op.Times(w, -1))) // -min(w x - q)
	each := op.Reshape(op.Sigmoid.Apply(op.Times(shortfall, d.Synapse.K)), 1, -1)
	n := each.Shape()[1]
	return op.MatMul(each, op.Constant(factor.Graph(), slices.Repeat([]float32{1}, n), n, 1))
}

func (s Synapse) sharpened(factor *G.Node) (w, q *G.Node) {
	times := func(x *G.Node) *G.Node { return op.Reshape(op.MatMul(op.Reshape(x, -1, 1), factor), x.Shape()...) }
	w, q = s.weights(factor.Graph())
	return times(w), times(q)
}

// fusedBranches is [Synapse] and [Branch], with each row as an image of one pixel.
func (d *Dendrite) fusedBranches(x, w, q *G.Node) *G.Node {
	rows, k := x.Shape()[0], d.Synapse.K
	z := op.Branches(op.Reshape(x, rows, 1, 1, -1), op.Times(w, k), op.Times(q, -k), Window{Size: 1}.axes())
	return op.Reshape(z, rows, -1)
}
