package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/table"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/npy"
	"github.com/striate/striate/internal/output"
)

func probeVerb(c *command) func([]string) error {
	load, shown := c.weightsFlag(), c.stimulusFlags()
	swept := c.flags.String("sweep", "", sweepHelp)
	out := c.flags.String("o", "", "`file` to write: .npy for one stage, .npz for any number (all, if none is named)")

	return func(paths []string) error {
		switch format := strings.ToLower(filepath.Ext(*out)); {
		case *out != "" && format != ".npy" && format != ".npz":
			return misusef("-o %s: the name must end in .npy or .npz", *out)
		case format == ".npy" && len(paths) != 1:
			return misusef("a .npy file holds one stage: name one, or write a .npz")
		case *shown.file != "" && (*swept != "" || shown.generated()):
			return misusef("-image cannot go with -stimulus, -set or -sweep, which are for a generated image")
		}
		if err := output.Check(*out, *shown.file); err != nil {
			return err
		}
		pattern, err := shown.pattern()
		var sweep data.Sweep
		if err == nil && *swept != "" {
			sweep, err = pattern.Sweep(*swept)
		}
		if err != nil {
			return misuse{err}
		}
		m, err := load()
		if err != nil {
			return err
		}
		if m.Spec().Columns() != nil {
			return misusef("probe shows a model images, but %s reads a table: use inspect or plot", m.Spec().Name)
		}
		img, err := shown.image(m)
		if err != nil {
			return err
		}
		stages, err := shown.record(m, img)
		if err != nil {
			return err
		}
		if len(paths) == 0 && *out == "" && *swept == "" {
			return c.listStages(stages)
		} else if len(paths) == 0 && *out == "" {
			paths = []string{probe.Answer}
		}
		if stages, err = chooseStages(stages, paths); err != nil {
			return err
		}
		if *swept != "" {
			if stages, err = tuned(m, sweep, stages, *out); err != nil {
				return err
			}
		}
		if *out != "" {
			return c.writeStages(*out, stages)
		}
		return c.printStages(stages)
	}
}

// chooseStages returns the stages that have these paths, each once, or all if there are no paths.
func chooseStages(all probe.Stages, paths []string) (chosen probe.Stages, err error) {
	if len(paths) == 0 {
		return all, nil
	}
	for i, path := range paths {
		s, err := all.Find(path)
		if err != nil {
			return nil, misuse{err}
		} else if slices.Index(paths, path) == i {
			chosen = append(chosen, s)
		}
	}
	return chosen, nil
}

// tuned returns the stages' tuning curves and, for an .npz, the values of the sweep.
func tuned(m graph.Model, sweep data.Sweep, stages probe.Stages, out string) (curves probe.Stages, err error) {
	var paths []string
	for _, s := range stages {
		paths = append(paths, s.Path)
	}
	tunings, err := probe.Tune(m, sweep, paths...)
	for _, t := range tunings {
		curves = append(curves, t.Stage)
	}
	if strings.EqualFold(filepath.Ext(out), ".npz") {
		var values []float32
		for _, v := range sweep.Values {
			values = append(values, float32(v))
		}
		curves = append(curves, probe.Array(sweep.Setting, values, probe.Numbered(sweep.Setting, len(values))))
	}
	return curves, err
}

func describeStage(s probe.Stage) map[string]any {
	labels := [][]string{}
	for _, a := range s.Axes {
		labels = append(labels, a.Labels)
	}
	return map[string]any{"stage": s.Path, "shape": s.Shape(), "axes": s.AxisNames(), "labels": labels}
}

func (c *command) listStages(stages probe.Stages) error {
	t := table.New("stage", "shape", "axes")
	for _, s := range stages {
		if !c.json {
			t.Add(s.Path, fmt.Sprint(s.Shape()), strings.TrimSpace(strings.Join(s.AxisNames(), " ")))
		} else if err := c.print(describeStage(s), ""); err != nil {
			return err
		}
	}
	if c.json {
		return nil
	}
	return c.print(nil, t.String())
}

func (c *command) writeStages(path string, stages probe.Stages) error {
	var arrays []npy.Array
	total := 0
	for _, s := range stages {
		total += s.Len()
		if total > probe.MaxValues {
			return fmt.Errorf("with %s, of shape %v, the stages are past the limit of %d values: "+
				"name fewer, or use a smaller image", s.Path, s.Shape(), probe.MaxValues)
		}
	}
	for _, s := range stages {
		values, err := s.Floats()
		if err != nil {
			return err
		}
		arrays = append(arrays, npy.Array{Name: s.Path, Shape: s.Shape(), Data: values})
	}
	err := atomicfile.Write(path, func(w io.Writer) error {
		if strings.EqualFold(filepath.Ext(path), ".npy") {
			return npy.Write(w, arrays[0].Shape, arrays[0].Data)
		}
		return npy.WriteZip(w, arrays)
	})
	if err != nil {
		return err
	}
	for _, s := range stages {
		record := describeStage(s)
		record["file"] = path
		if err := c.print(record, fmt.Sprintf("wrote %s %v to %s", s.Path, s.Shape(), printable(path))); err != nil {
			return err
		}
	}
	return nil
}

// printStages gives each stage's values, a line for each run of its last axis, between tabs.
func (c *command) printStages(stages probe.Stages) error {
	for _, s := range stages {
		values, err := s.Floats()
		if err != nil {
			return err
		}
		if c.json {
			record := describeStage(s)
			record["values"] = values
			if err := c.print(record, ""); err != nil {
				return err
			}
			continue
		}
		axes := s.Axes
		if s.Width > 0 {
			axes = slices.Concat(axes, []probe.Axis{probe.Numbered("y", s.Height), probe.Numbered("x", s.Width)})
		} else if len(axes) == 0 {
			axes = []probe.Axis{probe.Numbered("", 1)}
		}
		rows, columns := probe.Stage{Axes: axes[:len(axes)-1]}, axes[len(axes)-1].Labels
		fmt.Fprint(c.stdout, s.Path)
		for _, label := range columns {
			fmt.Fprint(c.stdout, "\t", printable(label))
		}
		for i, v := range values {
			if i%len(columns) == 0 {
				fmt.Fprint(c.stdout, "\n", printable(rows.Label(i/len(columns))))
			}
			_, _ = c.stdout.WriteString("\t" + strconv.FormatFloat(float64(v), 'g', 5, 32))
		}
		fmt.Fprintln(c.stdout)
	}
	return nil
}
