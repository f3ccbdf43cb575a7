package layers

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Cone is the AND of the colour channels' pooled responses S,
// [images, channels, somas] -> [images, somas]:
//
//	product over channels of (S + 1) / (the sum of S + 1 over somas)
//
// A channel that sees nothing abstains, and one that disagrees can veto.
func Cone(s *G.Node) *G.Node {
	channels, somas := s.Shape()[1], s.Shape()[2]
	votes := op.Plus(s, 1)
	ones := op.Constant(s.Graph(), slices.Repeat([]float32{1}, somas*somas), somas, somas)
	shares := op.Reshape(op.Div(votes, op.MatMul(votes, ones)), -1, channels*somas)
	and := op.Columns(shares, 0, somas)
	for c := 1; c < channels; c++ {
		and = op.Mul(and, op.Columns(shares, c*somas, (c+1)*somas))
	}
	return and
}
