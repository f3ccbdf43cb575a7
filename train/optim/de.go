package optim

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// DE is differential evolution (Storn and Price 1997). For each member, three others a, b and c give a mutant,
//
//	a + Greed (best - a) + Mutation (b - c)
//
// A trial takes each unknown from the mutant with the chance Crossover, and one at least, and the rest from the
// member, which it replaces if it is no worse. Greed 0 is the paper's DE/rand/1/bin, and 1 is DE/best/1/bin.
type DE struct {
	Size
	Mutation  float64 // F
	Crossover float64 // CR
	Greed     float64
}

var _ Population = (*DE)(nil)

// NewDE returns the search with our constants, which suit the dendritic models.
func NewDE() *DE {
	return &DE{Size: Size{Population: 40, Spread: 0.3}, Mutation: 0.7, Crossover: 0.9, Greed: 0.5}
}

// Constants implements [Tunable].
func (o *DE) Constants() []Constant {
	return o.constants(
		Constant{Name: "mutation", Value: &o.Mutation, High: 2, Help: "F, the factor on a difference of two members"},
		Constant{Name: "crossover", Value: &o.Crossover, High: 1, Help: "CR, the chance that a weight is the mutant's"},
		Constant{Name: "greed", Value: &o.Greed, High: 1, Help: "pull to the best member: 0 is rand/1, 1 is best/1"},
	)
}

// Check implements [Search].
func (o *DE) Check(n int) error { return o.check(n, 2) }

// Start implements [Search]. The state is the members, the best of them first.
func (o *DE) Start(n int, breadth float64, r *rand.Rand) State { return o.scatter(n, breadth, r) }

// Members implements [Population].
func (o *DE) Members(s State) [][]float64 { return s }

// Step implements [Search].
func (o *DE) Step(s State, f Objective, _ float64, r *rand.Rand) []float64 {
	trials, best := s.clone(), s[0]
	for i, trial := range trials {
		picked := []int{i}
		for len(picked) < 4 {
			if k := r.IntN(len(s)); !slices.Contains(picked, k) {
				picked = append(picked, k)
			}
		}
		a, b, c := s[picked[1]], s[picked[2]], s[picked[3]]
		certain := r.IntN(len(trial))
		for j := range trial {
			if r.Float64() < o.Crossover || j == certain {
				trial[j] = a[j] + o.Greed*(best[j]-a[j]) + o.Mutation*(b[j]-c[j])
			}
		}
	}
	i := floats.MinIdx(keepBetter(s, trials, f))
	s[0], s[i] = s[i], s[0]
	return s[0]
}
