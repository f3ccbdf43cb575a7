// Package sweep trains a model at every combination of some settings, over several seeds, and compares the results.
// It is what `striate sweep` runs. Each run is a cell of an [experiment.Experiment].
package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"

	"github.com/striate/striate/train"
	"github.com/striate/striate/train/experiment"
	"github.com/striate/striate/train/inspect"
	"github.com/striate/striate/train/recipes"
)

// A Sweep is a grid of jobs. Start from [New].
type Sweep struct {
	Registry *recipes.Registry
	Model    string
	// Set holds "key=value" for what every run has. A key is a setting, or one of [JobKeys].
	Set []string
	// Vary holds "key=a,b,c" for each side of the grid. A value that is itself a list goes in brackets.
	Vary []string
	// Seeds is the number of runs of each combination. They count up from the setting seed.
	Seeds int
	// Resplit gives each seed its own generated images and split. Otherwise all have those of the first.
	Resplit bool
	// Validation is the share of the training data that is kept back to rank by. With 0, nothing is ranked.
	Validation float64
	// By is what to rank and test by. Its zero value chooses what suits the model.
	By Criterion
	// Dir keeps the runs and the report, and a sweep that was stopped goes on from it. Empty keeps nothing.
	Dir string

	// Start, if not nil, makes the job that settings then change, from a combination's values of [JobKeys].
	Start func(assignments []string) (*recipes.Job, error)
	// Progress, if not nil, is told of each run as it is begun. Calls may overlap.
	Progress func(experiment.Cell)
}

// New returns the default sweep of a model, in which nothing varies yet but the seed.
func New(model string) *Sweep {
	return &Sweep{Registry: recipes.Default(), Model: model, Seeds: 5, Validation: 0.2}
}

// Run trains what remains of the grid, on all cores, and reports on the whole. A run that diverges is a result.
// If some fail otherwise, it returns the report of the rest along with the error, and a later Run tries them again.
func (s *Sweep) Run(ctx context.Context) (*Report, error) {
	p, err := s.Plan()
	if err != nil {
		return nil, err
	}
	return s.RunPlan(ctx, p)
}

// RunPlan is [Sweep.Run] for a plan that is already made, or was read by [ReadPlan].
// It takes only the sweep's Registry, Dir and Progress.
func (s *Sweep) RunPlan(outer context.Context, p *Plan) (*Report, error) {
	if s.Dir != "" {
		unlock, err := p.claim(s.Registry, s.Dir)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	ctx, stop := context.WithCancelCause(outer)
	defer stop(nil)
	report := &Report{Keys: p.Keys}
	var failure error
	e := experiment.Experiment{Name: name, Summary: p.summary(), Seeds: p.Seeds}
	e.Run = func(lab *experiment.Lab) (*experiment.Report, error) {
		runs, err := s.runsOf(p)
		if err != nil {
			return nil, err
		}
		failure = trainAll(lab, runs, func(v experiment.Values) {
			if err := p.By.check(v); err != nil { // only a run can show what its model measures
				stop(err)
			}
		})
		if ctx.Err() != nil {
			return nil, cmp.Or(outer.Err(), context.Cause(ctx))
		}
		if !slices.ContainsFunc(runs, (*run).finished) {
			return nil, cmp.Or(failure, errors.New("every run diverged: lower the learning rate"))
		}
		return &report.Report, report.fill(p, runs)
	}
	if _, err := e.Reproduce(ctx, experiment.Options{Dir: s.Dir, Progress: s.Progress}); err != nil {
		return nil, err
	}
	if s.Dir != "" {
		failure = cmp.Or(report.saveTables(s.Dir), failure)
	}
	return report, failure
}

// A run is one seed of one combination.
type run struct {
	inspect.Run
	cell    experiment.Cell // its values are nil if the run failed
	dataKey string
	shared  *recipes.Shared
}

func (r *run) diverged() bool { return r.cell.Values[diverged] != 0 }
func (r *run) finished() bool { return r.cell.Values != nil && !r.diverged() }

// runsOf lists a plan's runs by combination, and then by seed.
func (s *Sweep) runsOf(p *Plan) (runs []*run, err error) {
	shared := map[string]*recipes.Shared{}
	for i, c := range p.Combinations {
		for repeat := range p.Seeds {
			job, err := s.Registry.DecodeJob(c.Job)
			if err != nil {
				return nil, err
			}
			job.Config.Seed += uint64(repeat)
			r := &run{dataKey: job.DataKey()}
			r.cell = experiment.Cell{Model: job.Model, Condition: p.condition(c), Seed: int(job.Config.Seed)}
			r.Job, r.Name = job, p.folderName(i, job.Config.Seed)
			if s.Dir != "" {
				r.Dir = filepath.Join(s.Dir, RunsFolder, r.Name)
			}
			if shared[r.dataKey] == nil {
				shared[r.dataKey] = new(recipes.Shared)
			}
			r.shared = shared[r.dataKey]
			runs = append(runs, r)
		}
	}
	return runs, nil
}

// trainAll gives each run its values and its history, and shows finished the values of each that it trains to the end.
func trainAll(lab *experiment.Lab, runs []*run, finished func(experiment.Values)) error {
	// Those that share data go together, so that it is soon let go.
	runs = slices.Clone(runs)
	slices.SortStableFunc(runs, func(a, b *run) int {
		return cmp.Or(strings.Compare(a.dataKey, b.dataKey), cmp.Compare(a.cell.Seed, b.cell.Seed))
	})
	cells := make([]experiment.Cell, len(runs))
	for i, r := range runs {
		cells[i] = r.cell
	}
	errs := lab.MeasureAll(cells, func(i int) (experiment.Values, error) {
		values, err := runs[i].train(lab.Context)
		if err == nil && values[diverged] == 0 {
			finished(values)
		}
		return values, err
	})
	for i, r := range runs {
		r.cell, r.shared = cells[i], nil
		if r.finished() && r.History == nil {
			r.History, _ = inspect.ReadHistory(r.Dir) // a run folder may have been removed, to save room
		}
	}
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if len(errs) == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d runs failed, the first being %w", len(errs), len(runs), errs[0])
}

func (r *run) train(ctx context.Context) (experiment.Values, error) {
	shared := r.shared
	r.shared = nil
	trial, err := shared.Run(ctx, r.Job, r.Dir)
	if errors.Is(err, train.ErrDiverged) {
		logrus.Warnf("%s: %v", r.Name, err)
		return experiment.Values{diverged: 1}, nil
	} else if err != nil {
		return nil, err
	}
	if r.Result = trial.Result; r.Dir != "" {
		r.Model = nil // it is on disk, and all might not fit in memory
	}
	return valuesOf(trial), nil
}
