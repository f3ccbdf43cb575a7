package optim

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/striate/striate/internal/memory"
)

// An Objective is a function to minimise. It may change between the steps of a [Search], as
// it does with each batch of images. Where it has no value, its cost is +Inf and never NaN.
type Objective interface {
	// Costs returns its value at each point.
	Costs(points [][]float64) []float64
	// Gradient returns its value at x, and writes its gradient there to grad.
	Gradient(x, grad []float64) float64
	// Share is how much of the whole problem it covers, as a batch does of the data: 1 if it is all.
	Share() float64
}

// A State is all that a [Search] remembers: rows of n numbers, for n unknowns. Its shape never changes.
type State [][]float64

// A Search chooses for itself where to evaluate an objective, where a solver is handed one gradient.
// It keeps nothing but its constants, so it goes on exactly from a saved state and the same random numbers.
type Search interface {
	Tunable
	// Check reports constants that conflict, or why n unknowns are too many.
	Check(n int) error
	// Start begins a search about the origin, over a share of its usual breadth.
	Start(n int, breadth float64, r *rand.Rand) State
	// Step advances the state, when the given share of the run is done. It returns the point that it
	// thinks best, which holds until the next step.
	Step(s State, f Objective, progress float64, r *rand.Rand) []float64
}

// A Population is a search that needs no gradient, and whose step is a generation.
type Population interface {
	Search
	// Members returns the points among which the answer lies.
	Members(s State) [][]float64
}

// Size is the number of a population's members, and how far apart they start.
type Size struct {
	Population int
	Spread     float64 // the standard deviation of each unknown
}

func (z *Size) constants(more ...Constant) []Constant {
	return append([]Constant{
		{Name: "population", Value: &z.Population, Low: 4, High: 10000, Help: "candidates in a generation"},
		{Name: "spread", Value: &z.Spread, Low: 1e-9, High: 1000, Help: "deviation of the first candidates' weights"},
	}, more...)
}

// mostUnknowns bounds the population methods (ours). A generation tells them a few dozen numbers, where a
// gradient has one for each unknown, so the generations that they need grow at least as the unknowns do.
const mostUnknowns = 10000

// check refuses a search of n unknowns that holds so many copies of its population.
func (z *Size) check(n, copies int) error {
	if n > mostUnknowns {
		return tooMany(n, mostUnknowns, "the generations that it needs grow with their number")
	}
	return checkRows(copies*z.Population, n, "population")
}

func tooMany(n, limit int, reason string) error {
	return fmt.Errorf("%d free weights are more than the limit of %d, as %s: "+
		"freeze some, or choose an optimizer that follows the gradient", n, limit, reason)
}

// checkRows refuses rows of n unknowns that cannot fit in memory, beside a checkpoint's copy of them.
func checkRows(rows, n int, constant string) error {
	return memory.Advise(memory.Check(2*8*int64(rows)*int64(n)), constant)
}

// scatter returns a first population. One member is the origin, so that a good start is not lost.
func (z *Size) scatter(n int, breadth float64, r *rand.Rand) State {
	members := zeros(z.Population, n)
	for _, x := range members[1:] {
		for j := range x {
			x[j] = breadth * z.Spread * r.NormFloat64()
		}
	}
	return members
}

func zeros(rows, n int) State { return slices.Collect(slices.Chunk(make([]float64, rows*n), n)) }

func (s State) clone() State { return slices.Collect(slices.Chunk(slices.Concat(s...), len(s[0]))) }

// ranking returns the indices of the costs, lowest first. Equal costs keep their order.
func ranking(costs []float64) []int {
	order := make([]int, len(costs))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
	return order
}

// sortByCost puts the members in order, best first.
func sortByCost(members State, f Objective) {
	unsorted := slices.Clone(members)
	for rank, i := range ranking(f.Costs(members)) {
		members[rank] = unsorted[i]
	}
}

// keepBetter replaces each member by its rival, unless that costs more. It returns the costs that result.
// The members are scored again, since their last costs were those of another objective.
func keepBetter(members, rivals State, f Objective) []float64 {
	both := f.Costs(slices.Concat(members, rivals))
	costs, rivalCosts := both[:len(members)], both[len(members):]
	for i, cost := range rivalCosts {
		if cost <= costs[i] {
			copy(members[i], rivals[i])
			costs[i] = cost
		}
	}
	return costs
}
