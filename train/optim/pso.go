package optim

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// PSO is particle swarm optimization (Kennedy and Eberhart 1995), with an inertia (Shi and Eberhart 1998).
// Each particle is drawn to the best place that it has found, and to the best that any has:
//
//	v = Inertia v + Cognitive u (own - x) + Social u' (best - x);  x += v
//
// u and u' are drawn from U(0, 1) for each unknown, and no element of v may pass Spread.
type PSO struct {
	Size
	Inertia, Cognitive, Social float64
}

var _ Population = (*PSO)(nil)

// NewPSO returns the search with the constants of Clerc and Kennedy (2002). The size is ours.
func NewPSO() *PSO {
	return &PSO{Size: Size{Population: 40, Spread: 0.3}, Inertia: 0.7298, Cognitive: 1.49618, Social: 1.49618}
}

// Constants implements [Tunable].
func (o *PSO) Constants() []Constant {
	return o.constants(
		Constant{Name: "inertia", Value: &o.Inertia, High: 1, Help: "share of its velocity that a particle keeps"},
		Constant{Name: "cognitive", Value: &o.Cognitive, High: 4, Help: "pull to a particle's own best place"},
		Constant{Name: "social", Value: &o.Social, High: 4, Help: "pull to the swarm's best place"},
	)
}

// Check implements [Search].
func (o *PSO) Check(n int) error { return o.check(n, 3) }

// Start implements [Search]. The state is each particle's best place, then their places, then their velocities.
func (o *PSO) Start(n int, breadth float64, r *rand.Rand) State {
	places := o.scatter(n, breadth, r)
	return slices.Concat(places.clone(), places, zeros(o.Population, n))
}

// Members implements [Population].
func (o *PSO) Members(s State) [][]float64 { return s[:o.Population] }

// Step implements [Search].
func (o *PSO) Step(s State, f Objective, _ float64, r *rand.Rand) []float64 {
	n := o.Population
	own, places, velocities := s[:n], s[n:2*n], s[2*n:]
	best := own[floats.MinIdx(keepBetter(own, places, f))]
	for i, x := range places {
		v := velocities[i]
		for j := range x {
			pull := o.Cognitive*r.Float64()*(own[i][j]-x[j]) + o.Social*r.Float64()*(best[j]-x[j])
			v[j] = max(-o.Spread, min(o.Inertia*v[j]+pull, o.Spread))
			x[j] += v[j]
		}
	}
	return best
}
