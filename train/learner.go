package train

import (
	"fmt"
	"slices"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
)

// ownRule is the [stepper] of a [Learner], which remembers all in its parameters.
type ownRule struct {
	model Learner
	free  []*layers.Param
}

func (r ownRule) step(batch []*graph.Features, step, steps int) (tally, error) {
	r.model.Learn(batch[0], r.free, step, steps)
	return tally{Count: 1}, nil
}

func (r ownRule) describe(e *Epoch)            { e.Measures, e.Warning = r.model.Measures(), r.model.Warning() }
func (ownRule) save(*graph.File) error         { return nil }
func (ownRule) restore(*graph.File, int) error { return nil }

// NoOptimizer is the optimizer of a [Learner].
const NoOptimizer = "none"

// LearnerDefaults returns the config of a [Learner]: one pass over the data.
func LearnerDefaults() Config {
	return Config{Optimizer: NoOptimizer, Schedule: "constant", Epochs: 1, Batch: 1, Seed: 1}
}

// notForLearners says why a setting cannot apply to a [Learner], or is empty if it can.
func notForLearners(setting string) string {
	ofOptimizers := []string{"optimizer", "lr", "schedule", "warmup", "decay", "clip", "batch"}
	switch {
	case slices.Contains(ofOptimizers, setting) || len(ownersOf(setting)) > 0:
		return "the model learns from one image at a time by its own rule, whose rates striate models lists"
	case slices.Contains([]string{"flip", "shift", "rotate"}, setting):
		return "the model's stimuli are already at random places and angles"
	}
	return ""
}

// checkLearner reports a setting that was changed although it cannot apply.
func (c Config) checkLearner() error {
	defaults := settings.List(LearnerDefaults())
	for i, f := range settings.List(c) {
		if err := c.Applies(f.Name); err != nil && f != defaults[i] {
			return err
		}
	}
	return settings.Check(c)
}

// suits reports a config that is for the other way of learning.
func (c Config) suits(m graph.Model) error {
	switch _, learner := m.(Learner); {
	case learner && c.Solver != nil:
		return fmt.Errorf("a solver cannot apply: %s learns by its own rule", m.Spec().Name)
	case learner && c.Optimizer != NoOptimizer:
		return fmt.Errorf("the optimizer %s cannot apply: %s learns by its own rule, "+
			"so start from train.LearnerDefaults", c.Optimizer, m.Spec().Name)
	case !learner && c.Optimizer == NoOptimizer:
		return fmt.Errorf("%s needs an optimizer", m.Spec().Name)
	}
	return nil
}

// Warning is that of the model, if it is a [Learner].
func (t *Trainer) Warning() string {
	if m, ok := t.model.(Learner); ok {
		return m.Warning()
	}
	return ""
}
