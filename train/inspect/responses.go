package inspect

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
)

const (
	pageWidth vg.Length = 570
	mapSide   vg.Length = 48
	mapsARow            = 9
	mostRows            = 32
	mostBars            = 16
	mostLines           = 16
)

// Stage draws one stage's response: its maps on one colour scale, or its
// numbers as bars or a matrix. Past 32 rows of maps, it draws the most active.
func Stage(s probe.Stage) *plot.Figure { return drawStage(s, s.Path, mostRows) }

// Responses draws an image's way through every stage of a model. To fit a page,
// maps are averaged over channels or thresholds, and only the most active row is drawn.
func Responses(m graph.Model, img *data.Image) (*plot.Figure, error) {
	stages, err := probe.Record(m, img)
	if err != nil {
		return nil, err
	}
	shown := plot.Picture(fmt.Sprintf("%d × %d", img.Width, img.Height), img, mapSide)
	panels := []*plot.Figure{plot.Titled("image", shown)}
	for _, s := range stages {
		title := s.Path
		if s.Width > 0 {
			s, title = overPlanes(s)
		}
		if s.Aside {
			title += ", read off the stages above"
		}
		panels = append(panels, drawStage(s, title, 1))
	}
	return flow(panels), nil
}

// overPlanes averages a stage over the planes that share its weights, and returns a title that says so.
func overPlanes(s probe.Stage) (probe.Stage, string) {
	if len(s.Axes) > 1 && slices.Contains([]string{"channel", "threshold"}, s.Axes[0].Name) {
		return s.Mean(s.Axes[0].Name), fmt.Sprintf("%s, mean of %ss", s.Path, s.Axes[0].Name)
	}
	return s, s.Path
}

// flow sets panels in lines, as words are set.
func flow(panels []*plot.Figure) *plot.Figure {
	var lines []*plot.Figure
	for _, p := range panels {
		if last := len(lines) - 1; last >= 0 && lines[last].Width+p.Width <= pageWidth {
			lines[last] = plot.Row(lines[last], p)
		} else {
			lines = append(lines, p)
		}
	}
	return plot.Column(lines...)
}

func drawStage(s probe.Stage, title string, rows int) *plot.Figure {
	if s.Width > 0 {
		return drawMaps(s, title, rows)
	}
	values, _ := s.Floats() // numbers that are already in memory are within the limit
	if len(values) > mostBars || len(s.Axes) > 1 && s.Shape()[len(s.Axes)-1] > 1 {
		return plot.Titled(title, matrix(s, values))
	}
	names, heights := make([]string, len(values)), make([]float64, len(values))
	for i, v := range values {
		names[i], heights[i] = s.Label(i), float64(v)
	}
	if len(s.Axes) > 1 {
		names = s.Axes[0].Labels
	}
	bars := plot.Bars("", "", names, heights)
	bars.Height = 95
	return plot.Titled(title, bars)
}

// matrix sets a stage's last axis across, and the others down.
func matrix(s probe.Stage, values []float32) *plot.Figure {
	last := s.Axes[len(s.Axes)-1]
	down := probe.Stage{Axes: s.Axes[:len(s.Axes)-1]}
	rows := plot.Axis{Label: strings.Join(strings.Fields(strings.Join(down.AxisNames(), " ")), ", ")}
	for i := range down.Units() {
		rows.Names = append(rows.Names, down.Label(i))
	}
	return plot.HeatMap("", rows, plot.Axis{Label: last.Name, Names: last.Labels}, values)
}

func drawMaps(s probe.Stage, title string, rows int) *plot.Figure {
	columns := rowLength(s)
	first, count := 0, min(s.Units(), rows*columns)
	if count < s.Units() {
		first = mostActive(s, count)
		title += fmt.Sprintf(" (%d of %d)", count, s.Units())
	}
	maps, width := make([][]float32, count), 0
	for i := range maps {
		maps[i], width = shrunk(s.Unit(first+i), s.Width)
	}
	scale, pitch := plot.ScaleOf(maps...), vg.Length(0)
	pictures := make([]*plot.Figure, count)
	for i, values := range maps {
		pictures[i] = plot.Picture(s.Label(first+i), plot.Heat(values, width, scale), mapSide)
		pitch = max(pitch, pictures[i].Width)
	}
	for _, p := range pictures {
		p.Width = pitch
	}
	return plot.Titled(title, plot.Row(plot.Grid(columns, pictures...), scale.Bar(max(pictures[0].Height, 40))))
}

// rowLength is the most maps that fit a row without breaking a run of the last axis.
func rowLength(s probe.Stage) int {
	if len(s.Axes) < 2 {
		return mapsARow - 1 + s.Units()%2 // so that an even number fills its rows
	}
	n := len(s.Axes[len(s.Axes)-1].Labels)
	if n > mapsARow {
		return mapsARow - 1
	}
	return mapsARow / n * n
}

// mostActive returns the start of the run of so many maps that has the largest
// values. Of a large stage it sees only the runs that it can afford to compute.
func mostActive(s probe.Stage, count int) (first int) {
	const budget = 1 << 24
	most := 0.0
	for start := 0; start+count <= min(s.Units(), budget/(s.Width*s.Height)); start += count {
		total := 0.0
		for i := range count {
			for _, v := range s.Unit(start + i) {
				total += math.Abs(float64(v))
			}
		}
		if total > most {
			first, most = start, total
		}
	}
	return first
}

// shrunk averages a large map over square blocks, and returns it with its new width.
func shrunk(values []float32, width int) ([]float32, int) {
	const most = 256
	height := len(values) / width
	block := (max(width, height) + most - 1) / most
	across := (width + block - 1) / block
	small := make([]float32, across*((height+block-1)/block))
	for y := range height {
		sums, row := small[y/block*across:][:across], values[y*width:][:width]
		for x := range sums {
			sums[x] += vek32.Sum(row[x*block:min((x+1)*block, width)]) / float32(block*block)
		}
	}
	return small, across
}

// Tuning draws tuning curves side by side, averaged over channels or
// thresholds. A stage of more than 16 units is drawn as a matrix.
func Tuning(tunings ...probe.Tuning) *plot.Figure {
	var panels []*plot.Figure
	for _, t := range tunings {
		if len(t.Axes) > 2 {
			t.Stage, _ = overPlanes(t.Stage)
		}
		units, curves := t.Curves()
		if len(units) > mostLines {
			panels = append(panels, Stage(t.Stage))
			continue
		}
		measure, series := "mean response", make([]plot.Series, len(units))
		if dropBaselines(curves) {
			measure = "rise over own least"
		}
		for i := range series {
			series[i] = plot.Series{Name: units[i], X: t.Sweep.Values, Y: curves[i]}
		}
		unit := map[string]string{"angle": " (°)", "phase": " (°)", "contrast": "", "background": ""}
		suffix, ok := unit[t.Sweep.Setting]
		if !ok {
			suffix = " (pixels)"
		}
		f := plot.Curves(t.Path, t.Sweep.Pattern.Kind+" "+t.Sweep.Setting+suffix, measure, series...)
		f.Width, f.Height = 205, 150
		f.Plot.Y.Min = min(f.Plot.Y.Min, 0)
		panels = append(panels, plot.Row(f, plot.Key(series...)))
	}
	return flow(panels)
}

// dropBaselines takes each curve's least value from it, if otherwise all would look flat.
func dropBaselines(curves [][]float64) bool {
	var swing, furthest float64
	for _, c := range curves {
		low, high := slices.Min(c), slices.Max(c)
		swing, furthest = max(swing, high-low), max(furthest, high, -low)
	}
	if swing == 0 || 4*swing > furthest {
		return false
	}
	for _, c := range curves {
		floats.AddConst(-slices.Min(c), c)
	}
	return true
}
