package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/data/table"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

// A score is a number with its format and unit. A group's scores are shown by their mean and deviation.
type score struct {
	value        float64
	format, unit string
}

func (s score) String() string { return fmt.Sprintf(s.format, s.value) + s.unit }

func percent(share float64) score { return score{100 * share, "%.2f", "%"} }
func degrees(angle float64) score { return score{angle, "%.2f", "°"} }

// summarise writes the values that a group's runs have for one name.
func summarise(values []any) string {
	var texts []string
	var numbers []float64
	for _, v := range values {
		if s, ok := v.(score); ok {
			numbers = append(numbers, s.value)
		}
		if text := fmt.Sprint(v); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	if len(numbers) < 2 {
		return strings.Join(texts, ", ")
	}
	s := values[0].(score)
	mean, deviation := stat.MeanStdDev(numbers, nil)
	return fmt.Sprintf(s.format+"%s ± "+s.format, mean, s.unit, deviation)
}

// sideBySide has a column for each group, and a row for each name that describe gives a value for any run.
func (groups Groups) sideBySide(heading string, describe func(r *Run, put func(name string, value any))) *table.Table {
	t := table.New(heading)
	for column, g := range groups {
		t.Header = append(t.Header, g.Name)
		values := map[string][]any{}
		for _, r := range g.Runs {
			next := 0 // so that a row which only this run has stays with its neighbours
			describe(r, func(name string, value any) {
				row := slices.IndexFunc(t.Rows, func(cells []string) bool { return cells[0] == name })
				if row < 0 {
					row = next
					t.Rows = slices.Insert(t.Rows, row, slices.Repeat([]string{"-"}, 1+len(groups)))
					t.Rows[row][0] = name
				}
				values[name] = append(values[name], value)
				next = row + 1
			})
		}
		for _, row := range t.Rows {
			if own := values[row[0]]; own != nil {
				row[1+column] = summarise(own)
			}
		}
	}
	return t
}

// Settings sets the runs' models, data and training side by side.
func Settings(runs ...*Run) *table.Table { return Each(runs...).Settings() }

// Shapes sets the shapes of the runs' parameters side by side.
func Shapes(runs ...*Run) *table.Table { return Each(runs...).Shapes() }

// Metrics sets the runs' last epochs and test scores side by side.
func Metrics(runs ...*Run) *table.Table { return Each(runs...).Metrics() }

// Settings is [Settings] with a column for each group.
func (groups Groups) Settings() *table.Table {
	return groups.sideBySide("setting", func(r *Run, put func(string, any)) {
		spec := r.Model.Spec()
		put("model", spec.Name)
		put("classes", strings.Join(spec.Classes, ","))
		var fields []settings.Field
		if spec.Settings != nil {
			fields = settings.List(spec.Settings)
		}
		if r.Job != nil {
			fields = append(fields, jobSettings(r.Job)...)
		}
		for _, f := range fields {
			if f.Value != "" {
				put(f.Name, f.Value)
			}
		}
	})
}

// jobSettings lists those of a job's data and training that are in use.
func jobSettings(j *recipes.Job) []settings.Field {
	fields := slices.DeleteFunc(slices.Concat(settings.List(j), settings.List(j.Config)), func(f settings.Field) bool {
		nested := slices.Contains([]string{"model", "settings", "reader", "train"}, f.Name)
		optional := slices.Contains([]string{"folds", "repeats", "validation", "data_seed"}, f.Name)
		return nested || optional && f.Value == "0" || j.Config.Applies(f.Name) != nil
	})
	for _, k := range j.Constants() {
		fields = append(fields, settings.Field{Name: k.Name, Value: fmt.Sprint(k.Get())})
	}
	return fields
}

// Shapes is [Shapes] with a column for each group.
func (groups Groups) Shapes() *table.Table {
	t := groups.sideBySide("parameter", func(r *Run, put func(string, any)) {
		for _, p := range r.Model.Params() {
			put(p.Path, []int(p.Value.Shape()))
		}
	})
	totals := groups.sideBySide("", func(r *Run, put func(string, any)) {
		put("total", graph.CountParams(r.Model.Params()))
	})
	t.Rows = append(t.Rows, totals.Rows...)
	return t
}

// Metrics is [Metrics] with a column for each group, which has the mean ± the standard deviation of its runs.
func (groups Groups) Metrics() *table.Table {
	return groups.sideBySide("metric", func(r *Run, put func(string, any)) {
		putMeasures := func(prefix string, measures map[string]float64) {
			for _, name := range slices.Sorted(maps.Keys(measures)) {
				put(prefix+name, score{value: measures[name], format: "%.4g"})
			}
		}
		if len(r.History) > 0 {
			last := r.History[len(r.History)-1]
			put("epochs", last.Epoch)
			put("steps", last.Step)
			put("seconds", score{value: last.Seconds, format: "%.1f"})
			if r.HasLoss() {
				put("loss", score{value: last.Loss, format: "%.3g"})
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
			put("test AUC", score{value: *r.Test.AUC, format: "%.4f"})
		}
		putMeasures("test ", r.Test.Measures)
		if r.Test.AngleErrors != nil {
			put("mean error", degrees(r.Test.MeanError))
			put("median error", degrees(r.Test.MedianError))
		}
	})
}
