package hmax

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/layers"
)

// whiten turns every second prototype toward what sets it apart from the others, and moves it further out:
//
//	p' = mean + 4 |p - mean| w / |w|,  w = (Σ + λI)⁻¹ (p - mean)
//
// Σ is the prototypes' covariance, and λ its mean eigenvalue. All patches share their broad shading, which
// rules a plain distance. The patch nearest to p' is instead that with the most of p's own detail.
// The factor and λ did best on validation pictures.
func whiten(s layers.S2) {
	const group = 256 // prototypes that are compared, as the work goes by the cube of their number
	for first := 0; first < s.Count(); first += group {
		whitenGroup(s.Prototypes.Data()[first:], s.Side()*s.Side()*layers.GaborAngles, min(group, s.Count()-first),
			s.Count())
	}
}

// whitenGroup takes n prototypes as the columns of weights, whose rows are pitch apart.
func whitenGroup(weights []float32, cells, n, pitch int) {
	const exaggeration = 4
	centred, mean := mat.NewDense(n, cells, nil), make([]float64, cells)
	centred.Apply(func(j, i int, _ float64) float64 { return float64(weights[i*pitch+j]) }, centred)
	for i := range mean {
		mean[i] = stat.Mean(mat.Col(nil, i, centred), nil)
	}
	for j := range n {
		floats.Sub(centred.RawRowView(j), mean)
	}
	// With the centred prototypes as the rows of Q, Q (QᵀQ + λI)⁻¹ = (QQᵀ + λI)⁻¹ Q, which is the smaller system.
	var gram, white mat.Dense
	gram.Mul(centred, centred.T())
	lambda := mat.Trace(&gram) / float64(min(cells, n))
	for j := range n {
		gram.Set(j, j, gram.At(j, j)+lambda)
	}
	if white.Solve(&gram, centred) != nil {
		return // they are all alike
	}
	for j := 1; j < n; j += 2 {
		w := white.RawRowView(j)
		scale := exaggeration * floats.Norm(centred.RawRowView(j), 2) / max(floats.Norm(w, 2), 1e-30)
		for i, v := range w {
			weights[i*pitch+j] = float32(mean[i] + scale*v)
		}
	}
}
