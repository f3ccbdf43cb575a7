// Package optim holds optimizers with PyTorch's update rules and defaults. They
// are gorgonia solvers, and unlike gorgonia's own their state can be saved.
package optim

import (
	"fmt"
	"math"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/pages"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/internal/settings"
)

// A Scheduled solver is told the learning rate before each step of a run.
type Scheduled interface {
	G.Solver
	SetRate(rate float64)
}

// A Resumable solver can be checkpointed, so that a run that is resumed ends as it would have unbroken.
type Resumable interface {
	G.Solver
	// State returns what the solver remembers, not a copy: nothing, or a slice for each parameter in the order
	// of Step. A slice is one or more arrays of the parameter's length, end to end, and pruning may replace it.
	State() [][]float32
	// Restore gives a new solver what State returned after so many steps.
	Restore(steps int, state [][]float32)
}

// Names lists the optimizers.
func Names() []string { return []string{"sgd", "momentum", "adagrad", "rmsprop", "adam", "adamw"} }

// An Optimizer updates weights w from their gradients g:
//
//	sgd       w -= Rate g
//	momentum  m = Momentum m + g;  w -= Rate m
//	adagrad   v += g²;  w -= Rate g / (√v + Epsilon)
//	rmsprop   v = Smoothing v + (1 - Smoothing) g²;  then as adagrad
//	adam      m and v are running means of g and g², corrected for their start at 0;
//	          w -= Rate m / (√v + Epsilon)
//	adamw     w -= Rate Decay w;  then as adam
//
// All but adamw first add Decay w to g.
type Optimizer struct {
	Name      string
	Rate      float64 // may be changed between steps
	Decay     float64 // 0.01 for adamw, else 0
	Momentum  float64 // 0.9
	Smoothing float64 // 0.99 for rmsprop, else 0.999
	Epsilon   float64 // 1e-10 for adagrad, else 1e-8

	steps int         // taken so far
	state [][]float32 // m, then v, for each parameter
}

var (
	_ Scheduled = (*Optimizer)(nil)
	_ Resumable = (*Optimizer)(nil)
)

// SetRate implements [Scheduled].
func (o *Optimizer) SetRate(rate float64) { o.Rate = rate }

// State implements [Resumable].
func (o *Optimizer) State() [][]float32 { return o.state }

// Restore implements [Resumable].
func (o *Optimizer) Restore(steps int, state [][]float32) { o.steps, o.state = steps, state }

// New returns the named optimizer.
func New(name string, rate float64) (*Optimizer, error) {
	o := &Optimizer{Name: name, Rate: rate, Momentum: 0.9, Smoothing: 0.999, Epsilon: 1e-8}
	switch name {
	case "sgd", "momentum", "adam":
	case "adagrad":
		o.Epsilon = 1e-10
	case "rmsprop":
		o.Smoothing = 0.99
	case "adamw":
		o.Decay = 0.01
	default:
		return nil, settings.Unknown("optimizer", name, Names())
	}
	return o, nil
}

// Step updates each parameter and then, as gorgonia's solvers do, zeroes the
// gradients. Every call must pass the same parameters in the same order.
func (o *Optimizer) Step(params []G.ValueGrad) error {
	o.steps++
	grads := make([]G.Value, len(params))
	for i, p := range params {
		var err error
		if grads[i], err = p.Grad(); err != nil {
			return err
		}
		if len(o.state) == i {
			o.state = append(o.state, pages.Floats(2*max(p.Value().Size(), 1)))
		}
		if p.Value().Dtype() == tensor.Float64 {
			err = update(o, elements[float64](p.Value()), elements[float64](grads[i]), o.state[i])
		} else {
			err = update(o, elements[float32](p.Value()), elements[float32](grads[i]), o.state[i])
		}
		if err != nil {
			return fmt.Errorf("%s: parameter %d: %w", o.Name, i, err)
		}
	}
	for _, g := range grads { // afterwards, because two parameters may share one
		if x := elements[float32](g); x != nil {
			parallel.Stretches(len(x), func(from, to int) { clear(x[from:to]) })
		} else {
			G.ZeroValue(g)
		}
	}
	return nil
}

// elements returns v's own memory, or nil if it does not hold T.
func elements[T float32 | float64](v G.Value) []T {
	var data any
	switch v := v.(type) {
	case *G.F32:
		data = unsafe.Slice((*float32)(v), 1)
	case *G.F64:
		data = unsafe.Slice((*float64)(v), 1)
	case *tensor.Dense:
		if v.Dtype() == tensor.Float64 {
			data = v.Float64s()
		} else if v.Dtype() == tensor.Float32 {
			data = v.Float32s()
		}
	}
	x, _ := data.([]T)
	return x
}

func update[T float32 | float64](o *Optimizer, w, grad []T, state []float32) error {
	if len(w) == 0 || len(grad) != len(w) || len(state) != 2*len(w) {
		return fmt.Errorf("%d float weights, %d gradients and state for %d do not match",
			len(w), len(grad), len(state)/2)
	}
	r := o.rule()
	m, v := state[:len(w)], state[len(w):]
	parallel.Stretches(len(w), func(from, to int) {
		kernel.Update(&r, w[from:to], grad[from:to], m[from:to], v[from:to])
	})
	return nil
}

func (o *Optimizer) rule() kernel.Rule {
	r := kernel.Rule{Decay: float32(o.Decay), AddM: 1, ScaleV: 1, Epsilon: float32(o.Epsilon), Rate: float32(o.Rate)}
	switch o.Name {
	case "momentum":
		r.KeepM = float32(o.Momentum)
	case "adagrad":
		r.KeepV, r.AddV = 1, 1
	case "rmsprop":
		r.KeepV, r.AddV = float32(o.Smoothing), float32(1-o.Smoothing)
	case "adamw":
		r.Decay, r.Shrink = 0, float32(o.Rate*o.Decay)
		fallthrough
	case "adam":
		r.KeepM, r.AddM = float32(o.Momentum), float32(1-o.Momentum)
		r.KeepV, r.AddV = float32(o.Smoothing), float32(1-o.Smoothing)
		r.Rate = float32(o.Rate / (1 - math.Pow(o.Momentum, float64(o.steps))))
		r.ScaleV = float32(1 / math.Sqrt(1-math.Pow(o.Smoothing, float64(o.steps))))
	}
	return r
}
