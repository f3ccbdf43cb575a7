package layers

import (
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// SumPool sums the somas' responses, [windows, somas], over each region.
// counts, [..., windows], says how often each window occurs in each region: in
// each channel of each image, say. The result is [..., somas].
func SumPool(counts, responses *G.Node) *G.Node { return op.MatMul(counts, responses) }
