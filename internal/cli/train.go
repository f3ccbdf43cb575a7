package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/optim"
	"github.com/striate/striate/train/recipes"
)

// trainFlags are those that shape a job. Their defaults depend on the model, so
// they are applied only if given.
type trainFlags struct {
	model, init, config, optimizer, data, test *string
	count                                      *int
	holdout, noise                             *float64
	set, freeze                                *[]string
	reader                                     *data.Reader
}

func trainVerb(c *command) func([]string) error {
	f := trainFlags{
		model:     c.flags.String("model", recipes.All()[0].Name, "`NAME`, from striate models, which also gives its defaults"),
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
		run := recipes.Resume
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
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
		watch := newProgress(c)
		result, err := run(ctx, *out, watch.observe)
		watch.clear()
		if errors.Is(err, context.Canceled) {
			return fmt.Errorf("interrupted, with a checkpoint saved. To go on: striate train -resume %s", shellWord(*out))
		} else if err != nil {
			return err
		}
		return c.printRun(*out, result)
	}
}

// start returns the job that the other flags change.
func (f trainFlags) start(c *command) (job *recipes.Job, err error) {
	switch {
	case *f.config != "":
		if job, err = recipes.ReadJob(*f.config); err == nil && *f.init != "" {
			job.Init = *f.init
		}
	case *f.init != "":
		job, err = recipes.FineTune(*f.init)
	default:
		if job, err = recipes.NewJob(*f.model); err != nil {
			err = misuse{err}
		}
	}
	if err == nil && c.given("model") && job.Model != *f.model {
		err = misusef("-model is %s, but %s holds %s", *f.model, cmp.Or(*f.config, *f.init), job.Model)
	}
	return job, err
}

func (f trainFlags) job(c *command) (*recipes.Job, error) {
	job, err := f.start(c)
	if err != nil {
		return nil, err
	}
	var assignments []string
	if c.given("optimizer") { // first, since it sets the rate
		assignments = append(assignments, "optimizer="+*f.optimizer)
	}
	c.flags.Visit(func(given *flag.Flag) {
		switch given.Name {
		case "epochs", "lr", "batch", "seed":
			assignments = append(assignments, given.Name+"="+given.Value.String())
		case "data":
			job.Data = *f.data
		case "test":
			job.Test = *f.test
		case "n":
			job.Count = *f.count
		case "holdout":
			job.Holdout = *f.holdout
		case "noise":
			job.Noise = *f.noise
		case "freeze":
			assignments = append(assignments, "freeze="+strings.Join(*f.freeze, ","))
		case "channel", "max-megapixels":
			job.Reader = *f.reader
		}
	})
	for _, a := range append(assignments, *f.set...) {
		if err := job.Set(a); err != nil {
			return nil, misuse{err}
		}
	}
	if err := cmp.Or(job.Check(), checkCount(c, job.Data, job.Test)); err != nil {
		return nil, misuse{err}
	}
	if c.given("holdout") && job.Test != "" {
		return nil, misusef("-holdout cannot apply when -test names the test images")
	}
	return job, nil
}

// checkCount refuses -n where nothing is generated.
func checkCount(c *command, sources ...string) error {
	if c.given("n") && !slices.ContainsFunc(sources, func(s string) bool { return slices.Contains(recipes.Generators(), s) }) {
		return misusef("-n applies only to the generators: %s", strings.Join(recipes.Generators(), ", "))
	}
	return nil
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
	}{dir, r.Model.Spec().Name, graph.CountParams(r.Model.Params()), r.Test}
	text := fmt.Sprintf("saved %s, %d parameters, in %s", record.Model, record.Parameters, printable(dir))
	if r.Test != nil {
		text += "\ntest: " + r.Test.String()
	}
	return c.print(record, text)
}
