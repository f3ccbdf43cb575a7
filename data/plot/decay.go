package plot

import (
	"fmt"
	"math"

	"github.com/striate/striate/data/orientation"
)

// Decay draws local order against distance, and marks the length at which it halves.
func Decay(title string, d orientation.Decay) *Figure {
	curves, label := []Series{{X: d.Distance, Y: d.Order}}, "distance, "+d.Unit
	if half := d.HalfLength(); !math.IsNaN(half) {
		level := d.Order[0] / 2
		mark := Series{X: []float64{0, half, half}, Y: []float64{level, level, 0}, Colour: ink, Dashed: true}
		curves = append(curves, mark)
		label += fmt.Sprintf(" (halves at %.4g)", half)
	}
	f := Curves(title, label, "local order", curves...)
	f.Width, f.Plot.Y.Min, f.Plot.Y.Max = 320, min(f.Plot.Y.Min, 0), 1
	return f
}
