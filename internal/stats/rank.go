// Package stats holds tests of significance. They are two-sided, and agree with SciPy's defaults.
// Their samples must hold no NaN.
package stats

import (
	"cmp"
	"slices"
)

// A Result is a test's statistic, and the chance of one as extreme if there is no difference.
type Result struct {
	Statistic float64 `json:"statistic"`
	P         float64 `json:"p"`
}

// Ranks numbers the values from 1, the least first. Equal values share the mean of their ranks.
// ties is Σ (t³ - t) over the groups of t equal values, by which rank tests correct their variance.
func Ranks(values []float64) (ranks []float64, ties float64) {
	order := ascending(values)
	ranks = make([]float64, len(values))
	for from := 0; from < len(order); {
		to := from + 1
		for to < len(order) && values[order[to]] == values[order[from]] {
			to++
		}
		for _, i := range order[from:to] {
			ranks[i] = float64(from+1+to) / 2
		}
		t := float64(to - from)
		ties += t*t*t - t
		from = to
	}
	return ranks, ties
}

// ascending returns the indices that sort the values.
func ascending(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	return order
}

// Holm adjusts a family of p-values, so that the chance of any false finding among those below a level is at most
// that level (Holm 1979). The least of m is multiplied by m, the next by m - 1, and so on, keeping their order.
func Holm(p []float64) []float64 {
	adjusted := make([]float64, len(p))
	floor := 0.0
	for place, i := range ascending(p) {
		floor = max(floor, float64(len(p)-place)*p[i])
		adjusted[i] = min(floor, 1)
	}
	return adjusted
}
