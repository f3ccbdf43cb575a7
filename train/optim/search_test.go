package optim_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize/functions"

	"github.com/striate/striate/train/optim"
)

// A problem is a standard function whose least value is 0, moved so that the origin is its usual start.
type problem struct {
	name       string
	cost       func(x []float64) float64
	gradient   func(grad, x []float64)
	start, end []float64
}

func (p problem) at(x []float64) []float64 { return floats.AddTo(make([]float64, len(x)), x, p.start) }

func (p problem) Costs(points [][]float64) (costs []float64) {
	for _, x := range points {
		costs = append(costs, p.cost(p.at(x)))
	}
	return costs
}

func (p problem) Gradient(x, grad []float64) float64 {
	p.gradient(grad, p.at(x))
	return p.cost(p.at(x))
}

func (problem) Share() float64 { return 1 }

// minimise returns the point that a search reaches.
func minimise(s optim.Search, p problem, steps int, seed uint64) []float64 {
	r := rand.New(rand.NewPCG(seed, 0))
	state := s.Start(len(p.start), 1, r)
	var x []float64
	for step := range steps {
		x = s.Step(state, p, float64(step)/float64(steps), r)
	}
	return p.at(x)
}

func named(t *testing.T, name string, constants map[string]float64) optim.Search {
	t.Helper()
	o, err := optim.Named(name, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range o.Constants() {
		if x, ok := constants[c.Name]; ok {
			if err := c.Set(x); err != nil {
				t.Fatal(err)
			}
		}
	}
	return o.(optim.Search)
}

var (
	populations = []string{"cmaes", "de", "pso", "bbo", "ga"}

	sphere = problem{
		name: "sphere", start: []float64{1, -1, 0.5, 2, -0.3}, end: make([]float64, 5),
		cost:     func(x []float64) float64 { return floats.Dot(x, x) },
		gradient: func(grad, x []float64) { floats.ScaleTo(grad, 2, x) },
	}
	beale = problem{
		name: "Beale", start: []float64{1, 1}, end: []float64{3, 0.5},
		cost: functions.Beale{}.Func, gradient: functions.Beale{}.Grad,
	}
	rosenbrock = problem{
		name: "Rosenbrock", start: []float64{-1.2, 1}, end: []float64{1, 1},
		cost: functions.ExtendedRosenbrock{}.Func, gradient: functions.ExtendedRosenbrock{}.Grad,
	}
	wood = problem{
		name: "Wood", start: []float64{-3, -1, -3, -1}, end: []float64{1, 1, 1, 1},
		cost: functions.Wood{}.Func, gradient: functions.Wood{}.Grad,
	}
	// These two have a local minimum near each whole number.
	ackley = problem{
		name: "Ackley", start: []float64{3, -2, 2}, end: make([]float64, 3), cost: functions.Ackley{}.Func,
	}
	rastrigin = problem{
		name: "Rastrigin", start: []float64{2, -1}, end: make([]float64, 2), cost: functions.Rastrigin{}.Func,
	}
)

func TestSearchesFindKnownMinima(t *testing.T) {
	for _, c := range []struct {
		name      string
		tolerance float64
		problems  []problem
	}{
		{"lbfgs", 1e-6, []problem{sphere, beale, rosenbrock, wood}},
		{"cmaes", 1e-6, []problem{sphere, beale, rosenbrock, wood, ackley}},
		{"de", 1e-4, []problem{sphere, rosenbrock, ackley, rastrigin}},
		{"pso", 1e-4, []problem{sphere, rosenbrock, ackley, rastrigin}},
		{"bbo", 1e-2, []problem{sphere, ackley, rastrigin}},
		{"ga", 1e-2, []problem{sphere, ackley, rastrigin}},
	} {
		for _, p := range c.problems {
			for seed := range uint64(3) {
				x := minimise(named(t, c.name, map[string]float64{"spread": 2}), p, 600, seed)
				if !floats.EqualApprox(x, p.end, c.tolerance) {
					t.Errorf("%s on %s, seed %d, ends at %.3g", c.name, p.name, seed, x)
				}
			}
		}
	}
}

// An ellipsoid whose curvatures span a factor of a million, along slanting axes, is solved only by learning them.
func TestCurvatureIsLearned(t *testing.T) {
	const n = 8
	slanted := func(x []float64) []float64 { // a reflection, which is its own inverse
		y := slices.Clone(x)
		floats.AddConst(-2*floats.Sum(x)/n, y)
		return y
	}
	p := problem{start: []float64{1, 2, 3, 4, -1, -2, 0, 1}}
	p.gradient = func(grad, x []float64) {
		y := slanted(x)
		for i := range y {
			y[i] *= math.Pow(1e6, float64(i)/(n-1))
		}
		copy(grad, slanted(y))
	}
	p.cost = func(x []float64) float64 {
		grad := make([]float64, n)
		p.gradient(grad, x)
		return floats.Dot(x, grad) / 2
	}
	for _, name := range []string{"lbfgs", "cmaes"} {
		if cost := p.cost(minimise(named(t, name, nil), p, 400, 1)); !(cost < 1e-10) {
			t.Errorf("%s ends at a cost of %g", name, cost)
		}
	}
}

func TestSearchesAvoidWhereThereIsNoCost(t *testing.T) {
	walled := sphere
	walled.start, walled.end = []float64{0.2, 0.1}, []float64{0, 0}
	walled.cost = func(x []float64) float64 {
		if x[0] < -0.05 {
			return math.Inf(1)
		}
		return sphere.cost(x)
	}
	for _, name := range append(populations, "lbfgs") {
		if x := minimise(named(t, name, nil), walled, 200, 1); !floats.EqualApprox(x, walled.end, 0.01) {
			t.Errorf("%s ends at %.3g", name, x)
		}
	}
}

func TestEveryConstantOfASearchMatters(t *testing.T) {
	for _, name := range append(populations, "lbfgs") {
		usual := minimise(named(t, name, nil), wood, 30, 1)
		for _, c := range named(t, name, nil).Constants() {
			other := c.Get() / 2
			if _, whole := c.Value.(*int); whole {
				other = math.Floor(other)
			}
			if c.Get() == 0 {
				other = c.High / 2
			}
			if slices.Equal(minimise(named(t, name, map[string]float64{c.Name: other}), wood, 30, 1), usual) {
				t.Errorf("%s takes no notice of %s=%v", name, c.Name, other)
			}
		}
	}
}

func TestSearchesRefuseTooManyUnknowns(t *testing.T) {
	for name, want := range map[string]string{
		"lbfgs": "lower history", "cmaes": "covariance", "de": "generations",
		"pso": "generations", "bbo": "generations", "ga": "generations",
	} {
		s := named(t, name, nil)
		if err := s.Check(1 << 40); err == nil || !strings.Contains(err.Error(), want) || s.Check(2000) != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
