package layers

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

const (
	// LineSide is the side of the planes that [Lines] takes.
	LineSide = op.LineSide
	// LineFacts is the number of a [LinePeak]'s facts.
	LineFacts = 5
)

// LineTurns are those at which [Lines] pools, to 6 degrees either way. Lines that fill a plane give a peak about three
// of their steps wide.
func LineTurns() (radians []float64) {
	for step := -20; step <= 20; step++ {
		radians = append(radians, 0.3*float64(step)*math.Pi/180)
	}
	return radians
}

// A LinePeak is the direction in which straight lines are sharpest.
type LinePeak struct {
	Vector *G.Node // (cos 2θ, sin 2θ): [N, 2]
	// Facts, [N, LineFacts], are logarithms of the order of 1: of the peak's power over the mean of the turns; of its
	// lines' frequency; of its width; of how far it is from the heading; and of its power over the other peak's.
	Facts *G.Node
}

// Lines pools each of some planes, [N, LineSide, LineSide], along long straight lines, as long-range connections do
// along a contour. It finds the peak of their power near a heading, [N, 2], and that near the perpendicular.
// It has no weights, and passes no gradient.
func Lines(planes, headings *G.Node) (along, across LinePeak) {
	const sharpness = 10 // ours: the power is raised to this, which leaves only the top of the highest peak
	radians := LineTurns()
	g, n, turns := planes.Graph(), planes.Shape()[0], len(radians)
	var table []float32 // for each turn δ: cos 2δ, sin 2δ, and δ and δ² in degrees
	mean := make([]float32, turns)
	for i, turn := range radians {
		sin, cos := math.Sincos(2 * turn)
		degrees := float32(turn * 180 / math.Pi)
		table, mean[i] = append(table, float32(cos), float32(sin), degrees, degrees*degrees), 1/float32(turns)
	}
	log := func(x *G.Node, floor float32) *G.Node { return G.Must(G.Log(op.Plus(x, floor))) }
	column := func(x *G.Node, i int) *G.Node { return op.Columns(x, i, i+1) }

	headings = op.Detach(headings)
	a, b := column(headings, 0), column(headings, 1)
	all := op.Reshape(op.LinePower(planes, headings, radians), n, -1)
	var peaks [2]LinePeak
	var heights [2]*G.Node
	for i, name := range []string{"along", "across"} {
		power := log(op.Columns(all, 2*i*turns, (2*i+1)*turns), 1)
		weighted := log(op.Columns(all, (2*i+1)*turns, (2*i+2)*turns), 0.1)
		shares := Named("lines/"+name, op.Softmax(op.Times(power, sharpness)))
		atPeak := func(x *G.Node) *G.Node { return op.Weigh(shares, op.Reshape(x, n, turns, 1)) }
		moments := op.MatMul(shares, op.Constant(g, table, turns, 4))
		cos, sin, turn, square := column(moments, 0), column(moments, 1), column(moments, 2), column(moments, 3)
		turned := op.Concat(op.Sub(op.Mul(a, cos), op.Mul(b, sin)), op.Add(op.Mul(a, sin), op.Mul(b, cos)))
		heights[i] = atPeak(power)
		peaks[i] = LinePeak{op.Times(turned, float32(1-2*i)), op.Concat(
			op.Sub(heights[i], op.MatMul(power, op.Constant(g, mean, turns, 1))),
			op.Plus(op.Sub(atPeak(weighted), heights[i]), 2),
			op.Times(log(op.Sub(square, op.Mul(turn, turn)), 0.01), 0.5),
			op.Times(log(square, 0.1), 0.5),
		)}
	}
	for i := range peaks {
		peaks[i].Facts = op.Concat(peaks[i].Facts, op.Times(op.Sub(heights[i], heights[1-i]), 0.3))
	}
	return peaks[0], peaks[1]
}
