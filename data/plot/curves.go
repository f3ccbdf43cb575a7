package plot

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Series is one curve. Points that are not finite, or lack an X or a Y, are left out.
type Series struct {
	Name   string // for the key; may be empty
	X, Y   []float64
	Colour color.Color // nil for the next [Colour]
	Dashed bool
	// Low and High, if given, have a value for each X. The band between them is shaded.
	Low, High []float64
}

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

func (s *Series) points() (points plotter.XYs) {
	for i := range min(len(s.X), len(s.Y)) {
		if finite(s.X[i]) && finite(s.Y[i]) {
			points = append(points, plotter.XY{X: s.X[i], Y: s.Y[i]})
		}
	}
	return points
}

// band is the outline of the series' band: along its low edge, and back along its high one.
func (s *Series) band() plotter.XYs {
	low, high := Series{X: s.X, Y: s.Low}, Series{X: s.X, Y: s.High}
	back := high.points()
	slices.Reverse(back)
	return append(low.points(), back...)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// style is that of the series at place i. Once the colours repeat, lines are dotted.
func (s *Series) style(i int) draw.LineStyle {
	style := draw.LineStyle{Color: s.Colour, Width: 1.2}
	if s.Colour == nil {
		style.Color = Colour(i)
	}
	if s.Dashed {
		style.Dashes = []vg.Length{3.5, 2}
	} else if s.Colour == nil && i >= Colours {
		style.Dashes = []vg.Length{1, 1.5}
	}
	return style
}

// shade is the colour of the band of the series at place i.
func (s *Series) shade(i int) color.Color {
	shade := color.NRGBAModel.Convert(s.style(i).Color).(color.NRGBA)
	shade.A = 0x24
	return shade
}

// Curves draws series on one pair of axes. Set a [Key] beside them to name them.
func Curves(title, xLabel, yLabel string, series ...Series) *Figure {
	f := New(title, xLabel, yLabel)
	f.Plot.Add(rules())
	for i, s := range series { // beneath every line
		if outline := s.band(); len(outline) > 2 {
			f.Plot.Add(&plotter.Polygon{Color: s.shade(i), XYs: []plotter.XYs{outline}})
		}
	}
	for i, s := range series {
		points, style := s.points(), s.style(i)
		if len(points) == 1 {
			dot := draw.GlyphStyle{Color: style.Color, Radius: 2, Shape: draw.CircleGlyph{}}
			f.Plot.Add(&plotter.Scatter{XYs: points, GlyphStyle: dot})
		} else if len(points) > 1 {
			f.Plot.Add(&plotter.Line{XYs: points, LineStyle: style})
		}
	}
	// Room above and below keeps a line along a limit from being clipped.
	if y := &f.Plot.Y; y.Min < y.Max {
		room := (y.Max - y.Min) / 50
		y.Max += room
		if y.Min > 0 {
			room = min(room, y.Min/10)
		}
		y.Min -= room
	}
	return f
}

func rules() *plotter.Grid {
	return &plotter.Grid{Horizontal: draw.LineStyle{Color: faint, Width: 0.5}}
}

// Key lists the series that have names, each beside a sample of its line.
func Key(series ...Series) *Figure {
	const sample, pitch, top = 16, 11, 22
	text := Text(tickSize + 0.5)
	text.XAlign = draw.XLeft
	var width vg.Length
	var named []int
	for i, s := range series {
		if s.Name != "" {
			named = append(named, i)
			width = max(width, sample+3*margin+text.Width(s.Name))
		}
	}
	return Drawing(width, top+pitch*vg.Length(len(named)), func(c draw.Canvas) {
		for row, i := range named {
			y := c.Max.Y - top - pitch*vg.Length(row)
			if len(series[i].Low) > 0 {
				c.SetColor(series[i].shade(i))
				corner := vg.Point{X: c.Min.X, Y: y - pitch/3}
				c.Fill(vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: sample, Y: 2 * pitch / 3})}.Path())
			}
			if len(series[i].Low) == 0 || len(series[i].Y) > 0 { // an entry may be for a band alone
				c.StrokeLine2(series[i].style(i), c.Min.X, y, c.Min.X+sample, y)
			}
			c.FillText(text, vg.Point{X: c.Min.X + sample + margin, Y: y}, series[i].Name)
		}
	})
}

// Bars draws a bar for each value, over its name if there is one.
func Bars(title, yLabel string, names []string, values []float64) *Figure {
	f := New(title, "", yLabel)
	pitch := vg.Length(20)
	for _, name := range names {
		pitch = max(pitch, Text(tickSize).Width(name)+margin)
	}
	f.Width = max(45+pitch*vg.Length(len(values)), Text(titleSize).Width(title)+4*margin)
	f.Plot.Add(rules())
	for i, v := range values {
		if x := float64(i); finite(v) {
			corners := plotter.XYs{{X: x - 0.35}, {X: x + 0.35}, {X: x + 0.35, Y: v}, {X: x - 0.35, Y: v}}
			f.Plot.Add(&plotter.Polygon{Color: Colour(0), XYs: []plotter.XYs{corners}})
		}
	}
	f.Plot.X.Min, f.Plot.X.Max = -0.5, float64(len(values))-0.5
	f.Plot.X.Tick.Marker, f.Plot.X.Tick.Length = nameTicks(names), 0
	return f
}
