package lrc

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/layers"
)

// Wiring draws the sheet from above with its local links, then with its long ones:
// the strongest of each, and darker the stronger.
func (m *Model) Wiring() *plot.Figure {
	const most = 600
	links, census := m.Lateral.Links(), m.Census()
	var panels []*plot.Figure
	for i, kind := range []string{"local", "long"} {
		shown := m.strongest(func(j int) bool { return m.long(links[j]) == (kind == "long") })
		title := fmt.Sprintf("%d %s links", []int{census.Links - census.Long, census.Long}[i], kind)
		if len(shown) > most {
			shown, title = shown[:most], fmt.Sprintf("The strongest %d of %s", most, title)
		}
		lines, shades := make([]layers.Link, len(shown)), make([]color.Color, len(shown))
		for j, link := range shown {
			shade := color.NRGBAModel.Convert(plot.Colour(i)).(color.NRGBA)
			shade.A = uint8(255 * m.strength(link) / max(m.strength(shown[0]), 1e-30))
			lines[j], shades[j] = links[link], shade
		}
		panels = append(panels, plot.Titled(title, drawLinks(m.Settings.Sheet, lines, shades)))
	}
	return plot.Row(panels...)
}

func drawLinks(side int, links []layers.Link, shades []color.Color) *plot.Figure {
	return plot.Drawing(220, 220, func(c draw.Canvas) {
		c = draw.Crop(c, 5, -5, 5, -5)
		place := func(unit int) vg.Point {
			x, y := float64(unit%side)+0.5, float64(unit/side)+0.5
			return vg.Point{X: c.X(x / float64(side)), Y: c.Y(1 - y/float64(side))}
		}
		for i, link := range links {
			c.StrokeLines(draw.LineStyle{Color: shades[i], Width: 0.5}, []vg.Point{place(link.From), place(link.To)})
		}
		c.SetLineStyle(draw.LineStyle{Color: color.Gray{0x99}, Width: 0.5})
		c.Stroke(c.Path())
	})
}

func (m *Model) long(link layers.Link) bool { return link.Length(m.Settings.Sheet) > m.Settings.Reach }

func (m *Model) strength(link int) float64 { return math.Abs(float64(m.Lateral.W.Data()[link])) }

// strongest returns the indices of the chosen links, from the greatest |w| down.
func (m *Model) strongest(chosen func(link int) bool) (indices []int) {
	for i := range m.Lateral.Len() {
		if chosen(i) {
			indices = append(indices, i)
		}
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(m.strength(b), m.strength(a)) })
	return indices
}
