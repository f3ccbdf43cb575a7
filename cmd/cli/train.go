package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

func trainVerb(c *command) func([]string) error {
	f := c.trainFlags()
	out := c.flags.String("out", "", "run `folder` (default: a new one under runs)")
	resume := c.flags.String("resume", "", "finish the interrupted run in this `folder`")

	return func([]string) error {
		run := c.registry.Resume
		if *resume != "" {
			if c.givenBesides("resume", "json") {
				return misusef("-resume goes on with the run's own settings, so only -json can go with it")
			}
			*out = *resume
		} else {
			job, err := f.job(c)
			if err != nil {
				return err
			}
			run = job.Run
			if *out == "" {
				*out = freeFolder(job.Model)
			}
		}
		ctx, stop := interruptible()
		defer stop()
		// The heap is mostly cached features, which need no room to double.
		defer debug.SetGCPercent(debug.SetGCPercent(30))
		watch := &progress{c: c}
		result, err := run(ctx, *out, watch.observe)
		watch.clear()
		if errors.Is(err, context.Canceled) {
			return fmt.Errorf("interrupted, with a checkpoint saved. %s", resumeHint(*out))
		} else if err != nil {
			return err
		}
		return c.printRun(*out, result)
	}
}

func freeFolder(model string) string {
	for i := 1; ; i++ {
		dir := filepath.Join("runs", fmt.Sprint(model, "-", i))
		if _, err := os.Lstat(dir); err != nil {
			return dir
		}
	}
}

func (c *command) printRun(dir string, r recipes.Result) error {
	record := struct {
		Run        string `json:"run"`
		Model      string `json:"model"`
		Parameters int    `json:"parameters"`
		*train.Metrics
		Accuracy *float64           `json:"accuracy,omitempty"`
		Measures map[string]float64 `json:"measures,omitempty"`
		Folds    *train.Validation  `json:"cross_validation,omitempty"`
	}{Run: dir, Model: r.Model.Spec().Name, Parameters: graph.CountParams(r.Model.Params()), Metrics: r.Test}
	if n := len(r.History); n > 0 {
		record.Measures = r.History[n-1].Measures
	}
	text := fmt.Sprintf("saved %s, %d parameters, in %s", record.Model, record.Parameters, printable(dir))
	if r.Test != nil {
		text += "\ntest: " + r.Test.String()
	}
	for _, name := range slices.Sorted(maps.Keys(record.Measures)) {
		text += fmt.Sprintf("\n%s: %.4g", name, record.Measures[name])
	}
	if r.Test != nil && r.Test.HasAccuracy() {
		record.Accuracy = &r.Test.Accuracy
	}
	if r.Test != nil && r.Test.Measures != nil {
		record.Measures = r.Test.Measures
	}
	if record.Folds = r.Folds; r.Folds != nil {
		text += "\ncross-validation: " + r.Folds.String()
	}
	return c.print(record, text)
}
