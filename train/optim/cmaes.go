package optim

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

// CMAES is the evolution strategy that adapts a covariance matrix (Hansen and Ostermeier 2001). It draws each
// generation from a normal distribution, and moves its mean and covariance towards the better half.
//
// It keeps the covariance as a triangular factor (Krause et al. 2016), so that a generation costs n² and not n³.
// Gonum's CmaEsChol is the same method, but its state is private, and so its runs could not be resumed.
type CMAES struct{ Size }

var _ Population = (*CMAES)(nil)

// NewCMAES returns the search at our size, which suits the dendritic models.
func NewCMAES() *CMAES { return &CMAES{Size{Population: 30, Spread: 0.1}} }

// Constants implements [Tunable].
func (o *CMAES) Constants() []Constant { return o.constants() }

// mostCovaried bounds CMA-ES (ours), at a factor of 32 MB.
const mostCovaried = 2000

// Check implements [Search].
func (o *CMAES) Check(n int) error {
	if n > mostCovaried {
		return tooMany(n, mostCovaried, "it learns a covariance for each pair of them")
	}
	return o.check(n, 2)
}

// Start implements [Search]. The state is the mean, the paths of the step size and of the covariance, and then
// the rows of an upper triangle U. The step size σ is part of U and of the second path: UᵀU is σ²C.
func (o *CMAES) Start(n int, breadth float64, _ *rand.Rand) State {
	s := zeros(3+n, n)
	for i, row := range s[3:] {
		row[i] = breadth * o.Spread
	}
	return s
}

// Members implements [Population]. The answer is the mean.
func (o *CMAES) Members(s State) [][]float64 { return s[:1] }

// Step implements [Search].
func (o *CMAES) Step(s State, f Objective, _ float64, r *rand.Rand) []float64 {
	mean, sigmaPath, path, factor := s[0], s[1], s[2], s[3:]
	n := len(mean)

	// Each candidate is x = mean + y, where y = Uᵀz and z is standard normal.
	z, y := zeros(o.Population, n), zeros(o.Population, n)
	for i, row := range factor {
		for k := range z {
			z[k][i] = r.NormFloat64()
			floats.AddScaled(y[k][i:], z[k][i], row[i:])
		}
	}
	x := y.clone()
	for k := range x {
		floats.Add(x[k], mean)
	}
	order := ranking(f.Costs(x))

	c := newStrategy(n, o.Population)
	floats.Scale(1-c.cSigma, sigmaPath)
	floats.Scale(1-c.cPath, path)
	for rank, w := range c.weights {
		k := order[rank]
		floats.AddScaled(mean, w, y[k])
		floats.AddScaled(sigmaPath, w*math.Sqrt(c.cSigma*(2-c.cSigma)*c.muEff), z[k])
		floats.AddScaled(path, w*math.Sqrt(c.cPath*(2-c.cPath)*c.muEff), y[k])
	}

	// C = (1 - c₁ - cμ) C + c₁ path pathᵀ + cμ Σ w y yᵀ
	factor.scale(math.Sqrt(max(0, 1-c.cOne-c.cMu)))
	addOuter(factor, c.cOne, path)
	for rank, w := range c.weights {
		addOuter(factor, c.cMu*w, y[order[rank]])
	}

	// σ grows if its path is longer than a random walk's.
	growth := math.Exp(c.cSigma / c.damping * (floats.Norm(sigmaPath, 2)/c.randomWalk - 1))
	factor.scale(growth)
	floats.Scale(growth, path)
	return mean
}

// A strategy holds the rates that follow from the sizes, as in Hansen's "The CMA evolution strategy: a tutorial".
type strategy struct {
	weights       []float64 // of the better half, by rank
	muEff         float64   // the number of candidates that they amount to
	cSigma, cPath float64   // rates of the two paths
	cOne, cMu     float64   // rates of the rank-one and the rank-μ update
	damping       float64
	randomWalk    float64 // the expected length of a standard normal vector
}

func newStrategy(unknowns, population int) strategy {
	weights := make([]float64, population/2)
	for i := range weights {
		weights[i] = math.Log(float64(len(weights))+0.5) - math.Log(float64(i+1))
	}
	floats.Scale(1/floats.Sum(weights), weights)
	n, mu := float64(unknowns), 1/floats.Dot(weights, weights)
	c := strategy{weights: weights, muEff: mu}
	c.cSigma = (mu + 2) / (n + mu + 5)
	c.cPath = (4 + mu/n) / (n + 4 + 2*mu/n)
	c.cOne = 2 / ((n+1.3)*(n+1.3) + mu)
	c.cMu = min(1-c.cOne, 2*(mu-2+1/mu)/((n+2)*(n+2)+mu))
	c.damping = 1 + 2*max(0, math.Sqrt((mu-1)/(n+1))-1) + c.cSigma
	c.randomWalk = math.Sqrt(n) * (1 - 1/(4*n) + 1/(21*n*n))
	return c
}

func (s State) scale(by float64) {
	for _, row := range s {
		floats.Scale(by, row)
	}
}

// addOuter changes the upper triangle U so that UᵀU gains a v vᵀ. Givens rotations fold v into each row in turn.
func addOuter(u State, a float64, v []float64) {
	v = slices.Clone(v)
	floats.Scale(math.Sqrt(a), v)
	for i, row := range u {
		if length := math.Hypot(row[i], v[i]); length > 0 {
			blas64.Implementation().Drot(len(v)-i, row[i:], 1, v[i:], 1, row[i]/length, v[i]/length)
		}
	}
}
