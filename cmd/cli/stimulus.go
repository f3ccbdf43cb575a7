package cli

import (
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train/inspect"
)

const sweepHelp = "take the stimulus through a `SETTING`, or SETTING=from:to:step, for tuning curves"

// stimulusFlags choose the image that a model is shown.
type stimulusFlags struct {
	c          *command
	file, kind *string
	set        *[]string
}

func (c *command) stimulusFlags() stimulusFlags {
	var names []string
	for _, f := range settings.List(inspect.Stimulus("bar"))[1:] {
		names = append(names, f.Name+"="+f.Value)
	}
	c.readerFlags()
	defaults := " (default " + strings.Join(names, " ") + ")"
	return stimulusFlags{
		c:    c,
		file: c.flags.String("image", "", "image `file` to show the model, in place of a generated stimulus"),
		kind: c.flags.String("stimulus", "bar", "`KIND` of image to generate: bar, edge or grating"),
		set:  c.listFlag("set", "change the stimulus: `key=value`; may be repeated"+defaults),
	}
}

// generated reports whether the command line describes a stimulus.
func (f stimulusFlags) generated() bool { return f.c.given("stimulus") || f.c.given("set") }

func (f stimulusFlags) pattern() (data.Pattern, error) {
	p := inspect.Stimulus(*f.kind)
	for _, assignment := range *f.set {
		if err := settings.Set(assignment, &p); err != nil {
			return p, err
		}
	}
	return p, settings.Check(p)
}

// image returns what the model is to be shown.
func (f stimulusFlags) image(m graph.Model) (*data.Image, error) {
	if *f.file != "" {
		return f.c.agreeChannel(m).Read(*f.file)
	}
	p, err := f.pattern()
	if err != nil {
		return nil, misuse{err}
	}
	return p.Image()
}

func (f stimulusFlags) record(m graph.Model, img *data.Image) (probe.Stages, error) {
	stages, err := probe.Record(m, img)
	if *f.file != "" {
		err = data.Blame(*f.file, err)
	}
	return stages, err
}

// sweeps returns those that -sweep and the stimulus ask for.
func (f stimulusFlags) sweeps(specs []string) (sweeps []data.Sweep, err error) {
	pattern, err := f.pattern()
	if err != nil {
		return nil, err
	}
	patterns := []data.Pattern{pattern}
	if len(specs) == 0 {
		specs = []string{"angle"}
		if !f.c.given("stimulus") {
			pattern.Kind = "grating"
			patterns = append(patterns, pattern)
		}
	}
	for _, pattern := range patterns {
		for _, spec := range specs {
			sweep, err := pattern.Sweep(spec)
			if err != nil {
				return nil, err
			}
			sweeps = append(sweeps, sweep)
		}
	}
	return sweeps, nil
}
