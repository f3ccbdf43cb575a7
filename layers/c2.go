package layers

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// C2 is the invariant cells of HMAX. Each is the largest response of one
// prototype's [S2] cells, over every place and band. Those respond with
// exp(-d / 2σ²) to a distance d, so the largest is that of the nearest patch.
type C2 struct{ Sigma float64 }

// Respond is the response to a distance.
func (c C2) Respond(distance float32) float32 {
	return float32(math.Exp(-float64(distance) / (2 * c.Sigma * c.Sigma)))
}

// Apply is Respond in a graph, for the output of [S2.Apply].
func (c C2) Apply(distances *G.Node) *G.Node { return Gaussian(distances, c.Sigma) }

// Gaussian is exp(-squares / 2σ²).
func Gaussian(squares *G.Node, sigma float64) *G.Node {
	return G.Must(G.Exp(op.Times(squares, float32(-1/(2*sigma*sigma)))))
}
