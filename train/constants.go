package train

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/striate/striate/train/optim"
)

// ErrNotApplicable is wrapped by the error for a setting that the optimizer, or the model, has no use for.
var ErrNotApplicable = errors.New("cannot apply")

// Applies returns an error for a setting that the config's way of learning would ignore.
func (c Config) Applies(setting string) error {
	var reason string
	switch optimizer, _ := c.untuned(); {
	case c.Optimizer == NoOptimizer:
		reason = notForLearners(setting)
	case isSearch(optimizer) && slices.Contains([]string{"lr", "schedule", "warmup", "clip"}, setting):
		reason = c.Optimizer + " chooses its own steps, and " + listConstants(optimizer)
	case len(ownersOf(setting)) > 0 && !slices.Contains(constantNames(optimizer), setting):
		reason = fmt.Sprintf("it belongs to %s; %s %s",
			strings.Join(ownersOf(setting), ", "), c.Optimizer, listConstants(optimizer))
	}
	if reason == "" {
		return nil
	}
	return fmt.Errorf("%s %w: %s", setting, ErrNotApplicable, reason)
}

// Tuned returns the optimizer's constants, at the values that the run will use.
func (c Config) Tuned() ([]optim.Constant, error) {
	optimizer, err := c.optimizer()
	return constantsOf(optimizer), err
}

// untuned returns the Solver, or else the named optimizer at its defaults. It is nil for a [Learner].
func (c Config) untuned() (any, error) {
	if c.Solver != nil || c.Optimizer == NoOptimizer {
		return c.Solver, nil
	}
	return optim.Named(c.Optimizer, c.Rate)
}

// optimizer returns a gorgonia.Solver or an [optim.Search], with the config's constants.
func (c Config) optimizer() (any, error) {
	optimizer, err := c.untuned()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(c.Constants)) {
		i := slices.Index(constantNames(optimizer), name)
		if i < 0 {
			return nil, fmt.Errorf("%s %w: %s %s", name, ErrNotApplicable, c.Optimizer, listConstants(optimizer))
		}
		if err := constantsOf(optimizer)[i].Set(c.Constants[name]); err != nil {
			return nil, err
		}
	}
	if s, ok := optimizer.(optim.Search); ok {
		return s, s.Check(1)
	}
	return optimizer, nil
}

func isSearch(optimizer any) bool {
	_, ok := optimizer.(optim.Search)
	return ok
}

func constantsOf(optimizer any) []optim.Constant {
	if t, ok := optimizer.(optim.Tunable); ok {
		return t.Constants()
	}
	return nil
}

func constantNames(optimizer any) (names []string) {
	for _, constant := range constantsOf(optimizer) {
		names = append(names, constant.Name)
	}
	return names
}

func listConstants(optimizer any) string {
	if names := constantNames(optimizer); len(names) > 0 {
		return "has the constants " + strings.Join(names, ", ")
	}
	return "has no constants"
}

// ownersOf lists the optimizers of package optim that have a constant.
func ownersOf(constant string) []string {
	return slices.DeleteFunc(optim.All(), func(name string) bool {
		optimizer, _ := optim.Named(name, 0)
		return !slices.Contains(constantNames(optimizer), constant)
	})
}
