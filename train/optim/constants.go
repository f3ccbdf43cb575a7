package optim

import (
	"fmt"
	"math"
	"reflect"
	"strconv"

	"github.com/striate/striate/internal/settings"
)

// A Tunable optimizer has constants, which a run can set by name.
type Tunable interface {
	Constants() []Constant
}

// A Constant is one of an optimizer's own settings.
type Constant struct {
	Name      string
	Value     any // points to the optimizer's int, float32 or float64
	Low, High float64
	Help      string
}

// Get returns the constant's value. A float32 gives the decimal that it stands for.
func (c Constant) Get() float64 {
	x, _ := strconv.ParseFloat(fmt.Sprint(reflect.ValueOf(c.Value).Elem()), 64)
	return x
}

// Set changes the optimizer's constant, if x is within its range.
func (c Constant) Set(x float64) error {
	field := reflect.ValueOf(c.Value).Elem()
	switch {
	case !(c.Low <= x && x <= c.High):
		return fmt.Errorf("setting %s: %v is outside %v to %v", c.Name, x, c.Low, c.High)
	case field.CanInt() && x != math.Trunc(x):
		return fmt.Errorf("setting %s: %v is not a whole number", c.Name, x)
	}
	field.Set(reflect.ValueOf(x).Convert(field.Type()))
	return nil
}

// runningMean is the constant of a running mean, which would never move at 1.
func runningMean(name string, value any, of string) Constant {
	return Constant{Name: name, Value: value, High: 0.999999, Help: "share kept at each step of the " + of}
}

// Constants implements [Tunable].
func (o *Optimizer) Constants() []Constant {
	epsilon := Constant{
		Name: "epsilon", Value: &o.Epsilon, Low: 1e-30, High: 1, Help: "added to the root that divides the step",
	}
	switch o.Name {
	case "momentum":
		return []Constant{runningMean("momentum", &o.Momentum, "last step")}
	case "adagrad":
		return []Constant{epsilon}
	case "rmsprop":
		return []Constant{runningMean("smoothing", &o.Smoothing, "gradient's mean square"), epsilon}
	case "adam", "adamw":
		return append(betas(&o.Momentum, &o.Smoothing), epsilon)
	}
	return nil
}

// Constants implements [Tunable].
func (o *SOAP) Constants() []Constant { return betas(&o.Momentum, &o.Smoothing) }

func betas(first, second any) []Constant {
	return []Constant{
		runningMean("beta1", first, "gradient's mean"),
		runningMean("beta2", second, "gradient's mean square"),
	}
}

// All lists every optimizer of the package: those of [Names], soap, and then each [Search].
func All() []string { return append(Names(), "soap", "lbfgs", "cmaes", "de", "pso", "bbo", "ga") }

// Named returns any of [All], at its defaults. It is a [Search], which has no rate, or else a gorgonia.Solver.
func Named(name string, rate float64) (Tunable, error) {
	switch name {
	case "soap":
		return NewSOAP(rate), nil
	case "lbfgs":
		return NewLBFGS(), nil
	case "cmaes":
		return NewCMAES(), nil
	case "de":
		return NewDE(), nil
	case "pso":
		return NewPSO(), nil
	case "bbo":
		return NewBBO(), nil
	case "ga":
		return NewGA(), nil
	}
	o, err := New(name, rate)
	if err != nil {
		return nil, settings.Unknown("optimizer", name, All())
	}
	return o, nil
}
