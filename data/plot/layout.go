package plot

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Row sets figures side by side, with their tops level.
func Row(figures ...*Figure) *Figure { return arrange(figures, 1, 0) }

// Column sets figures one below another, flush left.
func Column(figures ...*Figure) *Figure { return arrange(figures, 0, 1) }

// Grid sets figures in rows of the given length.
func Grid(columns int, figures ...*Figure) *Figure {
	var rows []*Figure
	for row := range slices.Chunk(figures, max(columns, 1)) {
		rows = append(rows, Row(row...))
	}
	return Column(rows...)
}

// arrange steps right or down by each figure's size. The parts stretch with the whole.
func arrange(figures []*Figure, right, down vg.Length) *Figure {
	var at vg.Point // from the top left
	size, places := vg.Point{X: 1, Y: 1}, make([]vg.Rectangle, len(figures))
	for i, f := range figures {
		places[i] = vg.Rectangle{Min: at, Max: at.Add(vg.Point{X: f.Width, Y: f.Height})}
		size = vg.Point{X: max(size.X, places[i].Max.X), Y: max(size.Y, places[i].Max.Y)}
		at = at.Add(vg.Point{X: right * f.Width, Y: down * f.Height})
	}
	return Drawing(size.X, size.Y, func(c draw.Canvas) {
		corner := func(x, y vg.Length) vg.Point {
			return vg.Point{X: c.X(float64(x / size.X)), Y: c.Y(1 - float64(y/size.Y))}
		}
		for i, p := range places {
			part := vg.Rectangle{Min: corner(p.Min.X, p.Max.Y), Max: corner(p.Max.X, p.Min.Y)}
			figures[i].paint(draw.Canvas{Canvas: c.Canvas, Rectangle: part})
		}
	})
}

// Titled puts a heading over a figure, at the left.
func Titled(title string, f *Figure) *Figure {
	style := Text(titleSize + 0.5)
	style.XAlign, style.YAlign = draw.XLeft, draw.YBottom
	return Column(Drawing(style.Width(title)+2*margin, style.Height(title)+2*margin, func(c draw.Canvas) {
		c.FillText(style, vg.Point{X: c.Min.X + margin, Y: c.Min.Y + 1}, title)
	}), f)
}
