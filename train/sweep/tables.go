package sweep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/data/table"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/cell"
)

// level is the usual one of significance.
const level = 0.05

// shown lists the values that the first table has room for. The CSV has all.
func (r *Report) shown() (names []string) {
	wanted := []string{onValidation + r.By.Measure, r.By.Measure, accuracy, r.reported(loss), onTraining + loss}
	if !r.measured(accuracy) { // then the model's own measures are what there is to see
		for _, name := range r.names {
			if name != seconds && !strings.HasPrefix(name, onValidation) {
				wanted = append(wanted, name)
			}
		}
	}
	for _, name := range append(wanted, seconds) {
		if slices.Contains(r.names, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// heading is a value's name for a reader.
func (r *Report) heading(name string) string {
	heading := strings.ReplaceAll(strings.Replace(name, onTraining, "training_", 1), "_", " ")
	if slices.Contains([]string{accuracy, loss, meanError}, name) || slices.Contains(r.names, onValidation+name) {
		heading = "test " + heading
	}
	switch {
	case strings.HasSuffix(name, accuracy):
		heading += " (%)"
	case strings.HasSuffix(name, meanError):
		heading += " (°)"
	}
	return heading
}

// notation gives the factor by which a value is shown, and its format.
func notation(name string) (factor float64, format string) {
	switch {
	case strings.HasSuffix(name, accuracy):
		return 100, "%.2f"
	case strings.HasSuffix(name, meanError), name == seconds:
		return 1, "%.2f"
	}
	return 1, "%.3g"
}

// spread writes a row's mean and, for several seeds, its standard deviation.
func (row *Row) spread(name string) string {
	factor, format := notation(name)
	switch values := row.Sample.Of(name); len(values) {
	case 0:
		return "-"
	case 1:
		return fmt.Sprintf(format, factor*values[0])
	default:
		mean, deviation := stat.MeanStdDev(values, nil)
		return fmt.Sprintf(format+" ± "+strings.Replace(format, ".3g", ".2g", 1), factor*mean, factor*deviation)
	}
}

func (row *Row) describeSeeds() string {
	text := strconv.Itoa(len(row.Sample))
	if row.Diverged > 0 {
		text += fmt.Sprintf(" (%d diverged)", row.Diverged)
	}
	if row.Failed > 0 {
		text += fmt.Sprintf(" (%d failed)", row.Failed)
	}
	return text
}

func (r *Report) tabulateRows() {
	caption := "Mean ± standard deviation over the seeds."
	if r.Rows[0].seeds[0].Job.DataSeed != 0 {
		caption = "Mean ± standard deviation over the seeds, all on one split of the data (-resplit varies it)."
	}
	if len(r.Rows[0].seeds) == 1 {
		caption = "One seed, so a small difference may be chance."
	}
	caption += "\n"
	switch {
	case r.By.Measure == "":
		caption += "Nothing is ranked: name a measure with -highest or -lowest."
	case !r.canRank():
		caption += "Nothing is ranked, as there is no validation data."
	case r.rankedOn() == onValidation && !r.inAll(onValidation+loss):
		caption += "The rank is by the first score, from cross-validation."
	case r.rankedOn() == onValidation:
		caption += "The rank is by the first score, on validation data; ties go to the lower validation loss."
	default:
		caption += "The rank is by the first measure."
	}
	names := r.shown()
	t := r.Add(caption, append(slices.Clone(r.Keys), "seeds")...)
	for _, name := range names {
		t.Header = append(t.Header, r.heading(name))
	}
	if r.Best != nil {
		t.Header = append(t.Header, "rank")
	}
	for i := range r.Rows {
		row := &r.Rows[i]
		cells := append(slices.Clone(row.Values), row.describeSeeds())
		for _, name := range names {
			cells = append(cells, row.spread(name))
		}
		switch {
		case row == r.Best:
			cells = append(cells, "1 (best)")
		case row.Rank > 0:
			cells = append(cells, strconv.Itoa(row.Rank))
		case r.Best != nil:
			cells = append(cells, "-")
		}
		t.Add(cells...)
	}
}

func (r *Report) tabulateTests(seeds int) {
	rows := r.complete()
	caption := "Tests of the " + strings.TrimSuffix(r.heading(r.reported(r.By.Measure)), " (%)") + ", paired by seed."
	if r.Friedman != nil {
		caption += fmt.Sprintf(" Friedman's χ² is %.2f on %d degrees of freedom, p = %.3g.",
			r.Friedman.Statistic, len(rows)-1, r.Friedman.P)
	}
	control := "the first"
	if r.Best != nil {
		control = "the best"
	}
	caption += "\nWilcoxon's signed-rank test is of each against " + control + ", with Holm's correction."
	// The least p of n pairs is 2 / 2ⁿ, and Holm multiplies it by the number of tests.
	if needed := int(math.Log2(2*float64(len(rows)-1)/level)) + 1; seeds < needed {
		caption += fmt.Sprintf(" It needs %d seeds to reach p < %v.", needed, level)
	}
	t := r.Add(caption, append(slices.Clone(r.Keys), "mean rank", "W", "p", "Holm's p")...)
	for _, row := range rows {
		cells := []string{fmt.Sprintf("%.2f", row.MeanRank), "-", "-", "-"}
		if w := row.Wilcoxon; w != nil {
			cells = append(cells[:1], fmt.Sprint(w.Statistic), fmt.Sprintf("%.3g", w.P), fmt.Sprintf("%.3g", w.Holm))
		}
		t.Add(slices.Concat(row.Values, cells)...)
	}
}

// A field is one of a row's results, for a program. NaN is one that the row has not.
type field struct {
	name  string
	value float64
}

// fields lists the same results for every row.
func (r *Report) fields(row *Row) (fields []field) {
	put := func(name string, value float64, has bool) {
		if !has {
			value = math.NaN()
		}
		fields = append(fields, field{name: r.unlikeKeys(name), value: value})
	}
	put("seeds", float64(len(row.Sample)), true)
	put(diverged, float64(row.Diverged), true)
	put("failed", float64(row.Failed), true)
	put("rank", float64(row.Rank), row.Rank > 0)
	names := r.names
	if !slices.Contains(names, accuracy) {
		names = append([]string{accuracy}, names...)
	}
	for _, name := range names {
		values := row.Sample.Of(r.reported(name))
		put(name, stat.Mean(values, nil), len(values) > 0)
		put(name+"_sd", stat.StdDev(values, nil), len(values) > 1)
	}
	wilcoxon, friedman := cmp.Or(row.Wilcoxon, new(Test)), cmp.Or(r.Friedman, new(Test))
	put("mean_rank", row.MeanRank, row.MeanRank > 0)
	put("wilcoxon_w", wilcoxon.Statistic, row.Wilcoxon != nil)
	put("wilcoxon_p", wilcoxon.P, row.Wilcoxon != nil)
	put("holm_p", wilcoxon.Holm, row.Wilcoxon != nil)
	put("friedman_chi2", friedman.Statistic, r.Friedman != nil)
	put("friedman_p", friedman.P, r.Friedman != nil)
	return fields
}

// unlikeKeys keeps a result's name from that of a varied key, as the loss from the setting that chooses it.
func (r *Report) unlikeKeys(name string) string {
	if slices.Contains(r.Keys, name) {
		return "measured_" + name
	}
	return name
}

// Records returns each row as `striate sweep -json` prints it.
func (r *Report) Records() (records []map[string]any) {
	for i := range r.Rows {
		row := &r.Rows[i]
		record := map[string]any{"best": row == r.Best}
		for _, f := range r.fields(row) {
			record[f.name] = cell.Number(f.value)
		}
		for k, key := range r.Keys {
			switch value := row.Values[k]; {
			case value == NotApplied:
				record[key] = nil
			case json.Valid([]byte(value)) && !slices.Contains([]string{"model", "init", "data", "test"}, key):
				record[key] = json.RawMessage(value) // a number, a truth value or a list
			default:
				record[key] = value
			}
		}
		records = append(records, record)
	}
	return records
}

// Numbers is a table of all that each row has, unrounded.
func (r *Report) Numbers() *table.Table {
	t := table.New(slices.Clone(r.Keys)...)
	for _, f := range r.fields(&r.Rows[0]) {
		t.Header = append(t.Header, f.name)
	}
	for i, row := range r.Rows {
		cells := row.cells()
		for _, f := range r.fields(&r.Rows[i]) {
			cells = append(cells, cell.Number(f.value).String())
		}
		t.Add(cells...)
	}
	return t
}

// cells are a row's values for a spreadsheet, in which one that does not apply is empty.
func (row *Row) cells() []string {
	cells := slices.Clone(row.Values)
	for i := range cells {
		if cells[i] == NotApplied {
			cells[i] = ""
		}
	}
	return cells
}

// EachRun is a table of every run's values, unrounded.
func (r *Report) EachRun() *table.Table {
	t := table.New(append(slices.Clone(r.Keys), "seed", "run", "outcome")...)
	for _, name := range r.names {
		t.Header = append(t.Header, r.unlikeKeys(name))
	}
	for _, row := range r.Rows {
		for _, run := range row.seeds {
			outcome := "failed"
			if run.finished() {
				outcome = "finished"
			} else if run.diverged() {
				outcome = diverged
			}
			cells := append(row.cells(), fmt.Sprint(run.Job.Config.Seed), run.Name, outcome)
			for _, name := range r.names {
				value, ok := run.cell.Values[name]
				if !ok {
					value = math.NaN()
				}
				cells = append(cells, cell.Number(value).String())
			}
			t.Add(cells...)
		}
	}
	return t
}

// saveTables adds to the files that every experiment has.
func (r *Report) saveTables(dir string) error {
	for _, file := range []struct{ suffix, text string }{
		{".csv", r.Numbers().CSV()}, {"-runs.csv", r.EachRun().CSV()}, {".tex", r.LaTeX()},
	} {
		path := filepath.Join(dir, name+file.suffix)
		if err := atomicfile.WriteBytes(path, []byte(file.text)); err != nil {
			return err
		}
		r.Files = append(r.Files, path)
	}
	return nil
}
