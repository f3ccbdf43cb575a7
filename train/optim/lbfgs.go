package optim

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// LBFGS is the quasi-Newton method of limited memory (Liu and Nocedal 1989). Its last steps s, and the changes y
// that they made to the gradient, turn the gradient into a direction, along which it searches for a lower cost.
//
// Each y is measured within one step (Schraudolph et al. 2007), so the objective may change between steps.
// Gonum's LBFGS measures it across steps and keeps its history private, so only the line search is gonum's.
//
// The lowest point for one batch may be a poor one for the rest. So it goes the fraction share^(1/2 + progress)
// of the way there (ours), which is the whole way if the objective is the whole problem.
type LBFGS struct {
	History int     // pairs of s and y
	MaxStep float64 // the greatest length of a step
}

var _ Search = (*LBFGS)(nil)

// NewLBFGS returns the search with SciPy's length of history. The limit on a step
// is ours: a longer one can saturate a sigmoid, and no gradient then brings it back.
func NewLBFGS() *LBFGS { return &LBFGS{History: 10, MaxStep: 0.2} }

// Constants implements [Tunable].
func (o *LBFGS) Constants() []Constant {
	return []Constant{
		{Name: "history", Value: &o.History, Low: 1, High: 1000, Help: "steps from which the curvature is estimated"},
		{Name: "max_step", Value: &o.MaxStep, Low: 1e-9, High: 1e9, Help: "greatest length of a whole step"},
	}
}

// Check implements [Search].
func (o *LBFGS) Check(n int) error { return checkRows(2*o.History+4, n, "history") }

// Start implements [Search]. The state is the point, and then s and y for each step, the latest first.
func (o *LBFGS) Start(n int, _ float64, _ *rand.Rand) State { return zeros(1+2*o.History, n) }

// Step implements [Search].
func (o *LBFGS) Step(s State, f Objective, progress float64, _ *rand.Rand) []float64 {
	x, history := s[0], s[1:]
	grad := make([]float64, len(x))
	cost := f.Gradient(x, grad)
	moved, movedGrad := o.lineSearch(f, x, cost, grad, direction(history, grad))
	if moved == nil { // the history misleads, or this is the minimum
		history.scale(0)
		return x
	}
	step, change := floats.SubTo(moved, moved, x), floats.SubTo(movedGrad, movedGrad, grad)
	if floats.Dot(step, change) > 0 { // as it is where the cost curves upwards
		copy(history[2:], history)
		history[0], history[1] = step, change
	}
	floats.AddScaled(x, math.Pow(f.Share(), 0.5+progress), step)
	return x
}

// direction is -H grad, for the estimate H of the inverse Hessian, by the two-loop recursion (Nocedal 1980).
func direction(history State, grad []float64) []float64 {
	type pair struct {
		s, y       []float64
		rho, alpha float64
	}
	d := floats.ScaleTo(make([]float64, len(grad)), -1, grad)
	var pairs []pair
	for rows := range slices.Chunk(history, 2) {
		p := pair{s: rows[0], y: rows[1]}
		if curvature := floats.Dot(p.s, p.y); curvature > 0 { // else it has not been filled yet
			p.rho = 1 / curvature
			p.alpha = p.rho * floats.Dot(p.s, d)
			floats.AddScaled(d, -p.alpha, p.y)
			pairs = append(pairs, p)
		}
	}
	if len(pairs) == 0 {
		floats.Scale(1/max(1, floats.Norm(d, 2)), d)
		return d
	}
	latest := pairs[0]
	floats.Scale(1/(latest.rho*floats.Dot(latest.y, latest.y)), d)
	for _, p := range slices.Backward(pairs) {
		floats.AddScaled(d, p.alpha-p.rho*floats.Dot(p.y, d), p.s)
	}
	return d
}

// mostTrials bounds a line search, as in SciPy.
const mostTrials = 20

// lineSearch looks from x along d for a point that meets the strong Wolfe conditions (Moré and Thuente 1994).
// It returns the lowest point that it tried and the gradient there, or nil if none is lower than x.
func (o *LBFGS) lineSearch(f Objective, x []float64, cost float64, grad, d []float64) (best, bestGrad []float64) {
	slope, longest := floats.Dot(grad, d), o.MaxStep/floats.Norm(d, 2)
	if !(slope < 0 && longest > 0) {
		return nil, nil
	}
	search := optimize.MoreThuente{DecreaseFactor: 1e-4, MaximumStep: longest}
	length, lowest := min(1, longest), cost
	search.Init(cost, slope, length)
	for range mostTrials {
		trial, trialGrad := floats.AddScaledTo(make([]float64, len(x)), x, length, d), make([]float64, len(x))
		trialCost := f.Gradient(trial, trialGrad)
		if math.IsInf(trialCost, 1) { // there is nothing to interpolate
			length /= 10
			search.Init(cost, slope, length)
			continue
		}
		if trialCost < lowest {
			best, bestGrad, lowest = trial, trialGrad, trialCost
		}
		next, nextLength, err := search.Iterate(trialCost, floats.Dot(trialGrad, d))
		if err != nil || next == optimize.MajorIteration || !(nextLength > 0) {
			break
		}
		length = nextLength
	}
	return best, bestGrad
}
