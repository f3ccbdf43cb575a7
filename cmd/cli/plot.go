package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/output"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train/inspect"
	"github.com/striate/striate/train/recipes"
)

// A plotter draws the figures that the command line asks for.
type plotter struct {
	*command
	stimulus stimulusFlags
	options  inspect.Options
	only     []string // nil for every figure
	formats  []string
	group    func(...*inspect.Run) inspect.Groups
}

func plotVerb(c *command) func([]string) error {
	p := &plotter{command: c, stimulus: c.stimulusFlags(), group: c.groupFlag()}
	testData := c.testDataFlags("draw the confusion matrix of")
	stages := c.listFlag("stage", "draw all of the stage with this `PATH`, and its tuning curves; may be repeated")
	sweeps := c.listFlag("sweep", sweepHelp+"; may be repeated (default: the angle of a bar and of a grating)")
	only := c.flags.String("only", "", "`NAMES` of the figures to draw, such as learning,tuning (default: all)")
	formats := c.flags.String("format", "png,svg", "`FORMATS` to write")
	out := c.flags.String("o", "", "`folder` to write to (default: figures, in the run folder if there is one)")

	return func(operands []string) (err error) {
		if p.options, err = testData(); err != nil {
			return err
		}
		if p.formats, err = chooseFrom("format", *formats, []string{"png", "svg"}); err != nil {
			return misuse{err}
		}
		if p.options.Sweeps, err = p.stimulus.sweeps(*sweeps); err != nil {
			return misuse{err}
		}
		p.options.Stages = *stages
		runs := c.openRuns(operands)
		if c.given("only") && len(runs) > 0 {
			if p.only, err = chooseFrom("figure", *only, figureNames(runs)); err != nil {
				return misuse{err}
			}
		}
		if len(operands) == 1 && len(runs) > 1 && !c.given("only") { // a sweep, which has too many runs to draw each
			p.only, *out = []string{"comparison"}, cmp.Or(*out, filepath.Join(operands[0], recipes.FiguresFolder))
		}
		return p.drawRuns(runs, *out)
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

// figureNames lists the figures that any of the runs has.
func figureNames(runs []*inspect.Run) (names []string) {
	for _, r := range runs {
		views, _ := r.Views(inspect.Options{})
		for _, v := range views {
			if v.Figure != nil && !slices.Contains(names, v.Name) {
				names = append(names, v.Name)
			}
		}
	}
	return append(names, "comparison")
}

func (p *plotter) wants(figure string) bool { return p.only == nil || slices.Contains(p.only, figure) }

func (p *plotter) drawRuns(runs []*inspect.Run, out string) error {
	dirs := figureFolders(runs, out)
	for i, r := range runs {
		if err := p.drawRun(r, dirs[i]); err != nil {
			return err
		}
	}
	hasCurves := len(runs) > 1 && slices.ContainsFunc(runs, (*inspect.Run).HasLoss)
	if hasCurves && (p.wants("learning") || p.wants("comparison")) {
		return p.save(cmp.Or(out, dirs[0]), "comparison", p.group(runs...).Learning())
	}
	return nil
}

// figureFolders gives each run its own folder. Runs that would share one get numbered folders in it.
func figureFolders(runs []*inspect.Run, out string) (dirs []string) {
	for i, r := range runs {
		dir := cmp.Or(out, filepath.Join(r.Dir, recipes.FiguresFolder))
		if len(runs) > 1 && (out != "" || r.Dir == "") {
			name := strings.TrimSuffix(filepath.Base(r.Name), ".safetensors")
			name = strings.ReplaceAll(name, ":", "-") // of builtin:NAME, which Windows would refuse
			dir = filepath.Join(dir, fmt.Sprint(i+1, "-", name))
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// drawRun goes on past a figure that cannot be drawn, but not past one that cannot be saved.
func (p *plotter) drawRun(r *inspect.Run, dir string) (err error) {
	if p.given("image") || p.stimulus.generated() {
		if p.options.Image, err = p.stimulus.image(r.Model); err != nil {
			return err
		}
	}
	views, context := r.Views(p.options)
	var stages probe.Stages
	if p.given("stage") || context.Chosen { // an image that the model refuses is reported once
		all, err := p.stimulus.record(r.Model, context.Image)
		if err != nil {
			return err
		}
		if stages, err = chooseStages(all, p.options.Stages); err != nil {
			return err
		}
	}
	drawn := map[string]bool{"comparison": true}
	for _, v := range views {
		if v.Figure == nil || !p.wants(v.Name) {
			continue
		}
		f, err := v.Figure(context)
		drawn[v.Name] = f != nil || err != nil
		if err != nil {
			p.fail(fmt.Errorf("%s: %s: %w", r.Name, v.Name, err))
		} else if err := p.save(dir, v.Name, f); err != nil {
			return err
		}
	}
	for _, name := range p.only {
		if !drawn[name] {
			p.fail(fmt.Errorf("%s: there is nothing to draw for %s", r.Name, name))
		}
	}
	if !p.given("stage") {
		return nil
	}
	for _, s := range stages {
		if err := p.save(dir, "stage-"+s.Path, inspect.Stage(s)); err != nil {
			return err
		}
	}
	return nil
}

// save writes a figure, unless it is nil, in each format. It replaces nothing but an earlier figure.
func (p *plotter) save(dir, name string, f *plot.Figure) error {
	if f == nil {
		return nil
	}
	name = strings.ReplaceAll(name, "/", "-")
	var paths []string
	for _, format := range f.Formats(p.formats...) {
		path := filepath.Join(dir, name+"."+format)
		if err := output.Check(path, *p.stimulus.file); err != nil {
			return err
		}
		paths = append(paths, path)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, path := range paths {
		if err := f.Save(path); err != nil {
			return err
		}
		if err := p.print(map[string]string{"figure": name, "file": path}, printable(path)); err != nil {
			return err
		}
	}
	return nil
}
