// Package cli is the striate command, one file a verb. A program that calls [Main] with a
// registry of its own gives its models and optimizers every verb.
package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train/recipes"
)

// A verb declares its flags, and returns the function that does its work.
type verb struct {
	name, operands, summary string
	declare                 func(c *command) func(operands []string) error
}

func verbs() []verb {
	return []verb{
		{"train", "", "train a model into a run folder", trainVerb},
		{"sweep", "", "train at every combination of some settings, over seeds, and compare them", sweepVerb},
		{"predict", "FILE|DIR...", "give each image's orientation or class; - reads paths from stdin", predictVerb},
		{"eval", "", "score a model on labelled images", evalVerb},
		{"learn", "FILE|DIR...", "add a class to an hmax model, from a few pictures of it", learnVerb},
		{"features", "FILE|DIR...", "write an hmax model's C2 features of each image as .npy", featuresVerb},
		{"inspect", "[W...]", "show the settings, shapes, metrics and circuits of runs or models", inspectVerb},
		{"probe", "[STAGE...]", "give the activations or tuning curves of stages; no STAGE lists them", probeVerb},
		{"plot", "[W...]", "draw learning curves, dendrites, tuning curves and responses, as PNG and SVG", plotVerb},
		{"export", "", "write a model as weights, a drawing, ONNX or a bioimage.io package", exportVerb},
		{"map", "FILE|DIR...", "map each image's local orientation, with its statistics, or its saliency", mapVerb},
		{"compare", "MAPS...", "test and plot how conditions differ, from the folders that map wrote", compareVerb},
		{"generate", "STIMULUS", "write generated images and their list", generateVerb},
		{"reproduce", "[EXPERIMENT]", "set our figures beside the source's; with no name, list them", reproduceVerb},
		{"models", "[MODEL...]", "list every model, setting and default", modelsVerb},
		{"version", "", "give the version of striate, and of its model files", versionVerb},
	}
}

const convention = `Angles are degrees in [0, 180), counter-clockwise from horizontal as displayed, along
the structure: 0 is -, 45 is /, 90 is | and 135 is \. No orientation gives null.`

// A command is one run of a verb.
type command struct {
	registry *recipes.Registry

	flags  *flag.FlagSet
	stdin  io.Reader
	stdout *bufio.Writer // keeps its first error, which Main reports
	stderr io.Writer
	log    *logrus.Logger
	json   bool
	reader data.Reader // as the flags and the model say
	failed bool        // some item of a batch
}

// misuse is an error in the command line itself.
type misuse struct{ error }

func misusef(format string, args ...any) error { return misuse{fmt.Errorf(format, args...)} }

// Main runs the command with the models of a registry, and returns its exit code: 0 for
// success, 1 when anything failed, 2 for misuse.
func Main(registry *recipes.Registry, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := &command{registry: registry, stdin: stdin, stdout: bufio.NewWriter(stdout), stderr: stderr, log: logrus.New()}
	c.log.SetOutput(stderr)
	c.log.SetFormatter(&logrus.TextFormatter{DisableTimestamp: true})
	logrus.SetOutput(stderr) // where the library warns
	logrus.SetFormatter(c.log.Formatter)
	if len(args) == 0 {
		usage(stderr)
		return 2
	}
	err := cmp.Or(c.run(args), c.stdout.Flush())
	if err != nil {
		c.fail(err)
	}
	if errors.As(err, new(misuse)) {
		return 2
	} else if c.failed {
		return 1
	}
	return 0
}

// fail reports an error, in one line, and lets a batch go on.
func (c *command) fail(err error) {
	c.failed = true
	fmt.Fprintln(c.stderr, "striate:", printable(err.Error()))
}

func usage(w io.Writer) {
	fmt.Fprint(w, "Usage: striate VERB [flags]\n\n")
	for _, v := range verbs() {
		fmt.Fprintf(w, "  %-10s %s\n", v.name, v.summary)
	}
	fmt.Fprintf(w, "\n`striate VERB -h` lists a verb's flags.\n\n%s\n", convention)
}

func (c *command) run(args []string) error {
	if name := strings.TrimLeft(args[0], "-"); name == "help" || name == "h" {
		if len(args) == 1 {
			usage(c.stdout)
			return nil
		}
		args = []string{args[1], "-h"}
	} else if name == "version" {
		args = append([]string{name}, args[1:]...)
	}
	var names []string
	for _, v := range verbs() {
		if v.name == args[0] {
			return c.runVerb(v, args[1:])
		}
		names = append(names, v.name)
	}
	return misuse{settings.Unknown("verb", args[0], names)}
}

func (c *command) runVerb(v verb, args []string) error {
	c.flags = flag.NewFlagSet(v.name, flag.ContinueOnError)
	c.flags.SetOutput(io.Discard)
	c.flags.BoolVar(&c.json, "json", false, "print results as JSON Lines")
	work := v.declare(c)
	operands, err := c.parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		sentence := strings.ToUpper(v.summary[:1]) + v.summary[1:]
		fmt.Fprintf(c.stdout, "Usage: striate %s [flags] %s\n\n%s.\n\n", v.name, v.operands, sentence)
		c.flags.SetOutput(c.stdout)
		c.flags.PrintDefaults()
		fmt.Fprintf(c.stdout, "\n%s\n", convention)
		return nil
	case err != nil && strings.Contains(err.Error(), "not defined"):
		var names []string
		c.flags.VisitAll(func(f *flag.Flag) { names = append(names, "-"+f.Name) })
		return misusef("%w: %s takes %s", err, v.name, strings.Join(names, ", "))
	case err != nil:
		return misuse{err}
	case v.operands == "" && len(operands) > 0:
		return misusef("%s takes only flags, but was given %q: see striate %[1]s -h", v.name, operands[0])
	case v.operands != "" && v.operands[0] != '[' && len(operands) == 0:
		return misusef("%s needs %s", v.name, v.operands)
	}
	if runtime.GOOS == "windows" {
		operands = expandWildcards(operands)
	}
	c.preferFolders()
	return work(operands)
}

// parse lets flags follow operands, up to a "--".
func (c *command) parse(args []string) (operands []string, err error) {
	for {
		if err := c.flags.Parse(args); err != nil {
			return nil, err
		}
		rest := c.flags.Args()
		if taken := len(args) - len(rest); len(rest) == 0 || taken > 0 && args[taken-1] == "--" {
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
}

// given reports whether a flag was on the command line.
func (c *command) given(name string) (given bool) {
	c.flags.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	return given
}

// givenBesides reports whether any flag but these was on the command line.
func (c *command) givenBesides(names ...string) (given bool) {
	c.flags.Visit(func(f *flag.Flag) { given = given || !slices.Contains(names, f.Name) })
	return given
}

// print writes one result: record under -json, and otherwise text.
func (c *command) print(record any, text string) error {
	if !c.json {
		_, err := fmt.Fprintln(c.stdout, text)
		return err
	}
	e := json.NewEncoder(c.stdout)
	e.SetEscapeHTML(false)
	return e.Encode(record)
}
