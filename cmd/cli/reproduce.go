package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/sirupsen/logrus"

	"github.com/striate/striate/data/table"
	"github.com/striate/striate/train/experiment"
)

func reproduceVerb(c *command) func([]string) error {
	var o experiment.Options
	c.flags.StringVar(&o.Dir, "o", filepath.Join("runs", "reproduce"),
		"`folder` for the tables, raw results and plots; what it already holds is not measured again")
	c.flags.BoolVar(&o.Quick, "quick", false, "run a small version, which ends within two minutes")
	c.flags.StringVar(&o.Data, "data", "", "`SOURCE` of real images, for an experiment that takes them")
	seeds := c.countFlag("seeds", 0, 1, 1000, "`number` of seeds, in place of the experiment's own")
	models := c.flags.String("models", "", "measure only the `list` of models")

	return func(operands []string) error {
		if len(operands) == 0 {
			return c.listExperiments()
		} else if len(operands) > 1 {
			return misusef("reproduce runs one experiment, but was given %d", len(operands))
		}
		o.Seeds = *seeds
		o.Models = strings.FieldsFunc(*models, func(r rune) bool { return r == ',' })
		e, err := c.registry.FindExperiment(operands[0])
		if err == nil {
			err = e.Check(o)
		}
		if err != nil {
			return misuse{err}
		}
		o.Progress = func(cell experiment.Cell) {
			c.log.WithFields(logrus.Fields{"model": cell.Model, "seed": cell.Seed}).Info(cell.Condition)
		}
		ctx, stop := interruptible()
		defer stop()
		report, err := e.Reproduce(ctx, o)
		if errors.Is(err, context.Canceled) {
			return errors.New("interrupted: the same command goes on from here")
		} else if err != nil {
			return err
		}
		for _, file := range report.Files {
			c.log.WithField("file", file).Info("saved")
		}
		if !c.json {
			return c.print(nil, report.String())
		}
		for _, cell := range report.Cells {
			err = cmp.Or(err, c.print(cell, ""))
		}
		return err
	}
}

func (c *command) listExperiments() (err error) {
	t := table.New("experiment", "what it measures", "-data")
	for _, e := range c.registry.Experiments {
		t.Add(e.Name, e.Summary, e.Data)
		if c.json {
			record := map[string]any{
				"experiment": e.Name, "summary": e.Summary, "seeds": e.Seeds, "data": e.Data, "models": e.Models,
			}
			err = cmp.Or(err, c.print(record, ""))
		}
	}
	if c.json {
		return err
	}
	return c.print(nil, t.String())
}
