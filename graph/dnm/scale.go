package dnm

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// A scale takes each column's value v to x = sigmoid(gain (v - centre)), between 0 and 1.
// A column that was constant in training has a gain of 0, and so no effect.
type scale struct {
	centre, gain *layers.Param // [1, columns]
}

// reach is the gain times the distance between a column's first and last deciles (ours).
// It puts them at x = 0.18 and 0.82, between which the sigmoid is nearly straight.
const reach = 3

func (s scale) fitted() bool {
	return slices.ContainsFunc(s.gain.Data(), func(gain float32) bool { return gain != 0 })
}

// fit goes by deciles, which outliers do not move, or by the extremes where nearly all values are the same.
func (s scale) fit(rows [][]float32) {
	n := len(rows)
	column := make([]float32, n)
	for j := range s.gain.Data() {
		for i, row := range rows {
			column[i] = row[j]
		}
		slices.Sort(column)
		low, high := column[n/10], column[n-1-n/10]
		if low == high {
			low, high = column[0], column[n-1]
		}
		s.centre.Data()[j] = (low + high) / 2
		if low < high {
			s.gain.Data()[j] = min(reach/(high-low), math.MaxFloat32)
		}
	}
}

// apply keeps the shape, [rows, columns].
func (s scale) apply(v *G.Node) *G.Node {
	atEachRow := func(p *layers.Param) *G.Node {
		return op.Reshape(op.Repeat(p.Node(v.Graph()), v.Shape()[0]), v.Shape()...)
	}
	return op.Sigmoid.Apply(op.Mul(op.Sub(v, atEachRow(s.centre)), atEachRow(s.gain)))
}

// level returns the value at which a column's x is the given one, rounded to the
// power of ten that is just under a hundredth of the distance between its deciles.
func (s scale) level(column int, x float64) float64 {
	centre, gain := float64(s.centre.Data()[column]), float64(s.gain.Data()[column])
	x = min(max(x, 1e-9), 1-1e-9)
	v := centre + math.Log(x/(1-x))/gain
	places := int(math.Ceil(-math.Log10(reach / gain / 100)))
	if places < 0 {
		return math.Round(v/math.Pow10(-places)) * math.Pow10(-places)
	}
	return math.Round(v*math.Pow10(places)) / math.Pow10(places)
}
