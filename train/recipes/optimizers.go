package recipes

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/optim"
)

// An Optimizer is an update rule that jobs can name.
type Optimizer struct {
	Name string
	Rate float64 // for a model whose recipe gives none; 0 for an [optim.Search], which has none
	// New returns a solver for one run. It follows the schedule if it is [optim.Scheduled], has settings if it is
	// [optim.Tunable], and the run can be resumed if it is [optim.Resumable]. New is nil for those in [optim.All].
	New func(rate float64) G.Solver
}

// optimizers are those of package optim, with rates of the size that striate's small models train at.
func optimizers() (all []Optimizer) {
	rates := map[string]float64{
		"sgd": 0.1, "momentum": 0.02, "adagrad": 0.05, "rmsprop": 0.003, "adam": 0.003, "adamw": 0.003, "soap": 0.004,
	}
	for _, name := range optim.All() {
		all = append(all, Optimizer{Name: name, Rate: rates[name]})
	}
	return all
}

func (r *Registry) findOptimizer(name string) (Optimizer, error) {
	return find("optimizer", name, r.Optimizers, func(o Optimizer) string { return o.Name })
}

// Rate is the learning rate at which an optimizer trains the model by default.
func (r Recipe) Rate(o Optimizer) float64 {
	if o.Name == r.Config.Optimizer {
		o.Rate = r.Config.Rate
	}
	return cmp.Or(r.Rates[o.Name], o.Rate)
}

// SetOptimizer chooses the optimizer, with its usual constants and a rate that suits it and the model.
// When fine-tuning, the rate or the spread of a population is a tenth as much.
func (j *Job) SetOptimizer(name string) error {
	r, err := j.Registry().Find(j.Model)
	if err = cmp.Or(err, j.Config.Applies("optimizer")); err != nil {
		return err
	}
	o, err := j.Registry().findOptimizer(name)
	if err != nil {
		return err
	}
	c := &j.Config
	c.Optimizer, c.Rate, c.Decay, c.Constants = name, r.Rate(o), 0, nil
	if name == r.Config.Optimizer {
		c.Decay, c.Constants = r.Config.Decay, r.Config.Constants
	} else {
		c.Decay = usualDecay(name)
	}
	if j.Init == "" && r.Precondition != nil {
		r.Precondition(j.Settings, name)
	}
	if j.Init != "" {
		c.Rate /= 10
		if spread, ok := j.constantValues()["spread"]; ok {
			j.setConstant("spread", spread/10)
		}
	}
	return nil
}

// populationDecay is ours, chosen on validation bars. Once a batch is classed rightly, its loss rewards any growth of
// the weights. A population, unlike a gradient, is not slowed as that reward fades, so without decay it runs away.
const populationDecay = 0.001

func usualDecay(optimizer string) float64 {
	if standard, err := optim.New(optimizer, 0); err == nil {
		return standard.Decay
	}
	method, _ := optim.Named(optimizer, 0)
	if _, ok := method.(optim.Population); ok {
		return populationDecay
	}
	return 0
}

// trainConfig returns the job's Config with a new solver, if its optimizer needs one.
func (j *Job) trainConfig() (train.Config, error) {
	c := j.Config
	if c.Solver != nil || c.Optimizer == train.NoOptimizer {
		return c, nil
	}
	o, err := j.Registry().findOptimizer(c.Optimizer)
	if o.New != nil {
		c.Solver = o.New(c.Rate)
	}
	return c, err
}

// Constants returns those of the job's optimizer, at the job's values. [Job.Set] changes them.
func (j *Job) Constants() []optim.Constant {
	c, _ := j.trainConfig() // Check reports what is wrong
	constants, _ := c.Tuned()
	return constants
}

func (j *Job) constantValues() map[string]float64 {
	values := map[string]float64{}
	for _, c := range j.Constants() {
		values[c.Name] = c.Get()
	}
	return values
}

// setConstant replaces the job's map, which copies of the job may share.
func (j *Job) setConstant(name string, value float64) {
	constants := map[string]float64{}
	maps.Copy(constants, j.Config.Constants)
	constants[name] = value
	j.keepChanged(constants)
}

// keepChanged gives the job those constants that are not at their defaults, so that equal jobs compare equal.
func (j *Job) keepChanged(constants map[string]float64) {
	j.Config.Constants = nil
	usual := j.constantValues()
	maps.DeleteFunc(constants, func(name string, value float64) bool {
		standard, ok := usual[name]
		return ok && value == standard
	})
	if len(constants) > 0 {
		j.Config.Constants = constants
	}
}

// setTraining is [Job.Set] for a setting that is not the model's.
func (j *Job) setTraining(assignment string) error {
	name, text, _ := strings.Cut(assignment, "=")
	if name == "optimizer" {
		return j.SetOptimizer(text)
	}
	usual := *j // whose constants cannot conflict, as the job's may until all are set
	usual.Config.Constants = nil
	for _, c := range usual.Constants() {
		if c.Name != name {
			continue
		}
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return fmt.Errorf("setting %s: %q is not a value like \"%v\" (%s)", name, text, c.Get(), c.Help)
		}
		if err = c.Set(value); err == nil {
			j.setConstant(name, value)
		}
		return err
	}
	c, _ := j.trainConfig()
	if err := c.Applies(name); err != nil {
		return err
	}
	if name == "epochs" {
		j.Config.MinSteps = 0
	}
	return settings.Set(assignment, j.Settings, &j.Config)
}
