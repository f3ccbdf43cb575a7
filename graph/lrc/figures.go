package lrc

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/view"
)

var _ view.Provider = (*Model)(nil)

// Views implements [view.Provider].
func (m *Model) Views() []view.View {
	return []view.View{view.Drawing("wiring", m.Wiring), {Name: "lengths", Figure: m.drawLengths}}
}

// drawLengths draws the histogram of the lateral links' lengths after each of six
// epochs from the first to the last or, with no history, as they are now.
func (m *Model) drawLengths(c view.Context) (*plot.Figure, error) {
	const mostCurves = 6
	if m.Lateral.Len() == 0 {
		return nil, nil
	}
	var curves []plot.Series
	top := 1.0
	add := func(name string, histogram []int) {
		s := plot.Series{Name: name}
		for i, n := range histogram {
			if n > 0 { // the axis is logarithmic
				s.Add(float64(i+1), float64(n))
				top = max(top, float64(n))
			}
		}
		curves = append(curves, s)
	}
	unwired := func(e view.Epoch) bool { return e.Wiring == nil || e.Wiring.Links == 0 }
	epochs := slices.DeleteFunc(slices.Clone(c.History), unwired)
	n := min(mostCurves, len(epochs))
	for i := range n {
		e := epochs[int(math.Round(float64(i*(len(epochs)-1))/float64(max(n-1, 1))))]
		add(fmt.Sprint("after epoch ", e.Number), e.Wiring.Histogram)
	}
	if n == 0 {
		add("now", m.Census().Histogram)
	}
	limit := plot.Series{Name: "long beyond here", Colour: color.Gray{0x77}, Dashed: true}
	limit.Add(m.Settings.Reach, 1)
	limit.Add(m.Settings.Reach, top)
	curves = append(curves, limit)
	f := plot.Curves("Lengths of the lateral links", "length (units)", "links", curves...)
	f.Width = 280
	f.Plot.X.Min = 0
	return plot.Row(f.LogY(), plot.Key(curves...)), nil
}
