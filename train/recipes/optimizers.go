package recipes

import (
	"cmp"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/train"
	"github.com/striate/striate/train/optim"
)

// An Optimizer is an update rule that jobs can name.
type Optimizer struct {
	Name string
	Rate float64 // for a model whose recipe gives none
	// New returns a solver for one run. It follows the schedule if it is [optim.Scheduled], and the
	// run can be resumed if it is [optim.Resumable]. New is nil for those in [optim.Names].
	New func(rate float64) G.Solver
	// SetDecay, if not nil, hands the weight decay to a solver that applies it itself.
	// Otherwise decay is added to the gradients.
	SetDecay func(solver G.Solver, decay float64)
}

// optimizers are those of package optim, with rates of the size that striate's small models train at.
func optimizers() (all []Optimizer) {
	rates := map[string]float64{"sgd": 0.1, "momentum": 0.02, "adagrad": 0.05}
	for _, name := range optim.Names() {
		all = append(all, Optimizer{Name: name, Rate: cmp.Or(rates[name], 0.003)})
	}
	return append(all, Optimizer{
		Name: "soap", Rate: 0.004,
		New:      func(rate float64) G.Solver { return optim.NewSOAP(rate) },
		SetDecay: func(solver G.Solver, decay float64) { solver.(*optim.SOAP).Decay = decay },
	})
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

// SetOptimizer chooses the optimizer, with a rate that suits it and the model:
// a tenth as much when fine-tuning.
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
	c.Optimizer, c.Rate, c.Decay = name, r.Rate(o), 0
	if j.Init != "" {
		c.Rate /= 10
	}
	if name == r.Config.Optimizer {
		c.Decay = r.Config.Decay
	} else if standard, err := optim.New(name, c.Rate); err == nil {
		c.Decay = standard.Decay
	}
	return nil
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
	if o.SetDecay != nil {
		o.SetDecay(c.Solver, c.Decay)
		c.Decay = 0
	}
	return c, err
}
