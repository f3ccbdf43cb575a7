package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train/recipes"
)

// trainFlags are those that shape a job. Their defaults depend on the model, so
// they are applied only if given.
type trainFlags struct {
	model, init, config, data, test *string
	count, folds, repeats           *int
	holdout, noise                  *float64
	set, freeze                     *[]string
}

func (c *command) trainFlags() (f trainFlags) {
	var optimizers []string
	for _, o := range c.registry.Optimizers {
		optimizers = append(optimizers, o.Name)
	}
	f.model = c.flags.String("model", c.registry.Models[0].Name,
		"`NAME`, from striate models, which also gives its defaults")
	f.init = c.flags.String("init", "",
		"start from these `WEIGHTS` (builtin for the model's built-in ones), at a tenth of the usual rate")
	f.config = c.flags.String("config", "",
		"repeat the run that this config.json `FILE` describes; other flags change it")
	f.data = c.flags.String("data", "", sourceHelp)
	f.test = c.flags.String("test", "", "`SOURCE` to test on, in place of the data's own split or a held-out share")
	f.count = c.flags.Int("n", 0, "number of images to generate, the held-out ones included")
	f.holdout = c.rangeFlag("holdout", 0.2, 0, 0.9999, "`share` to hold out for testing")
	f.folds = c.countFlag("folds", 0, 2, 1e6,
		"cross-validate in this `number` of folds, and hold nothing out from the model that is saved")
	f.repeats = c.countFlag("repeats", 1, 1, 1000, "`number` of times to cross-validate, each with other folds")
	f.noise = c.rangeFlag("noise", 0, 0, 1, "`share` of the training pixels to turn into salt and pepper")
	f.set = c.listFlag("set", "change a setting: `key=value`; may be repeated")
	f.freeze = c.listFlag("freeze", "hold the parameters under this `PATH`; may be repeated")
	c.flags.String("optimizer", "", "`NAME`: "+strings.Join(optimizers, ", ")+"; each has its own default rate")
	c.flags.Float64("lr", 0, "peak learning rate")
	c.flags.Int("epochs", 0, "passes over the data")
	c.flags.Int("batch", 0, "images a step")
	c.flags.Uint64("seed", 1, "for the weights, the generated images and their order")
	c.readerFlags()
	return f
}

// start returns the job that the other flags change.
func (f trainFlags) start(c *command) (job *recipes.Job, err error) {
	switch {
	case *f.config != "" && *f.init != "":
		err = misusef("-init cannot go with -config, which has its own init, settings and rate")
	case *f.config != "":
		job, err = c.registry.ReadJob(*f.config)
	case *f.init != "":
		job, err = c.registry.FineTune(*f.init, *f.model)
		if err != nil && recipes.IsBuiltin(*f.init) {
			err = misuse{err}
		}
	default:
		if job, err = c.registry.NewJob(*f.model); err != nil {
			err = misuse{err}
		}
	}
	if err == nil && c.given("model") && job.Model != *f.model && job.Model != graph.Renamed(*f.model, 1) {
		err = misusef("-model is %s, but %s holds %s", *f.model, cmp.Or(*f.config, *f.init), job.Model)
	}
	return job, err
}

func (f trainFlags) job(c *command) (*recipes.Job, error) {
	job, err := f.unset(c)
	if err != nil {
		return nil, err
	}
	for _, a := range f.assignments(c) {
		if err := job.Set(a); err != nil {
			return nil, misuse{err}
		}
	}
	return job, checkJob(c, job)
}

// unset returns the job with all that the flags say but their assignments.
func (f trainFlags) unset(c *command) (*recipes.Job, error) {
	job, err := f.start(c)
	if err != nil {
		return nil, err
	}
	c.flags.Visit(func(given *flag.Flag) {
		switch given.Name {
		case "data":
			job.Data = *f.data
		case "test":
			job.Test = *f.test
		case "n":
			job.Count = *f.count
		case "holdout":
			job.Holdout = *f.holdout
		case "folds":
			job.Folds, job.Holdout = *f.folds, 0
		case "repeats":
			job.Repeats = *f.repeats
		case "noise":
			job.Noise = *f.noise
		case "freeze":
			frozen := slices.Concat(job.Config.Freeze, *f.freeze)
			err = job.Set("freeze=" + strings.Join(frozen, ","))
		case "channel":
			job.Reader.Channel, job.Reader.ChannelName = c.reader.Channel, c.reader.ChannelName
		case "pixel-size":
			job.Reader.PixelSize = c.reader.PixelSize
		case "max-megapixels":
			job.Reader.MaxPixels = c.reader.MaxPixels
		}
	})
	return job, err
}

// assignments are the changes to settings that the flags ask for.
func (f trainFlags) assignments(c *command) (assignments []string) {
	for _, name := range []string{"optimizer", "epochs", "lr", "batch", "seed"} {
		if c.given(name) {
			assignments = append(assignments, name+"="+c.flags.Lookup(name).Value.String())
		}
	}
	return recipes.InOrder(append(assignments, *f.set...))
}

// checkJob refuses a job that cannot work, and flags that cannot apply to it.
func checkJob(c *command, job *recipes.Job) (err error) {
	if err = cmp.Or(job.Check(), checkReader(c, job.Data, job.Test)); err == nil && job.Labelled() {
		err = checkCount(c, job.Data, job.Test)
	}
	if err != nil {
		return misuse{err}
	}
	err = cmp.Or(c.refuseImageFlags(job.Settings), checkHoldout(c, job), checkFreeze(job), checkSteps(c, job))
	if err != nil {
		return misuse{err}
	}
	return nil
}

// checkHoldout refuses -holdout where the test images are given. Data that cannot be opened is the run's to report.
func checkHoldout(c *command, job *recipes.Job) error {
	switch {
	case !c.given("holdout"):
		return nil
	case job.Folds > 0:
		return errors.New("-holdout cannot go with -folds, which hold out each part in turn")
	case job.Test != "":
		return errors.New("-holdout cannot apply when -test names the test images")
	}
	source, _ := c.registry.Sources(job.Reader, 0, 0).For(job.Settings).Open(job.Data, recipes.Training)
	if source.Test != nil {
		return fmt.Errorf("-holdout cannot apply: %s has a split of its own", job.Data)
	}
	return nil
}

// checkSteps refuses the settings of gradient steps where none is taken.
func checkSteps(c *command, job *recipes.Job) error {
	if job.Config.Epochs+job.Config.MinSteps > 0 || c.given("config") {
		return nil
	}
	usual, _ := c.registry.NewJob(job.Model)
	usual.Init, usual.Config.Seed = job.Init, job.Config.Seed
	_ = usual.SetOptimizer(usual.Config.Optimizer)
	if !reflect.DeepEqual(job.Config, usual.Config) {
		return fmt.Errorf("%s takes no gradient steps without -epochs, so the settings of those steps cannot apply",
			job.Model)
	}
	return nil
}

// checkFreeze tries the paths on a model like the job's.
func checkFreeze(job *recipes.Job) error {
	if len(job.Config.Freeze) == 0 {
		return nil
	}
	recipe, _ := job.Registry().Find(job.Model)
	m, refused := recipe.New(job.Settings, data.Orientations(), 0)
	if refused != nil {
		return nil //nolint:nilerr // The run will try them on its own model.
	}
	_, err := job.Config.Free(m.Params())
	return err
}

// checkReader refuses the flags for reading files where none is read.
func checkReader(c *command, sources ...string) error {
	reads := slices.ContainsFunc(sources, func(s string) bool { return s != "" && !c.registry.Generates(s) })
	if !reads && (c.given("channel") || c.given("pixel-size") || c.given("max-megapixels")) {
		return misusef("-channel, -pixel-size and -max-megapixels apply only to files, and %s is generated", sources[0])
	}
	return nil
}

// checkCount refuses -n where nothing is generated.
func checkCount(c *command, sources ...string) error {
	if c.given("n") && !slices.ContainsFunc(sources, c.registry.Generates) {
		return misusef("-n applies only to the generators: %s", strings.Join(c.registry.GeneratorNames(), ", "))
	}
	return nil
}
