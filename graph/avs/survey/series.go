package survey

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/internal/cell"
)

const seriesSuffix = "-series"

// A point is one area of one page, in the plot through a stack.
type point struct {
	Place
	Angle, Order float64
}

// plotSeries follows angle and order through time, or else depth, or else the pages. There is a line for each
// area and for each place on the other axes. It returns nil if no line has two points with structure.
func plotSeries(title string, points []point) *plot.Figure {
	has := func(axis func(point) int) bool {
		return slices.ContainsFunc(points, func(p point) bool { return axis(p) != axis(points[0]) })
	}
	channel, z := func(p point) int { return p.Channel }, func(p point) int { return p.Z }
	label, along := "frame", func(p point) int { return p.Time }
	switch {
	case has(along):
	case has(z):
		label, along = "slice", z
	default:
		label, along = "page", func(p point) int { return p.Page }
	}
	channels, slicesToo := has(channel), label == "frame" && has(z)
	regions := slices.ContainsFunc(points, func(p point) bool { return p.Region != points[0].Region })
	var angles, orders []plot.Series
	lines, longest := map[string]int{}, 0
	slices.SortStableFunc(points, func(a, b point) int { return along(a) - along(b) })
	for _, p := range points {
		var words []string
		if regions {
			words = append(words, cell.Printable(p.Region))
		}
		if channels {
			words = append(words, cmp.Or(cell.Printable(p.ChannelName), "channel "+cell.Count(p.Channel)))
		}
		if slicesToo {
			words = append(words, "slice "+cell.Count(p.Z))
		}
		name := strings.Join(words, ", ")
		i, seen := lines[name]
		if !seen {
			i, lines[name] = len(angles), len(angles)
			angles, orders = append(angles, plot.Series{Name: name}), append(orders, plot.Series{Name: name})
		}
		if n := len(angles[i].Y); n > 0 { // so that a turn past 180 degrees does not jump
			p.Angle += 180 * math.Round((angles[i].Y[n-1]-p.Angle)/180)
		}
		if !math.IsNaN(p.Angle) {
			angles[i].Add(float64(along(p)), p.Angle)
		}
		orders[i].Add(float64(along(p)), p.Order)
		longest = max(longest, len(angles[i].Y))
	}
	if longest < 2 {
		return nil
	}
	angle := plot.Curves("", label, "angle, degrees", angles...)
	order := plot.Curves("", label, "order parameter", orders...)
	angle.Plot.X.Min, angle.Plot.X.Max = order.Plot.X.Min, order.Plot.X.Max
	order.Plot.Y.Min, order.Plot.Y.Max = 0, 1.02
	figures := []*plot.Figure{angle, order}
	const mostNames = 16 // as many as have styles of their own
	if 1 < len(angles) && len(angles) <= mostNames {
		figures = append(figures, plot.Key(angles...))
	}
	return plot.Titled(cell.Printable(title), plot.Row(figures...))
}
