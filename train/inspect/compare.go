package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/striate/striate/data/table"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train"
)

// sideBySide has a column for each run, and a row for each name that describe
// gives a value for any of them.
func sideBySide(heading string, runs []*Run, describe func(r *Run, put func(name string, value any))) *table.Table {
	t := table.New(heading)
	for column, r := range runs {
		t.Header = append(t.Header, r.Name)
		next := 0 // so that a row which only this run has stays with its neighbours
		describe(r, func(name string, value any) {
			row := slices.IndexFunc(t.Rows, func(cells []string) bool { return cells[0] == name })
			if row < 0 {
				row = next
				t.Rows = slices.Insert(t.Rows, row, slices.Repeat([]string{"-"}, 1+len(runs)))
				t.Rows[row][0] = name
			}
			t.Rows[row][1+column] = fmt.Sprint(value)
			next = row + 1
		})
	}
	return t
}

// Settings sets the runs' models, data and training side by side.
func Settings(runs ...*Run) *table.Table {
	return sideBySide("setting", runs, func(r *Run, put func(string, any)) {
		spec := r.Model.Spec()
		put("model", spec.Name)
		put("classes", strings.Join(spec.Classes, ","))
		var fields []settings.Field
		if spec.Settings != nil {
			fields = settings.List(spec.Settings)
		}
		if r.Job != nil {
			for _, f := range settings.List(r.Job) {
				if !slices.Contains([]string{"model", "settings", "reader", "train", "version"}, f.Name) {
					fields = append(fields, f)
				}
			}
			fields = append(fields, settings.List(r.Job.Config)...)
		}
		for _, f := range fields {
			unused := f.Value == "" || f.Value == "0" && (f.Name == "folds" || f.Name == "repeats")
			if !unused && (r.Job == nil || r.Job.Config.Applies(f.Name) == nil) {
				put(f.Name, f.Value)
			}
		}
	})
}

// Shapes sets the shapes of the runs' parameters side by side.
func Shapes(runs ...*Run) *table.Table {
	t := sideBySide("parameter", runs, func(r *Run, put func(string, any)) {
		for _, p := range r.Model.Params() {
			put(p.Path, []int(p.Value.Shape()))
		}
	})
	total := []string{"total"}
	for _, r := range runs {
		total = append(total, fmt.Sprint(graph.CountParams(r.Model.Params())))
	}
	t.Add(total...)
	return t
}

// Metrics sets the runs' last epochs and test scores side by side.
func Metrics(runs ...*Run) *table.Table {
	return sideBySide("metric", runs, func(r *Run, put func(string, any)) {
		putMeasures := func(prefix string, measures map[string]float64) {
			for _, name := range slices.Sorted(maps.Keys(measures)) {
				put(prefix+name, fmt.Sprintf("%.4g", measures[name]))
			}
		}
		if len(r.History) > 0 {
			last := r.History[len(r.History)-1]
			put("epochs", last.Epoch)
			put("steps", last.Step)
			put("seconds", fmt.Sprintf("%.1f", last.Seconds))
			if r.HasLoss() {
				put("loss", fmt.Sprintf("%.3g", last.Loss))
			}
			if r.HasLoss() && r.classifies() {
				put("training accuracy", percent(last.Accuracy))
			}
		}
		if m, ok := r.Model.(train.Measurer); ok {
			putMeasures("", m.Measures())
		}
		if r.Folds != nil {
			for _, name := range slices.Sorted(maps.Keys(r.Folds.Scores)) {
				put("cross-validated "+name, r.Folds.Score(name))
			}
		}
		if r.Test == nil {
			return
		}
		if r.Model.Spec().Columns() != nil {
			put("test rows", r.Test.Count)
		} else {
			put("test images", r.Test.Count)
		}
		if r.Test.HasAccuracy() {
			put("test accuracy", percent(r.Test.Accuracy))
		}
		if r.Test.AUC != nil {
			put("test AUC", fmt.Sprintf("%.4f", *r.Test.AUC))
		}
		putMeasures("test ", r.Test.Measures)
		if r.Test.AngleErrors != nil {
			put("mean error", degrees(r.Test.MeanError))
			put("median error", degrees(r.Test.MedianError))
		}
	})
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }
func degrees(angle float64) string { return fmt.Sprintf("%.2f°", angle) }
