package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/inspect"
	"github.com/striate/striate/train/recipes"
)

// A plotter draws the figures that the command line asks for.
type plotter struct {
	*command
	shown    stimulusFlags
	testData testDataFlags
	stages   *[]string
	formats  []string
	img      *data.Image
	sweeps   []data.Sweep
}

// A drawing is one of a run's figures. draw returns nil if it does not apply to the run.
type drawing struct {
	name string
	draw func(*inspect.Run) (*plot.Figure, error)
}

func (p *plotter) drawings() []drawing {
	return append([]drawing{
		{"learning", learning}, {"confusion", p.confusion}, drawingOf("dendrite", dendrite),
		{"tuning", p.tuning}, {"responses", p.responses},
	}, p.modelDrawings()...)
}

func plotVerb(c *command) func([]string) error {
	p := &plotter{command: c, shown: c.stimulusFlags()}
	p.testData = c.testDataFlags("draw the confusion matrix of", p.shown.reader)
	p.stages = c.listFlag("stage", "draw all of the stage with this `PATH`, and its tuning curves; may be repeated")
	var names []string
	for _, d := range p.drawings() {
		names = append(names, d.name)
	}
	names = append(names, "comparison")
	sweeps := c.listFlag("sweep", sweepHelp+"; may be repeated (default: the angle of a bar and of a grating)")
	only := c.flags.String("only", strings.Join(names, ","), "`NAMES` of the figures to draw")
	formats := c.flags.String("format", "png,svg", "`FORMATS` to write")
	out := c.flags.String("o", "", "`folder` to write to (default: figures, in the run folder if there is one)")

	return func(operands []string) error {
		chosen, errOnly := chooseFrom("figure", *only, names)
		var errFormat error
		p.formats, errFormat = chooseFrom("format", *formats, []string{"png", "svg"})
		err := cmp.Or(errOnly, errFormat, p.readSweeps(*sweeps), checkCount(c, cmp.Or(p.testData.name(), "bars")))
		if err != nil {
			return misuse{err}
		}
		if p.img, err = p.shown.image(); err != nil {
			return err
		}
		runs := c.openRuns(operands)
		dirs := figureFolders(runs, *out)
		for i, r := range runs {
			if err := p.drawRun(r, dirs[i], chosen); err != nil {
				return err
			}
		}
		if len(runs) > 1 && (slices.Contains(chosen, "learning") || slices.Contains(chosen, "comparison")) && slices.ContainsFunc(runs, (*inspect.Run).HasLoss) {
			return p.save(cmp.Or(*out, dirs[0]), "comparison", inspect.Learning(runs...))
		}
		return nil
	}
}

func chooseFrom(kind, list string, known []string) ([]string, error) {
	chosen := strings.Split(list, ",")
	for _, name := range chosen {
		if !slices.Contains(known, name) {
			return nil, settings.Unknown(kind, name, known)
		}
	}
	return chosen, nil
}

func (p *plotter) readSweeps(specs []string) error {
	pattern, err := p.shown.pattern()
	if err != nil {
		return err
	}
	patterns := []data.Pattern{pattern}
	if len(specs) == 0 {
		if specs = []string{"angle"}; !p.given("stimulus") {
			pattern.Kind = "grating"
			patterns = append(patterns, pattern)
		}
	}
	for _, pattern := range patterns {
		for _, spec := range specs {
			sweep, err := pattern.Sweep(spec)
			if err != nil {
				return err
			}
			p.sweeps = append(p.sweeps, sweep)
		}
	}
	return nil
}

// figureFolders gives each run its own folder. Runs that would share one get numbered folders in it.
func figureFolders(runs []*inspect.Run, out string) (dirs []string) {
	for i, r := range runs {
		dir := cmp.Or(out, filepath.Join(r.Dir, recipes.FiguresFolder))
		if len(runs) > 1 && (out != "" || r.Dir == "") {
			dir = filepath.Join(dir, fmt.Sprint(i+1, "-", strings.TrimSuffix(filepath.Base(r.Name), ".safetensors")))
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// drawRun goes on past a figure that cannot be drawn, but not past one that cannot be saved.
func (p *plotter) drawRun(r *inspect.Run, dir string, chosen []string) error {
	stages, err := p.shown.record(r.Model, p.img)
	if err == nil {
		stages, err = chooseStages(stages, *p.stages)
	}
	if err != nil {
		return err
	}
	for _, d := range p.drawings() {
		if !slices.Contains(chosen, d.name) {
			continue
		}
		switch f, err := d.draw(r); {
		case err != nil:
			p.fail(fmt.Errorf("%s: %s: %w", r.Name, d.name, err))
		case f != nil:
			if err := p.save(dir, d.name, f); err != nil {
				return err
			}
		case p.given("only"):
			p.fail(fmt.Errorf("%s: there is nothing to draw for %s", r.Name, d.name))
		}
	}
	for i := 0; err == nil && p.given("stage") && i < len(stages); i++ {
		err = p.save(dir, "stage-"+strings.ReplaceAll(stages[i].Path, "/", "-"), inspect.Stage(stages[i]))
	}
	return err
}

func (p *plotter) save(dir, name string, f *plot.Figure) error {
	err := os.MkdirAll(dir, 0o777)
	for i, formats := 0, f.Formats(p.formats...); err == nil && i < len(formats); i++ {
		path := filepath.Join(dir, name+"."+formats[i])
		if err = f.Save(path); err == nil {
			err = p.print(map[string]string{"figure": name, "file": path}, printable(path))
		}
	}
	return err
}

func learning(r *inspect.Run) (*plot.Figure, error) {
	if !r.HasLoss() {
		return nil, nil
	}
	return inspect.Learning(r), nil
}

func (p *plotter) confusion(r *inspect.Run) (*plot.Figure, error) {
	if r.Test != nil && !p.testData.given() {
		return inspect.Confusion(r.Model.Spec().Classes, *r.Test)
	}
	d, _, err := p.testData.open(r)
	if err != nil || d == nil {
		return nil, err
	}
	metrics, err := train.Evaluate(r.Model, d)
	if err != nil {
		return nil, err
	}
	return inspect.Confusion(r.Model.Spec().Classes, metrics)
}

func (p *plotter) tuning(r *inspect.Run) (*plot.Figure, error) {
	paths := *p.stages
	if len(paths) == 0 && len(r.Model.Spec().Classes) == 0 {
		return nil, nil
	} else if len(paths) == 0 {
		paths = []string{probe.Answer}
		if _, ok := r.Model.(inspect.Dendritic); ok {
			paths = []string{"dendrite/soma", probe.Answer}
		}
	}
	var all []probe.Tuning
	for _, sweep := range p.sweeps {
		tunings, err := probe.Tune(r.Model, sweep, paths...)
		if err != nil {
			return nil, err
		}
		all = append(all, tunings...)
	}
	return inspect.Tuning(all...), nil
}

func (p *plotter) responses(r *inspect.Run) (*plot.Figure, error) {
	return inspect.Responses(r.Model, p.img)
}
