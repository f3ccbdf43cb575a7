// Package experiment runs sweeps, and the experiments that set our figures beside a source's. An experiment
// is made of cells, each measured once and kept on disk, so that one that is stopped goes on where it was.
package experiment

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/internal/settings"
)

// An Experiment is named family/name. Those of one family share their cells.
type Experiment struct {
	Name    string
	Summary string
	Seeds   int      // by default
	Data    string   // what [Options].Data is for; empty if it has no use
	Models  []string // that [Options].Models can choose among
	Run     func(*Lab) (*Report, error)
	Recipes Recipes // for its Lab, if it trains models by name
}

// Options say how to run an experiment. Their zero value is its defaults.
type Options struct {
	Dir    string   // for the cells and the report; empty to keep nothing
	Quick  bool     // a small version, which ends within two minutes
	Seeds  int      // 0 for the experiment's own number
	Data   string   // a folder or list of real images
	Models []string // measure only these; the other cells are shown if already measured
	// Progress, if not nil, is told of each cell as it is begun. Under [Lab.MeasureAll], calls may overlap.
	Progress func(Cell)
}

// A Cell is one measurement. All but its Values name it, so Condition must spell
// out every setting that the experiment varies, its data included: see [Lab.DataName].
type Cell struct {
	Model     string `json:"model"`
	Condition string `json:"condition"`
	Seed      int    `json:"seed"`
	Values    Values `json:"values"`
}

// Values are a cell's results by name. They must be finite.
type Values map[string]float64

// A Lab is an experiment in progress.
type Lab struct {
	Options
	// Context ends when the run is interrupted. Long cells should watch it.
	Context context.Context
	Recipes Recipes
	cells   []Cell
}

// Check reports an option that cannot apply.
func (e Experiment) Check(o Options) error {
	if o.Data != "" && e.Data == "" {
		return fmt.Errorf("%s takes no data: it generates its own", e.Name)
	}
	for _, m := range o.Models {
		if !slices.Contains(e.Models, m) {
			return settings.Unknown("model", m, e.Models)
		}
	}
	return nil
}

// Reproduce runs the experiment and, if there is a folder, saves its report there.
func (e Experiment) Reproduce(ctx context.Context, o Options) (*Report, error) {
	if err := e.Check(o); err != nil {
		return nil, err
	}
	if o.Seeds == 0 {
		o.Seeds = e.Seeds
		if o.Quick {
			o.Seeds = min(e.Seeds, 2)
		}
	}
	prefix := ""
	if o.Dir != "" {
		o.Dir = filepath.Join(o.Dir, path.Dir(e.Name))
		if o.Quick {
			o.Dir += "-quick"
		}
		prefix = filepath.Join(o.Dir, path.Base(e.Name))
		if err := checkReportFiles(prefix, e.Name); err != nil {
			return nil, err
		}
		if err := os.MkdirAll(filepath.Join(o.Dir, "cells"), 0o777); err != nil {
			return nil, err
		}
	}
	lab := &Lab{Options: o, Context: ctx, Recipes: e.Recipes}
	report, err := e.Run(lab)
	if err != nil {
		return nil, err
	}
	report.Title = e.Name + ": " + e.Summary
	report.Cells = lab.cells
	if prefix == "" {
		return report, nil
	}
	return report, report.save(prefix)
}

// Path is where a cell may keep a file of its own, such as its model, with this
// extension. It is empty if nothing is kept.
func (l *Lab) Path(model, condition string, seed int, extension string) string {
	if l.Dir == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(condition))
	return filepath.Join(l.Dir, "cells", fmt.Sprintf("%s-%x-%d%s", model, sum[:6], seed, extension))
}

// Measure returns a cell's values, from disk or else from measure. They are nil
// if the model was left out and the cell has not been measured before.
func (l *Lab) Measure(model, condition string, seed int, measure func() (Values, error)) (Values, error) {
	same := func(c Cell) bool { return c.Model == model && c.Condition == condition && c.Seed == seed }
	if i := slices.IndexFunc(l.cells, same); i >= 0 {
		return l.cells[i].Values, nil
	}
	cells := []Cell{{Model: model, Condition: condition, Seed: seed}}
	errs := l.MeasureAll(cells, func(int) (Values, error) { return measure() })
	return cells[0].Values, errs[0]
}

// MeasureAll fills in the values of distinct cells, as [Lab.Measure] does, and returns each one's error.
// It begins them in order, on all cores, and goes on past one that fails.
func (l *Lab) MeasureAll(cells []Cell, measure func(i int) (Values, error)) []error {
	errs := make([]error, len(cells))
	parallel.For(len(cells), func(i int) {
		c := &cells[i]
		if err := l.fill(c, func() (Values, error) { return measure(i) }); err != nil {
			c.Values, errs[i] = nil, fmt.Errorf("%s, %s, seed %d: %w", c.Model, c.Condition, c.Seed, err)
		}
	})
	for _, c := range cells {
		if c.Values != nil {
			l.cells = append(l.cells, c)
		}
	}
	return errs
}

// fill reads a cell's values, or else measures and keeps them.
func (l *Lab) fill(cell *Cell, measure func() (Values, error)) error {
	file := l.Path(cell.Model, cell.Condition, cell.Seed, ".json")
	text, err := os.ReadFile(file)
	switch {
	case err == nil:
		return json.Unmarshal(text, cell)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case len(l.Models) > 0 && !slices.Contains(l.Models, cell.Model):
		return nil
	case l.Context.Err() != nil:
		return l.Context.Err()
	}
	if l.Progress != nil {
		l.Progress(*cell)
	}
	if cell.Values, err = measure(); err != nil || file == "" {
		return err
	}
	if text, err = json.Marshal(cell); err != nil {
		return err
	}
	return atomicfile.WriteBytes(file, text)
}

// Repeat measures a cell for seeds 1 to n.
func (l *Lab) Repeat(model, condition string, n int, measure func(seed int) (Values, error)) (Sample, error) {
	var sample Sample
	for seed := 1; seed <= n; seed++ {
		v, err := l.Measure(model, condition, seed, func() (Values, error) { return measure(seed) })
		if err != nil {
			return nil, err
		} else if v != nil {
			sample = append(sample, v)
		}
	}
	return sample, nil
}
