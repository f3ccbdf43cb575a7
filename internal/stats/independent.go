package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// exactSample is the size of the smaller sample up to which U's distribution is exact. It is SciPy's.
const exactSample = 8

// MannWhitney tests whether the values of one sample tend to be greater than another's (Mann and Whitney 1947).
// The statistic, U, counts the pairs in which x's is greater, and a tie as half. Neither sample may be empty.
func MannWhitney(x, y []float64) Result {
	ranks, ties := Ranks(slices.Concat(x, y))
	n, m := float64(len(x)), float64(len(y))
	u := floats.Sum(ranks[:len(x)]) - n*(n+1)/2
	lesser := min(u, n*m-u)
	if ties == 0 && min(n, m) <= exactSample {
		return Result{Statistic: u, P: min(1, 2*rankSumCDF(len(x), len(y))[int(lesser)])}
	}
	if lesser == n*m/2 {
		return Result{Statistic: u, P: 1}
	}
	deviation := math.Sqrt(n * m / 12 * (n + m + 1 - ties/((n+m)*(n+m-1))))
	return Result{Statistic: u, P: 2 * distuv.UnitNormal.CDF((lesser+0.5-n*m/2)/deviation)}
}

// rankSumCDF gives the chance that U is at most 0, 1 and so on up to nm/2, for samples without ties.
// The number of ways to reach U is the coefficient of q^U in Π (1 - q^(m+i)) / (1 - q^i), for i from 1 to n.
func rankSumCDF(n, m int) []float64 {
	n, m = min(n, m), max(n, m)
	chances := make([]float64, n*m/2+1)
	chances[0] = 1
	for i := 1; i <= n; i++ {
		for u := len(chances) - 1; u >= m+i; u-- {
			chances[u] -= chances[u-m-i]
		}
		for u := i; u < len(chances); u++ {
			chances[u] += chances[u-i]
		}
		floats.Scale(float64(i)/float64(m+i), chances)
	}
	return floats.CumSum(chances, chances)
}

// KruskalWallis tests whether k samples differ (Kruskal and Wallis 1952). With N values, and R the mean rank of a
// sample of n,
//
//	H = 12 Σ n (R - (N+1)/2)² / (N(N+1) - ties/(N-1))
//
// has k - 1 degrees of freedom. Where all values are equal, p is 1.
func KruskalWallis(samples ...[]float64) Result {
	ranks, ties := Ranks(slices.Concat(samples...))
	total, squares := float64(len(ranks)), 0.0
	for _, sample := range samples {
		n := float64(len(sample))
		excess := floats.Sum(ranks[:len(sample)])/n - (total+1)/2
		squares += n * excess * excess
		ranks = ranks[len(sample):]
	}
	if squares == 0 {
		return Result{P: 1}
	}
	h := 12 * squares / (total*(total+1) - ties/(total-1))
	return Result{Statistic: h, P: distuv.ChiSquared{K: float64(len(samples) - 1)}.Survival(h)}
}

// An Effect is an estimate with a confidence interval.
type Effect struct {
	Size, Low, High float64
	Level           float64 // 0.95, or less where the samples are too small for that
}

// tail is the chance that a 95% interval leaves on each side.
const tail = 0.025

// Shift is how much greater y is than x: the median of the differences of all pairs (Hodges and Lehmann 1963).
// Its interval holds the shifts that [MannWhitney] would not reject.
func Shift(x, y []float64) Effect {
	x, y = slices.Sorted(slices.Values(x)), slices.Sorted(slices.Values(y))
	pairs := len(x) * len(y)
	outside, level := 0, 1-2*tail // the differences beyond each end
	if min(len(x), len(y)) <= exactSample {
		cdf := rankSumCDF(len(x), len(y))
		for outside+1 < len(cdf) && cdf[outside+1] <= tail {
			outside++
		}
		level = min(level, 1-2*cdf[outside])
	} else {
		deviation := math.Sqrt(float64(pairs) * float64(len(x)+len(y)+1) / 12)
		outside = int(float64(pairs)/2 - 0.5 + deviation*distuv.UnitNormal.Quantile(tail))
	}
	return Effect{
		Size:  (difference(x, y, (pairs-1)/2) + difference(x, y, pairs/2)) / 2,
		Low:   difference(x, y, outside),
		High:  difference(x, y, pairs-1-outside),
		Level: level,
	}
}

// difference returns the kth least of all y[j] - x[i], from 0, for sorted samples. It bisects, so as not to list them.
func difference(x, y []float64, k int) float64 {
	low, high := y[0]-x[len(x)-1], y[len(y)-1]-x[0] // both are always differences
	for low < high {
		middle := min(low+(high-low)/2, math.Nextafter(high, low))
		count, below, above := 0, low, high // those up to the middle, and the nearest on each side
		j := 0
		for _, v := range x {
			for j < len(y) && y[j]-v <= middle {
				j++
			}
			count += j
			if j > 0 {
				below = max(below, y[j-1]-v)
			}
			if j < len(y) {
				above = min(above, y[j]-v)
			}
		}
		if count > k {
			high = below
		} else {
			low = above
		}
	}
	return low
}
