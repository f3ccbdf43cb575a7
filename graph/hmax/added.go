package hmax

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// withObject returns a level that knows one more object, from its views. Among the
// old features, in order, these may have new ones: sources gives the view that
// each was imprinted from, or -1 for an old one. The old objects' scores do not change.
//
// The new object's weights are fitted against the stored views, as by [IT.Fit].
func (t *IT) withObject(views [][]float32, sources []int, ridge float64) (*IT, error) {
	old, objects, features := t.Views.Value.Shape()[0], len(t.Counts), len(sources)
	next := NewIT(append(slices.Clone(t.Counts), len(views)), features, t.Width)
	next.Max = t.Max
	if t.Calibration != nil {
		next.Calibration = t.Calibration.withObject()
	}
	gains, weights := next.Gains.Data(), next.Weights.Data()
	for k, from := 0, 0; k < old*features; k++ {
		if sources[k%features] < 0 {
			next.Views.Data()[k], gains[k] = t.Views.Data()[from], t.Gains.Data()[from]
			from++
		}
	}
	for i := range old {
		copy(weights[i*(objects+1):], t.Weights.Data()[i*objects:][:objects])
	}
	copy(next.Views.Data()[old*features:], slices.Concat(views...))
	copy(gains[old*features:], slices.Repeat(gains[:features], len(views)))
	fitted, leftOut, err := next.regress(ridge)
	if err != nil {
		return nil, err
	}
	column := mat.Col(nil, objects, fitted)
	boost, own := scoreFactor(leftOut, old), 0.0
	for _, w := range column[old:] {
		own += boost * w
	}
	// The stored views' responses to the new features are unknown, so those get
	// only a veto: straying as far as the new views do costs this much score, which is then given back.
	const veto = 0.1
	cost := veto / max(own, 1)
	if setNewGains(gains[old*features:], views, sources, 2*t.Width*t.Width*cost) {
		for i := range views {
			column[old+i] *= math.Exp(cost)
		}
	}
	for i, w := range column {
		weights[i*(objects+1)+objects] = float32(boost * w)
	}
	return next, nil
}

// scoreFactor is the factor on the last object's score. One with few views would
// lose most contests, so it is raised, up to fourfold, until its own views score 1
// on average or it wins one in forty of the first views, each being left out in turn.
func scoreFactor(leftOut *mat.Dense, views int) float64 {
	shares := make([]float64, views) // of the best other score
	for i := range shares {
		scores := leftOut.RawRowView(i)
		shares[i] = scores[len(scores)-1] / max(slices.Max(scores[:len(scores)-1]), 1e-3)
	}
	slices.Sort(shares)
	_, objects := leftOut.Dims()
	own := stat.Mean(mat.Col(nil, objects-1, leftOut)[views:], nil)
	return 1 / min(max(0.25, own, shares[views-1-views/40]), 1)
}

// setNewGains sets the gains of the new features, so that they put the views this
// distance apart on average, and reports whether it could. A unit ignores those
// from its own view, which nothing else will match so well.
func setNewGains(gains []float32, views [][]float32, sources []int, distance float64) bool {
	const least = 1e-3 // mean square, for views that are all alike
	var squares, terms float64
	for a, u := range views {
		for b, v := range views[:a] {
			for j, source := range sources {
				if source >= 0 && source != a && source != b {
					squares, terms = squares+float64((u[j]-v[j])*(u[j]-v[j])), terms+1
				}
			}
		}
	}
	for a := 0; terms > 0 && a < len(views); a++ {
		var used []int
		for j, source := range sources {
			if source >= 0 && source != a {
				used = append(used, j)
			}
		}
		for _, j := range used {
			gains[a*len(sources)+j] = float32(distance / max(squares/terms, least) / float64(len(used)))
		}
	}
	return terms > 0
}
