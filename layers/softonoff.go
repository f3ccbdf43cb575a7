package layers

import (
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// SoftOnOff is [OnOff] with gradients: an ON and an OFF cell for each neighbour
// of a window's centre, in each channel, whose thresholds t are learned.
//
//	ON  = sigmoid(Sharpness ((centre - neighbour) / t - 1))
//	OFF = sigmoid(Sharpness ((neighbour - centre) / t - 1))
//
// As Sharpness grows, 1 - ON - OFF becomes the hard cell's output.
type SoftOnOff struct {
	Window       Window // of an odd size
	LogThreshold *Param // [2]: log t of the ON cells, then of the OFF cells
	Sharpness    float32
}

// NewSoftOnOff returns cells whose threshold is positive, and in the units of their input.
func NewSoftOnOff(path string, window Window, threshold, sharpness float32) *SoftOnOff {
	log := float32(math.Log(float64(threshold)))
	p := &Param{Path: path + "/log_threshold", Value: op.Tensor([]float32{log, log}, 2)}
	return &SoftOnOff{Window: window, LogThreshold: p, Sharpness: sharpness}
}

// Params returns the thresholds' logarithms.
func (c *SoftOnOff) Params() []*Param { return []*Param{c.LogThreshold} }

// Thresholds returns t for each kind of cell.
func (c *SoftOnOff) Thresholds() (on, off float64) {
	logs := c.LogThreshold.Data()
	return math.Exp(float64(logs[0])), math.Exp(float64(logs[1]))
}

// Apply maps [images, rows, columns, channels] to [images, rows', columns', channels*2*neighbours].
// Each channel has its ON cells and then its OFF cells, for the neighbours row by row.
func (c *SoftOnOff) Apply(x *G.Node) *G.Node { return Sigmoid.Apply(c.drive(x)) }

// drive is what the cells' sigmoids are given.
func (c *SoftOnOff) drive(x *G.Node) *G.Node {
	g, channels := x.Graph(), x.Shape()[3]
	filters := differenceFilters(g, c.Window.Size, channels)
	cells, neighbours := filters.Shape()[3], c.Window.Size*c.Window.Size-1
	kinds := make([]int32, filters.Shape().TotalSize())
	for i := range kinds {
		kinds[i] = int32(i / neighbours % 2)
	}
	gains := op.Times(G.Must(G.Exp(op.Times(c.LogThreshold.Node(g), -1))), c.Sharpness)
	filters = op.Mul(filters, op.Take(gains, kinds, filters.Shape()...))
	bias := op.Constant(g, slices.Repeat([]float32{-c.Sharpness}, cells), cells)
	return op.Conv(x, filters, c.Window.filtering(channels), op.Finish{Bias: bias})
}

// differenceFilters give each channel's centre - neighbour, then neighbour - centre,
// in a convolution with a group for each channel.
func differenceFilters(g *G.ExprGraph, side, channels int) *G.Node {
	if side < 3 || side%2 == 0 {
		panic(fmt.Sprintf("on-off cells: a window of side %d has no centre with neighbours", side))
	}
	taps := side * side
	centre, neighbours := taps/2, taps-1
	cells := channels * 2 * neighbours
	filters := make([]float32, taps*cells)
	for cell := range cells {
		sign := float32(1)
		if off := cell/neighbours%2 == 1; off {
			sign = -1
		}
		filters[centre*cells+cell] = sign
		filters[neighbourTap(cell%neighbours, side)*cells+cell] = -sign
	}
	return op.Constant(g, filters, side, side, 1, cells)
}

// neighbourTap is the place in the window of neighbour i, which skips the centre.
func neighbourTap(i, side int) int {
	if i >= side*side/2 {
		return i + 1
	}
	return i
}

// neighbourAction is [Taps] without the centre.
func neighbourAction(side int) (a Action) {
	centre := side * side / 2
	for g, moved := range Taps(side) {
		for _, tap := range slices.Delete(moved, centre, centre+1) {
			if tap > centre {
				tap--
			}
			a[g] = append(a[g], tap)
		}
	}
	return a
}
