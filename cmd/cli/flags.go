package cli

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train/recipes"
)

const sourceHelp = "`SOURCE`: a generator's name, a folder with one folder a class, " +
	"a CSV of file and label or angle_deg, a folder of CIFAR-10 or MNIST, or for dnm a CSV of numbers and label"

// preferFolders makes a source mean the user's own folder, where that has a generator's name.
func (c *command) preferFolders() {
	c.flags.Visit(func(f *flag.Flag) {
		name := f.Value.String()
		if f.Name != "data" && f.Name != "test" || !c.registry.Generates(name) {
			return
		}
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			_ = f.Value.Set("./" + name)
		}
	})
}

// weightsFlag declares -weights, and returns what loads them.
func (c *command) weightsFlag() func() (graph.Model, error) { return c.weightsFlagFor("") }

// weightsFlagFor is weightsFlag for a verb in which builtin means this model's weights.
func (c *command) weightsFlagFor(model string) func() (graph.Model, error) {
	path := c.flags.String("weights", recipes.Builtin, "a run folder or model `file`")
	return func() (graph.Model, error) {
		if *path == recipes.Builtin && model != "" {
			return c.load(recipes.Builtin + ":" + model)
		}
		return c.load(*path)
	}
}

// load opens a model, and has the command read the channel that the model is to see.
func (c *command) load(path string) (graph.Model, error) {
	m, err := c.registry.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(path, recipes.ConfigFile)); err == nil {
			return nil, fmt.Errorf("%s: the run has not finished. %s", path, resumeHint(path))
		}
	}
	if err != nil {
		return nil, err
	}
	c.reader = c.agreeChannel(m)
	return m, nil
}

// agreeChannel returns the reader of a model's images. The channel is that of -channel, which the
// model then takes, or else the model's own.
func (c *command) agreeChannel(m graph.Model) data.Reader {
	reader := c.reader
	if c.given("channel") {
		_ = graph.SetChannel(m, reader) // a model that keeps none takes what is read
		return reader
	}
	own := m.Spec().Input.Reader()
	reader.Channel, reader.ChannelName = own.Channel, own.ChannelName
	return reader
}

// loadAnswering is load for a verb that needs the model to have classes.
func loadAnswering(load func() (graph.Model, error)) (graph.Model, error) {
	m, err := load()
	if err == nil && m.Spec().Answers() != nil {
		err = misuse{m.Spec().Answers()}
	}
	return m, err
}

// rangeFlag declares a flag for a number from low to high.
func (c *command) rangeFlag(name string, value, low, high float64, help string) *float64 {
	c.flags.Func(name, withDefault(help, value), func(s string) (err error) {
		value, err = within(s, low, high)
		return err
	})
	return &value
}

// countFlag declares a flag for a whole number from low to high.
func (c *command) countFlag(name string, value, low, high int, help string) *int {
	c.flags.Func(name, withDefault(help, float64(value)), func(s string) error {
		x, err := within(s, float64(low), float64(high))
		value = int(x)
		if x != float64(value) {
			return errors.New("give a whole number")
		}
		return err
	})
	return &value
}

func withDefault(help string, value float64) string {
	if value == 0 {
		return help
	}
	return fmt.Sprintf("%s (default %v)", help, value)
}

func within(s string, low, high float64) (float64, error) {
	x, err := strconv.ParseFloat(s, 64)
	if err != nil || !(low <= x && x <= high) {
		return 0, fmt.Errorf("give a number from %v to %v", low, high)
	}
	return x, nil
}

// listFlag declares a flag that may be given many times.
func (c *command) listFlag(name, help string) *[]string {
	var values []string
	c.flags.Func(name, help, func(s string) error {
		values = append(values, s)
		return nil
	})
	return &values
}
