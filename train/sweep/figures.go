package sweep

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/train/experiment"
	"github.com/striate/striate/train/inspect"
)

// mostCurves is as many as fit a page, in four rows of panels.
const mostCurves = 4 * plot.Colours

// Figure returns the figure named steps, seconds or heatmap, or nil if the sweep has none such.
func (r *Report) Figure(name string) *plot.Figure {
	for _, f := range r.Figures {
		if f.Name == name {
			return f.Figure
		}
	}
	return nil
}

func (r *Report) draw(p *Plan) {
	add := func(name string, f *plot.Figure) {
		if f != nil {
			r.Figures = append(r.Figures, experiment.Figure{Name: name, Figure: f})
		}
	}
	if groups := r.curves(p); len(groups) > 0 {
		add("steps", groups.Learning())
		add("seconds", groups.LearningInTime())
	}
	add("heatmap", r.heatMaps(p))
}

// curves groups the histories by row. Of too many rows, it takes the best.
func (r *Report) curves(p *Plan) (groups inspect.Groups) {
	rows := slices.Clone(r.Rows)
	if len(rows) > mostCurves {
		place := func(row Row) int { return cmp.Or(row.Rank, math.MaxInt) }
		slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(place(a), place(b)) })
		rows = rows[:mostCurves]
	}
	for _, row := range rows {
		runs := slices.DeleteFunc(slices.Clone(row.Runs), func(run *inspect.Run) bool { return !run.HasLoss() })
		if len(runs) > 0 {
			name := strings.TrimPrefix(p.condition(Combination{Values: row.Values}), "optimizer=")
			groups = append(groups, inspect.Group{Name: name, Runs: runs})
		}
	}
	return groups
}

// heatMaps is nil unless just two keys have several values. It draws what ranks the rows or, failing that, all.
func (r *Report) heatMaps(p *Plan) *plot.Figure {
	var sides []int
	for k := range p.Keys {
		if len(p.valuesOf(k)) > 1 {
			sides = append(sides, k)
		}
	}
	if len(sides) != 2 {
		return nil
	}
	names := r.shown()
	if r.By.Measure != "" {
		names = names[:1]
	}
	if r.By.Measure == accuracy && r.inAll(onValidation+loss) { // it still differs where accuracy is at its ceiling
		names = append(names, onValidation+loss)
	}
	var maps []*plot.Figure
	for _, name := range names {
		maps = append(maps, r.heatMap(p, name, sides[0], sides[1]))
	}
	return plot.Grid(3, maps...)
}

func (r *Report) heatMap(p *Plan, name string, down, across int) *plot.Figure {
	rows, columns := p.valuesOf(down), p.valuesOf(across)
	factor, format := notation(name)
	means := slices.Repeat([]float64{math.NaN()}, len(rows)*len(columns))
	for _, row := range r.Rows {
		// A row to which a key does not apply is the same at all its values.
		at := func(k int, value string) bool { return row.Values[k] == value || row.Values[k] == NotApplied }
		for i := range means {
			if row.Diverged == 0 && at(down, rows[i/len(columns)]) && at(across, columns[i%len(columns)]) {
				means[i] = factor * row.Sample.Mean(name)
			}
		}
	}
	axis := func(k int, values []string) plot.Axis {
		a := plot.Axis{Label: p.Keys[k]}
		for _, v := range values {
			a.Names = append(a.Names, cell.Printable(v))
		}
		return a
	}
	leastIsBest := strings.HasSuffix(name, loss) || r.By.Lowest
	return plot.Scores(r.heading(name), axis(down, rows), axis(across, columns), means, format, leastIsBest)
}
