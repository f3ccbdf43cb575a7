package inspect

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
)

const (
	pageWidth vg.Length = 540
	mapSide   vg.Length = 48
	mapsARow            = 9
	mostMaps            = 32 * mapsARow
	mostBars            = 16
	mostLines           = 16
)

// Stage draws one stage's response: its maps on one colour scale, or its
// numbers as bars or a matrix. Past 288 maps, the title says that it stops.
func Stage(s probe.Stage) *plot.Figure { return drawStage(s, s.Path, mostMaps) }

// Responses draws an image's way through every stage of a model. To fit a page,
// maps are averaged over channels or thresholds, and stop after one row.
func Responses(m graph.Model, img *data.Image) (*plot.Figure, error) {
	stages, err := probe.Record(m, img)
	if err != nil {
		return nil, err
	}
	panels := []*plot.Figure{plot.Titled("image", plot.Picture(fmt.Sprintf("%d × %d", img.Width, img.Height), img, mapSide))}
	for _, s := range stages {
		title := s.Path
		if s.Width > 0 {
			s, title = overPlanes(s)
		}
		panels = append(panels, drawStage(s, title, mapsARow))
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

func drawStage(s probe.Stage, title string, most int) *plot.Figure {
	if s.Width > 0 {
		return drawMaps(s, title, most)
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

func drawMaps(s probe.Stage, title string, most int) *plot.Figure {
	if s.Units() > most {
		title += fmt.Sprintf(" (first %d of %d)", most, s.Units())
	}
	maps, width := make([][]float32, min(s.Units(), most)), 0
	for i := range maps {
		maps[i], width = shrunk(s.Unit(i), s.Width)
	}
	scale := plot.ScaleOf(maps...)
	var pictures []*plot.Figure
	for i, values := range maps {
		pictures = append(pictures, plot.Picture(s.Label(i), plot.Heat(values, width, scale), mapSide))
	}
	widest := slices.MaxFunc(pictures, func(a, b *plot.Figure) int { return int(a.Width - b.Width) }).Width
	for _, p := range pictures {
		p.Width = widest
	}
	// A row holds whole runs of the last axes.
	columns := 1
	for _, a := range slices.Backward(s.Axes) {
		if columns*len(a.Labels) > mapsARow {
			break
		}
		columns *= len(a.Labels)
	}
	if columns == 1 || len(maps) <= mapsARow {
		columns = mapsARow
	}
	return plot.Titled(title, plot.Row(plot.Grid(columns, pictures...), scale.Bar(max(pictures[0].Height, 40))))
}

// shrunk averages a large map over square blocks, and returns it with its new width.
func shrunk(values []float32, width int) ([]float32, int) {
	const most = 256
	height := len(values) / width
	block := (max(width, height) + most - 1) / most
	across := (width + block - 1) / block
	small := make([]float32, across*((height+block-1)/block))
	for y := range height {
		for x, v := range values[y*width:][:width] {
			small[y/block*across+x/block] += v / float32(block*block)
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
		series := make([]plot.Series, len(units))
		for i := range series {
			series[i] = plot.Series{Name: units[i], X: t.Sweep.Values, Y: curves[i]}
		}
		unit := map[string]string{"angle": " (°)", "phase": " (°)", "contrast": "", "background": ""}
		suffix, ok := unit[t.Sweep.Setting]
		if !ok {
			suffix = " (pixels)"
		}
		f := plot.Curves(t.Path, t.Sweep.Pattern.Kind+" "+t.Sweep.Setting+suffix, "mean response", series...)
		f.Width, f.Height = 205, 150
		panels = append(panels, plot.Row(f, plot.Key(series...)))
	}
	return flow(panels)
}
