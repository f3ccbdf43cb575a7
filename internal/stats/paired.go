package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Friedman tests whether k treatments differ, from n blocks that each hold a value for all of them (Friedman 1937).
// It also returns each treatment's mean rank. With R the sums of the ranks within blocks,
//
//	χ² = 12 Σ (R - n(k+1)/2)² / (nk(k+1) - ties/(k-1))
//
// has k - 1 degrees of freedom. Where every block is all ties, p is 1.
func Friedman(blocks [][]float64) (result Result, meanRanks []float64) {
	n, k := float64(len(blocks)), float64(len(blocks[0]))
	sums, ties := make([]float64, len(blocks[0])), 0.0
	for _, block := range blocks {
		ranks, t := Ranks(block)
		floats.Add(sums, ranks)
		ties += t
	}
	squares := 0.0
	for _, sum := range sums {
		excess := sum - n*(k+1)/2
		squares += excess * excess
		meanRanks = append(meanRanks, sum/n)
	}
	if squares == 0 {
		return Result{P: 1}, meanRanks
	}
	chi2 := 12 * squares / (n*k*(k+1) - ties/(k-1))
	return Result{Statistic: chi2, P: distuv.ChiSquared{K: k - 1}.Survival(chi2)}, meanRanks
}

// The most pairs for which Wilcoxon's p is exact, without and with ties or zeros. They are SciPy's.
const exactPairs, exactTiedPairs = 50, 13

// Wilcoxon is the signed-rank test of whether the differences of pairs are centred on 0 (Wilcoxon 1945).
// Zeros are dropped. The statistic is the lesser of the sums of the positive and the negative ones' ranks.
func Wilcoxon(differences []float64) Result {
	var signed, sizes []float64
	for _, d := range differences {
		if d != 0 {
			signed, sizes = append(signed, d), append(sizes, math.Abs(d))
		}
	}
	if len(signed) == 0 {
		return Result{P: 1}
	}
	ranks, ties := Ranks(sizes)
	positive := 0.0
	for i, d := range signed {
		if d > 0 {
			positive += ranks[i]
		}
	}
	n := float64(len(ranks))
	total := n * (n + 1) / 2
	w := min(positive, total-positive)

	tied := ties > 0 || len(signed) < len(differences)
	if len(differences) <= exactTiedPairs || len(differences) <= exactPairs && !tied {
		return Result{Statistic: w, P: min(1, 2*signedRankCDF(ranks, w))}
	}
	deviation := math.Sqrt(n*(n+1)*(2*n+1)/24 - ties/48)
	return Result{Statistic: w, P: 2 * distuv.UnitNormal.CDF((w-total/2)/deviation)}
}

// signedRankCDF is the chance that the ranks sum to at most w, if each is counted on the toss of a coin.
func signedRankCDF(ranks []float64, w float64) float64 {
	ways := make([]float64, int(2*w)+1) // to reach each sum, in halves, as tied ranks may end in one
	ways[0] = 1
	for _, rank := range ranks {
		halves := int(2 * rank)
		for sum := len(ways) - 1; sum >= halves; sum-- {
			ways[sum] += ways[sum-halves]
		}
	}
	return math.Ldexp(floats.Sum(ways), -len(ranks))
}
