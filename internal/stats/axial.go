package stats

import (
	"cmp"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// Axes are angles in degrees for which 0 and 180 are the same. Each is taken as the unit vector z = exp(2iθ).
func vectors(axes []float64) []complex128 {
	z := make([]complex128, len(axes))
	for i, degrees := range axes {
		z[i] = cmplx.Rect(1, degrees*math.Pi/90)
	}
	return z
}

func norm(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }

// MeanAxis is the mean of axes, in [0, 180). It is NaN if there are none, or they cancel.
func MeanAxis(axes []float64) float64 {
	sum := cmplxs.Sum(vectors(axes))
	if cmplx.Abs(sum) < 1e-9 {
		return math.NaN()
	}
	return math.Mod(cmplx.Phase(sum)*90/math.Pi+180, 180)
}

// Turn is the angle from the mean of the axes x to that of y, from -90 to 90. A mean direction's variance is
// Σ sin²(φ - mean) / (n (n-1) R²), for doubled angles φ whose mean vector has length R. The interval is the arcsine
// of Welch's for these variances. It is a whole half turn if a sample is too small or scattered to have a direction.
func Turn(x, y []float64) Effect {
	size := math.Remainder(MeanAxis(y)-MeanAxis(x), 180)
	variance, welch := 0.0, 0.0
	for _, axes := range [][]float64{x, y} {
		z, n := vectors(axes), float64(len(axes))
		sum, v := cmplxs.Sum(z), 0.0
		for _, one := range z {
			across := imag(one / sum) // sin(φ - mean) / nR
			v += across * across * n / (n - 1)
		}
		variance += v
		welch += v * v / (n - 1)
	}
	half := 90.0
	if welch == 0 {
		half = 0
	} else if variance < 1 {
		t := distuv.StudentsT{Sigma: 1, Nu: variance * variance / welch}.Quantile(1 - tail)
		if sine := t * math.Sqrt(variance); sine < 1 {
			half = math.Asin(sine) * 90 / math.Pi
		}
	}
	return Effect{Size: size, Low: size - half, High: size + half, Level: 1 - 2*tail}
}

const (
	shuffles    = 9999 // as in SciPy's permutation_test
	largeSample = 50   // from which a mean vector is taken to be normal
)

// Axial tests whether k samples of axes differ, in their direction or in how closely they keep to it. The statistic
// is the scatter of their mean vectors, Σ n |mean z of a sample - mean z of all|², and p is the share of the ways to
// deal the axes into such samples that scatter as much. That assumes no distribution.
//
// All the ways are counted if there are few, and otherwise a fixed random choice. Large samples use the limit.
func Axial(samples ...[]float64) Result {
	samples = slices.Clone(samples)
	slices.SortStableFunc(samples, func(a, b []float64) int { return cmp.Compare(len(a), len(b)) })
	var z []complex128
	var sizes []int
	logWays := 0.0
	for _, axes := range samples {
		z, sizes = append(z, vectors(slices.Sorted(slices.Values(axes)))...), append(sizes, len(axes))
		logWays += combin.LogGeneralizedBinomial(float64(len(z)), float64(len(axes)))
	}
	cmplxs.AddConst(-cmplxs.Sum(z)/complex(float64(len(z)), 0), z)
	observed := scatter(z, sizes)
	if observed < 1e-20 {
		return Result{P: 1}
	}
	if sizes[0] >= largeSample {
		return Result{Statistic: observed, P: scatterSurvival(z, len(sizes), observed)}
	}

	extreme, ways := 0.0, 0.0
	count := func() {
		ways++
		if scatter(z, sizes) >= observed*(1-1e-9) {
			extreme++
		}
	}
	if logWays <= math.Log(shuffles) {
		deal(z, sizes, 0, 0, count)
		return Result{Statistic: observed, P: extreme / ways}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range shuffles + 1 { // The samples as they came are one way.
		count()
		for i := range len(z) - sizes[len(sizes)-1] {
			j := i + random.IntN(len(z)-i)
			z[i], z[j] = z[j], z[i]
		}
	}
	return Result{Statistic: observed, P: extreme / ways}
}

// scatter is Σ |sum of a sample|² / n, for vectors that add up to 0. So the last sample's need not be added.
func scatter(z []complex128, sizes []int) (total float64) {
	var others complex128
	for _, n := range sizes[:len(sizes)-1] {
		sum := cmplxs.Sum(z[:n])
		total += norm(sum) / float64(n)
		others, z = others+sum, z[n:]
	}
	return total + norm(others)/float64(len(z))
}

// deal visits each way to order z into samples of these sizes. The first has so many chosen, and takes the rest
// from z[from:].
func deal(z []complex128, sizes []int, chosen, from int, visit func()) {
	switch {
	case len(sizes) == 1:
		visit()
	case chosen == sizes[0]:
		deal(z[chosen:], sizes[1:], 0, 0, visit)
	default:
		for i := from; i <= len(z)-(sizes[0]-chosen); i++ {
			z[chosen], z[i] = z[i], z[chosen]
			deal(z, sizes, chosen+1, i+1, visit)
			z[chosen], z[i] = z[i], z[chosen]
		}
	}
}

// scatterSurvival is the chance that k large samples scatter by more than x. Their scatter is λ₁A + λ₂B, where the λ
// are the variances of z along its principal axes, and A and B are χ² with k - 1 degrees of freedom. With
// A = S cos²φ and B = S sin²φ, S is χ² with twice as many, and φ has the density sin(2φ)^(k-2).
func scatterSurvival(z []complex128, k int, x float64) float64 {
	var sum float64    // λ₁ + λ₂
	var gap complex128 // of length λ₁ - λ₂
	for _, one := range z {
		one /= complex(math.Sqrt(float64(len(z)-1)), 0)
		sum, gap = sum+norm(one), gap+one*one
	}
	const steps = 128
	p, weights := 0.0, 0.0
	for i := range steps {
		sin, cos := math.Sincos((float64(i) + 0.5) * math.Pi / steps) // of 2φ
		weight, variance := math.Pow(sin, float64(k-2)), (sum+cmplx.Abs(gap)*cos)/2
		p += weight * distuv.ChiSquared{K: float64(2 * (k - 1))}.Survival(x/variance)
		weights += weight
	}
	return p / weights
}
