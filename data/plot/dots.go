package plot

import (
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Swarm is one group's values in a dot plot. They must be finite.
type Swarm struct {
	Name   string
	Values []float64
	Centre float64 // marked by a bar, unless it is NaN
}

// MostDots is the most that [Dots] draws of one swarm. It takes them from a larger one at even steps of rank.
const MostDots = 200

// Dots draws each swarm over its name, in the [Colour] of its place. Dots that would overlap are set side by side.
func Dots(title, yLabel string, swarms ...Swarm) *Figure {
	f := New(title, "", yLabel)
	f.Plot.Add(rules())
	pitch, names := vg.Length(44), []string(nil)
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range swarms {
		pitch, names = max(pitch, Text(tickSize).Width(s.Name)+2*margin), append(names, s.Name)
		for _, v := range s.Values {
			low, high = min(low, v), max(high, v)
		}
	}
	f.Width = max(55+pitch*vg.Length(len(swarms)), Text(titleSize).Width(title)+4*margin)
	for i, s := range swarms {
		x := float64(i)
		dot := draw.GlyphStyle{Color: Colour(i), Radius: 1.8, Shape: draw.CircleGlyph{}}
		if len(s.Values) > 40 {
			dot.Radius = 1
		}
		f.Plot.Add(&plotter.Scatter{XYs: swarm(s.Values, x, (high-low)/30), GlyphStyle: dot})
		if finite(s.Centre) {
			bar := plotter.XYs{{X: x - 0.3, Y: s.Centre}, {X: x + 0.3, Y: s.Centre}}
			f.Plot.Add(&plotter.Line{XYs: bar, LineStyle: draw.LineStyle{Color: ink, Width: 1}})
		}
	}
	if low < high {
		f.Plot.Y.Min, f.Plot.Y.Max = low-(high-low)/25, high+(high-low)/25
	}
	f.Plot.X.Min, f.Plot.X.Max = -0.5, float64(len(swarms))-0.5
	f.Plot.X.Tick.Marker, f.Plot.X.Tick.Length = nameTicks(names), 0
	return f
}

// swarm places values about x. Those within a band's height of each other form a row.
func swarm(values []float64, x, band float64) plotter.XYs {
	values = slices.Sorted(slices.Values(values))
	points := make(plotter.XYs, min(len(values), MostDots))
	for i := range points {
		points[i].Y = values[i*(len(values)-1)/max(len(points)-1, 1)]
	}
	for rest := points; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Y-rest[0].Y <= band {
			n++
		}
		step := min(0.1, 0.8/float64(n))
		for i := range n {
			place := (i + 1) / 2 * (1 - i%2*2) // 0, -1, 1, -2 and so on
			rest[i].X = x + step*(float64(place)+float64(1-n%2)/2)
		}
		rest = rest[n:]
	}
	return points
}
