package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/internal/cell"
)

// Figure draws the groups' histograms on one pair of axes, if they have them, over a dot plot of each measure.
func (c *Comparison) Figure() *plot.Figure {
	var dots []*plot.Figure
	columns := 1
	for _, m := range c.measures {
		f := c.dots(m)
		const page = 620 // points
		dots, columns = append(dots, f), max(1, int(page/f.Width))
	}
	rows := max(1, (len(dots)+columns-1)/columns)
	grid := plot.Grid((len(dots)+rows-1)/rows, dots...) // with rows as even as they can be
	if c.Groups[0].Histogram == nil {
		return grid
	}
	return plot.Column(c.histograms(), grid)
}

func (c *Comparison) histograms() *plot.Figure {
	first := 0
	if c.signed {
		first = -90
	}
	curves := make([]plot.Series, len(c.Groups))
	for i, g := range c.Groups {
		curves[i].Name = fmt.Sprintf("%s (%s)", cell.Printable(g.Name), count(len(g.Units), c.Unit))
		for angle := first; angle <= first+orientation.Bins; angle++ {
			curves[i].Add(float64(angle), 100*g.Histogram[(angle+orientation.Bins)%orientation.Bins])
		}
	}
	f := plot.Curves("", "angle", "% of length per degree", curves...)
	f.Width, f.Plot.Y.Min = 320, 0
	f.Plot.X.Tick.Marker = plot.DegreeTicks(float64(first), c.signed)
	return plot.Row(f, plot.Key(curves...))
}

func (c *Comparison) dots(m measure) *plot.Figure {
	swarms := make([]plot.Swarm, len(c.Groups))
	for i, g := range c.Groups {
		values := g.values(m)
		swarms[i] = plot.Swarm{Name: cell.Printable(g.Name), Values: values, Centre: m.centre(values)}
	}
	title := ""
	if i := slices.IndexFunc(c.Tests, func(t Test) bool { return t.Measure == m.name }); i >= 0 {
		title = fmt.Sprintf("p = %.2g", c.Tests[i].P)
	}
	label := cmp.Or(m.label, strings.ReplaceAll(m.name, "_", " "))
	if m.sized {
		label += ", " + c.length
	}
	if m.name == "area" {
		label += "²"
	}
	if !m.axial {
		return plot.Dots(title, label, swarms...)
	}
	first := cut(swarms)
	unwrap := func(angle float64) float64 { return first + math.Mod(angle-first+360, 180) }
	for i, s := range swarms {
		swarms[i].Centre = unwrap(s.Centre)
		for j, angle := range s.Values {
			s.Values[j] = unwrap(angle)
		}
	}
	f := plot.Dots(title, label, swarms...)
	f.Plot.Y.Min, f.Plot.Y.Max, f.Plot.Y.Tick.Marker = first, first+180, plot.DegreeTicks(first, c.signed)
	return f
}

// cut is the angle at which an axis starts and ends: the multiple of 45 that has the fewest dots near it, so that a
// cluster is not split in two.
func cut(swarms []plot.Swarm) (first float64) {
	fewest := math.MaxInt
	for _, start := range []float64{0, -90, -45, 45} {
		near := 0
		for _, s := range swarms {
			for _, angle := range s.Values {
				if math.Abs(math.Remainder(angle-start, 180)) < 15 {
					near++
				}
			}
		}
		if near < fewest {
			first, fewest = start, near
		}
	}
	return first
}

// count gives a number of things, as in "1 image" and "2 images".
func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprint(n, " ", thing, "s")
}
