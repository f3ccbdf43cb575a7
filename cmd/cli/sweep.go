package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sirupsen/logrus"

	"github.com/striate/striate/train/experiment"
	"github.com/striate/striate/train/recipes"
	"github.com/striate/striate/train/sweep"
)

func sweepVerb(c *command) func([]string) error {
	f, s := c.trainFlags(), sweep.New("")
	vary := c.listFlag("vary", "`key=a,b,c`: the values to try of a setting, or of "+
		strings.Join(sweep.JobKeys(), ", ")+"; may be repeated")
	seeds := c.countFlag("seeds", s.Seeds, 1, sweep.MaxRuns, "`number` of runs of each combination, from -seed up")
	validation := c.rangeFlag("validation", s.Validation, 0, 0.9999, "`share` of the training data to rank by")
	c.flags.BoolVar(&s.Resplit, "resplit", false, "give each seed its own split, and its own generated images")
	highest := c.flags.String("highest", "", "rank by this `MEASURE`, of which more is better (default: accuracy)")
	lowest := c.flags.String("lowest", "", "rank by this `MEASURE`, of which less is better, such as loss")
	c.flags.StringVar(&s.Dir, "out", "", "`folder` for the runs, tables and figures; "+
		"what it already holds is not run again (default: one under runs, named for the sweep)")
	resume := c.flags.String("resume", "", "finish the interrupted sweep in this `folder`")

	return func([]string) error {
		s.Registry, s.Vary, s.Seeds, s.Validation = c.registry, *vary, *seeds, *validation
		s.By = sweep.Criterion{Measure: cmp.Or(*highest, *lowest), Lowest: *lowest != ""}
		if *highest != "" && *lowest != "" {
			return misusef("a sweep is ranked by one measure: give -highest or -lowest")
		}
		if *resume == "" {
			plan, err := c.planSweep(s, f)
			if err != nil {
				return err
			}
			s.Dir = cmp.Or(s.Dir, filepath.Join("runs", "sweep-"+plan.ID()))
			return c.runSweep(s, plan)
		}
		if c.givenBesides("resume", "json") {
			return misusef("-resume goes on with the sweep's own settings, so only -json can go with it")
		}
		plan, err := sweep.ReadPlan(*resume)
		if err != nil {
			return err
		}
		s.Dir = *resume
		return c.runSweep(s, plan)
	}
}

// planSweep makes each job as train would, had the combination's values been given as flags.
func (c *command) planSweep(s *sweep.Sweep, f trainFlags) (*sweep.Plan, error) {
	s.Set = f.assignments(c)
	c.flags.Visit(func(given *flag.Flag) {
		if slices.Contains(sweep.JobKeys(), given.Name) {
			s.Set = append(s.Set, given.Name+"="+given.Value.String())
		}
	})
	var unreadable error // a file, which is not misuse
	s.Start = func(assignments []string) (*recipes.Job, error) {
		for _, a := range assignments {
			name, value, _ := strings.Cut(a, "=")
			if value == c.flags.Lookup(name).Value.String() && c.given(name) {
				continue // the flag itself
			}
			if err := c.flags.Set(name, value); err != nil {
				return nil, fmt.Errorf("%q is no value for %s: %w", value, name, err)
			}
		}
		c.preferFolders()
		job, err := f.unset(c)
		if !errors.As(err, new(misuse)) {
			unreadable = err
		}
		return job, err
	}
	plan, err := s.Plan()
	if err != nil {
		return nil, cmp.Or[error](unreadable, misuse{err})
	}
	for _, combination := range plan.Combinations {
		job, err := c.registry.DecodeJob(combination.Job)
		if err != nil {
			return nil, err
		}
		if c.given("validation") && (!job.Labelled() || job.Folds > 0) {
			return nil, misusef("-validation cannot apply to a model that learns without labels, nor with -folds")
		}
		if err := checkJob(c, job); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func (c *command) runSweep(s *sweep.Sweep, plan *sweep.Plan) error {
	announce := sync.OnceFunc(func() {
		c.log.WithFields(logrus.Fields{"runs": plan.Seeds * len(plan.Combinations), "folder": s.Dir}).Info("sweeping")
	})
	s.Progress = func(run experiment.Cell) {
		announce()
		c.log.WithField("seed", run.Seed).Info(run.Condition)
	}
	ctx, stop := interruptible()
	defer stop()
	report, failure := s.RunPlan(ctx, plan)
	if errors.Is(failure, context.Canceled) {
		return errors.New("interrupted. To go on, repeat the command, or: striate sweep -resume " + shellWord(s.Dir))
	} else if report == nil {
		return failure
	}
	c.log.WithField("folder", s.Dir).Info("saved the tables and figures")
	if !c.json {
		return cmp.Or(c.print(nil, strings.TrimSpace(report.String())), failure)
	}
	for _, record := range report.Records() {
		failure = cmp.Or(c.print(record, ""), failure)
	}
	return failure
}
