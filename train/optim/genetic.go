package optim

import (
	"fmt"
	"math/rand/v2"
)

// Breeding is what [GA] and [BBO] share. In each generation the best members stay as they are, and the others
// are replaced by children, which then mutate. The state is the members.
//
// A mutation adds a normal number whose deviation falls from Spread to 0 over the run. Weights have no
// bounds within which to draw one afresh, as the first forms of both methods do.
type Breeding struct {
	Size
	Elites   int
	Mutation float64 // the chance for each unknown
}

func (b *Breeding) constants(more ...Constant) []Constant {
	return append(b.Size.constants(
		Constant{Name: "elites", Value: &b.Elites, Low: 1, High: 10000, Help: "best members that stay as they are"},
		Constant{Name: "mutation", Value: &b.Mutation, High: 1, Help: "chance that a child's weight mutates"},
	), more...)
}

// Check implements [Search].
func (b *Breeding) Check(n int) error {
	if b.Elites >= b.Population {
		return fmt.Errorf("%d elites leave no room for children in a population of %d", b.Elites, b.Population)
	}
	return b.check(n, 2)
}

// Start implements [Search].
func (b *Breeding) Start(n int, breadth float64, r *rand.Rand) State { return b.scatter(n, breadth, r) }

// Members implements [Population].
func (b *Breeding) Members(s State) [][]float64 { return s }

// mutate changes a child, when the given share of the run is done.
func (b *Breeding) mutate(child []float64, progress float64, r *rand.Rand) {
	deviation := b.Spread * (1 - progress)
	for j := range child {
		if r.Float64() < b.Mutation {
			child[j] += deviation * r.NormFloat64()
		}
	}
}

// GA is a genetic algorithm on real numbers. Each parent is the best of Tournament members, drawn at random.
// With the chance Crossover a child blends two parents, by BLX-0.5 (Eshelman and Schaffer 1993): each unknown
// is drawn from the interval between theirs, widened by half its length at each end. Otherwise it copies one.
type GA struct {
	Breeding
	Crossover  float64
	Tournament int
}

var _ Population = (*GA)(nil)

// NewGA returns the search with our constants, which suit the dendritic models.
func NewGA() *GA {
	size := Size{Population: 50, Spread: 0.3}
	return &GA{Breeding: Breeding{Size: size, Elites: 2, Mutation: 0.02}, Crossover: 0.9, Tournament: 3}
}

// Constants implements [Tunable].
func (o *GA) Constants() []Constant {
	return o.constants(
		Constant{Name: "crossover", Value: &o.Crossover, High: 1, Help: "chance that a child blends two parents"},
		Constant{Name: "tournament", Value: &o.Tournament, Low: 1, High: 100, Help: "members that vie to be a parent"},
	)
}

// Step implements [Search].
func (o *GA) Step(s State, f Objective, progress float64, r *rand.Rand) []float64 {
	sortByCost(s, f)
	parents := s.clone()
	parent := func() []float64 {
		rank := len(parents)
		for range o.Tournament {
			rank = min(rank, r.IntN(len(parents)))
		}
		return parents[rank]
	}
	for _, child := range s[o.Elites:] {
		copy(child, parent())
		if r.Float64() < o.Crossover {
			for j, other := range parent() {
				child[j] += (2*r.Float64() - 0.5) * (other - child[j])
			}
		}
		o.mutate(child, progress, r)
	}
	return s[0]
}

// BBO is biogeography-based optimization (Simon 2008), with linear migration. The member of rank k, from 1 for
// the best to N, takes each unknown from another with the chance Immigration k/N. That other is drawn in
// proportion to its rate of emigration, 1 - k/N. Unlike in the paper, all are equally likely to mutate.
type BBO struct {
	Breeding
	Immigration float64
}

var _ Population = (*BBO)(nil)

// NewBBO returns the search with our constants, which suit the dendritic models.
func NewBBO() *BBO {
	size := Size{Population: 50, Spread: 0.3}
	return &BBO{Breeding: Breeding{Size: size, Elites: 2, Mutation: 0.02}, Immigration: 1}
}

// Constants implements [Tunable].
func (o *BBO) Constants() []Constant {
	return o.constants(Constant{
		Name: "immigration", Value: &o.Immigration, High: 1, Help: "chance that the worst takes a weight from another",
	})
}

// Step implements [Search].
func (o *BBO) Step(s State, f Objective, progress float64, r *rand.Rand) []float64 {
	sortByCost(s, f)
	sources, n := s.clone(), len(s)
	for i := o.Elites; i < n; i++ {
		immigration := o.Immigration * float64(i+1) / float64(n)
		for j := range s[i] {
			if r.Float64() < immigration {
				s[i][j] = sources[emigrant(n, r)][j]
			}
		}
		o.mutate(s[i], progress, r)
	}
	return s[0]
}

// emigrant draws an index i below n, in proportion to n - 1 - i. Of the pairs of
// distinct indices, that many have i as the lesser.
func emigrant(n int, r *rand.Rand) int {
	a, b := r.IntN(n), r.IntN(n-1)
	if b >= a {
		return a
	}
	return b
}
