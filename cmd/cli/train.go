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
	"strings"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/optim"
	"github.com/striate/striate/train/recipes"
)

func trainVerb(c *command) func([]string) error {
	f := trainFlags{
		model:     c.flags.String("model", c.registry.Models[0].Name, "`NAME`, from striate models, which also gives its defaults"),
		init:      c.flags.String("init", "", "start from these `WEIGHTS` (builtin is the built-in detector), at a tenth of the usual rate"),
		config:    c.flags.String("config", "", "repeat the run that this config.json `FILE` describes; other flags change it"),
		optimizer: c.flags.String("optimizer", "", "`NAME`: "+strings.Join(optim.Names(), ", ")+"; each has its own default rate"),
		data:      c.flags.String("data", "", sourceHelp),
		test:      c.flags.String("test", "", "`SOURCE` to test on, in place of the data's own split or a held-out share"),
		count:     c.flags.Int("n", 0, "number of images to generate, the held-out ones included"),
		holdout:   c.rangeFlag("holdout", 0.2, 0, 0.9999, "`share` to hold out for testing"),
		noise:     c.rangeFlag("noise", 0, 0, 1, "`share` of the training pixels to turn into salt and pepper"),
		set:       c.listFlag("set", "change a setting: `key=value`; may be repeated"),
		freeze:    c.listFlag("freeze", "hold the parameters under this `PATH`; may be repeated"),
		reader:    c.readerFlags(),
	}
	c.flags.Float64("lr", 0, "peak learning rate")
	c.flags.Int("epochs", 0, "passes over the data")
	c.flags.Int("batch", 0, "images a step")
	c.flags.Uint64("seed", 1, "for the weights, the generated images and their order")
	out := c.flags.String("out", "", "run `folder` (default: a new one under runs)")
	resume := c.flags.String("resume", "", "finish the interrupted run in this `folder`")

	return func([]string) error {
		run := c.registry.Resume
		if *resume != "" {
			if c.flags.NFlag() > 2 || c.flags.NFlag() == 2 && !c.given("json") {
				return misusef("-resume goes on with the run's own settings, so only -json can go with it")
			}
			*out = *resume
		} else {
			job, err := f.job(c)
			if err != nil {
				return err
			}
			if run = job.Run; *out == "" {
				*out = freeFolder(job.Model)
			}
		}
		ctx, stop := interruptible()
		defer stop()
		defer debug.SetGCPercent(debug.SetGCPercent(30)) // the heap is mostly cached features, which need no room to double
		watch := newProgress(c)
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
	}{dir, r.Model.Spec().Name, graph.CountParams(r.Model.Params()), r.Test, nil, nil}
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
	return c.print(record, text)
}
