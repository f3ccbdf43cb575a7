package layers

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// SumPool sums the somas' responses, [windows, somas], over each region.
// counts, [..., windows], says how often each window occurs in each region: in
// each channel of each image, say. The result is [..., somas].
func SumPool(counts, responses *G.Node) *G.Node { return op.MatMul(counts, responses) }

// PoolSomas compares the somas of a [DendriteConv] over each whole image, for a [Dense] layer to
// class: [images, rows, columns, somas] -> [images, 2*somas]. It needs two somas or more.
//
// The first half is log(S + 1) for each soma's sum S, as in [Cone], less its mean over the somas
// and scaled to a mean square of 1. So it does not depend on the object's size. The second half is
// each soma's peak, less their mean. That finds a small object even if the ground is not silenced.
func PoolSomas(o *G.Node) *G.Node {
	const peakGain, leastSquare = 10, 1e-4 // ours: the halves are then about as large, and a blank image gives 0
	rows, columns, somas := o.Shape()[1], o.Shape()[2], o.Shape()[3]
	shares := op.Constant(o.Graph(), slices.Repeat([]float32{1 / float32(somas)}, somas*somas), somas, somas)
	mean := func(x *G.Node) *G.Node { return op.MatMul(x, shares) }
	centred := func(x *G.Node) *G.Node { return op.Sub(x, mean(x)) }

	sums := op.Times(GlobalAveragePool(o), float32(rows*columns))
	evidence := centred(G.Must(G.Log(op.Plus(sums, 1))))
	length := G.Must(G.Sqrt(op.Plus(mean(op.Mul(evidence, evidence)), leastSquare)))

	whole := Window{}.axes()
	whole[0].Size, whole[1].Size = rows, columns
	peaks := centred(Flatten(op.MaxPool(o, whole)))
	return op.Concat(op.Div(evidence, length), op.Times(peaks, peakGain))
}
