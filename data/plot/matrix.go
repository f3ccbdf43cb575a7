package plot

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An Axis is one side of a matrix.
type Axis struct {
	Label string
	Names []string // of its rows or columns
}

// cells is a plotter of rectangles, row 0 at the top, each with a colour and perhaps some text.
type cells struct {
	rows, columns int
	at            func(row, column int) (color.RGBA, string)
}

func (m cells) DataRange() (xMin, xMax, yMin, yMax float64) {
	return -0.5, float64(m.columns) - 0.5, -0.5, float64(m.rows) - 0.5
}

func (m cells) Plot(c draw.Canvas, _ *gonum.Plot) {
	size := vg.Point{X: c.Size().X / vg.Length(m.columns), Y: c.Size().Y / vg.Length(m.rows)}
	for i := range m.rows * m.columns {
		row, column := i/m.columns, i%m.columns
		corner := vg.Point{X: c.Min.X + size.X*vg.Length(column), Y: c.Max.Y - size.Y*vg.Length(row+1)}
		fill, text := m.at(row, column)
		c.SetColor(fill)
		// Cells overlap a little, or anti-aliasing would show their seams.
		c.Fill(vg.Rectangle{Min: corner.Sub(vg.Point{Y: 0.3}), Max: corner.Add(size).Add(vg.Point{X: 0.3})}.Path())
		if style := Text(tickSize); text != "" && style.Width(text) < size.X && tickSize < size.Y {
			if color.GrayModel.Convert(fill).(color.Gray).Y < 128 {
				style.Color = color.White
			}
			c.FillText(style, corner.Add(size.Scale(0.5)), text)
		}
	}
}

// matrix sizes cells to hold their text while the whole fits a page, and thins names that would collide.
func matrix(title string, rows, columns Axis, cell vg.Point, at func(row, column int) (color.RGBA, string)) *Figure {
	f := New(title, columns.Label, rows.Label)
	m := cells{len(rows.Names), len(columns.Names), at}
	if m.rows == 0 || m.columns == 0 {
		return f
	}
	f.Plot.Add(m)
	cell = vg.Point{X: min(cell.X, 330/vg.Length(m.columns)), Y: min(cell.Y, 330/vg.Length(m.rows))}
	x, y, pitch := &f.Plot.X, &f.Plot.Y, widest(columns.Names)+margin
	f.Width = cell.X*vg.Length(m.columns) + widest(rows.Names) + 34
	f.Height = cell.Y*vg.Length(m.rows) + 50
	if pitch > cell.X && pitch > 26 { // long names stand on end
		x.Tick.Label.Rotation, x.Tick.Label.XAlign, x.Tick.Label.YAlign = math.Pi/2, draw.XRight, draw.YCenter
		f.Height += pitch - margin - tickSize
		pitch = tickSize + 1
	}
	f.Width = max(f.Width, Text(titleSize).Width(title)+4*margin)
	upwards := thinned(rows.Names, (tickSize+1)/cell.Y)
	slices.Reverse(upwards)
	x.Tick.Marker, y.Tick.Marker = nameTicks(thinned(columns.Names, pitch/cell.X)), nameTicks(upwards)
	for _, a := range []*gonum.Axis{x, y} {
		a.Width, a.Tick.Length, a.Padding = 0, 0, 2
	}
	return f
}

func widest(names []string) (width vg.Length) {
	for _, name := range names {
		width = max(width, Text(tickSize).Width(name))
	}
	return width
}

// thinned blanks names, each of which needs the room of so many cells.
func thinned(names []string, room vg.Length) []string {
	kept := make([]string, len(names))
	for i := 0; i < len(names); i += 1 + int(room) {
		kept[i] = names[i]
	}
	return kept
}

// HeatMap draws values, given row by row from the top, with a colour bar, and
// as numbers where they fit. There must be one for each row and column.
func HeatMap(title string, rows, columns Axis, values []float32) *Figure {
	s, numbered, cell := ScaleOf(values), len(values) <= 100, vg.Point{X: 30, Y: 18}
	if !numbered {
		cell = vg.Point{X: 11, Y: 9}
	}
	f := matrix(title, rows, columns, cell, func(row, column int) (color.RGBA, string) {
		v := float64(values[row*len(columns.Names)+column])
		if !numbered {
			return s.Colour(v), ""
		}
		return s.Colour(v), strconv.FormatFloat(v, 'f', max(0, 3-len(strconv.Itoa(int(s.High)))), 64)
	})
	return Row(f, s.Bar(f.Height-26))
}

// Scores is a [HeatMap] whose colours run from the worst value to the best, so that small differences show.
// Each is written as the format says, and NaN is grey.
func Scores(title string, rows, columns Axis, values []float64, format string, leastIsBest bool) *Figure {
	s := Scale{Low: math.Inf(1), High: math.Inf(-1)}
	texts := make([]string, len(values))
	for i, v := range values {
		if finite(v) {
			s.Low, s.High = min(s.Low, v), max(s.High, v)
			texts[i] = fmt.Sprintf(format, v)
		}
	}
	varies := s.Low < s.High
	if leastIsBest {
		s.Low, s.High = s.High, s.Low
	}
	cell := vg.Point{X: max(30, widest(texts)+2*margin), Y: 18}
	f := matrix(title, rows, columns, cell, func(row, column int) (color.RGBA, string) {
		i := row*len(columns.Names) + column
		if constant := s.Low == s.High; constant && values[i] == s.Low {
			return blend(sequential, 0.5), texts[i]
		}
		return s.Colour(values[i]), texts[i]
	})
	if !varies {
		return f
	}
	return Row(f, s.Bar(f.Height-26))
}

// Confusion draws counts by true class, then answer, each shaded by its share
// of its row. A row and a column beyond the classes are for no class, and are
// left out when empty.
func Confusion(title string, classes []string, counts [][]int) *Figure {
	n, names := len(classes), append(slices.Clone(classes), "none")
	rows, columns, totals := n, n, make([]int, len(counts))
	for i, row := range counts {
		for j, count := range row {
			totals[i] += count
			if count > 0 {
				rows, columns = max(rows, i+1), max(columns, j+1)
			}
		}
	}
	down, across := Axis{"true class", names[:rows]}, Axis{"answer", names[:columns]}
	return matrix(title, down, across, vg.Point{X: 32, Y: 32}, func(i, j int) (color.RGBA, string) {
		share := float64(counts[i][j]) / float64(max(totals[i], 1))
		return blend(blues, 0.04+0.96*share), strconv.Itoa(counts[i][j])
	})
}
