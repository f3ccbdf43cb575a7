package layers

import (
	"math"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Convergent links an image to a square sheet of units that lies over it. Each unit
// sees the square of pixels under it, moved inwards at the edges. Unlike a
// convolution's, every unit has weights of its own.
type Convergent struct {
	W          *Param // [Side, Side, field, field, channels]
	B          *Param // [Side × Side]
	Activation Activation
}

// NewConvergent returns a layer with He's uniform weights, and a bias of 0.
func NewConvergent(path string, r *rand.Rand, side, field, channels int) *Convergent {
	limit := math.Sqrt(6 / float64(field*field*channels))
	w := NewParam(path+"/w", r, float32(limit), side, side, field, field, channels)
	return &Convergent{W: w, B: NewParam(path+"/b", r, 0, side*side)}
}

// Params returns the weights, then the bias.
func (c *Convergent) Params() []*Param { return []*Param{c.W, c.B} }

// Apply maps [images, rows, columns, channels] to [images, Side × Side], row by row.
func (c *Convergent) Apply(x *G.Node) *G.Node {
	g, shape := x.Graph(), c.W.Value.Shape()
	side, field, channels := shape[0], shape[2], shape[4]
	if x.Dims() != 4 || x.Shape()[3] != channels || min(x.Shape()[1], x.Shape()[2]) < field {
		panic("convergent: the images do not fit the units' fields")
	}
	rows, columns := x.Shape()[1], x.Shape()[2]
	corner := func(unit, pixels int) int {
		centre := (float64(unit) + 0.5) * float64(pixels) / float64(side)
		first := int(math.Round(centre - float64(field)/2))
		return max(0, min(first, pixels-field))
	}
	ends := make([]float32, 0, 2*len(c.W.Data()))
	for unit := range side * side {
		top, left := corner(unit/side, rows), corner(unit%side, columns)
		for y := top; y < top+field; y++ {
			for i := range field * channels {
				ends = append(ends, float32((y*columns+left)*channels+i), float32(unit))
			}
		}
	}
	links := op.Constant(g, ends, len(ends)/2, 2)
	return op.Sparse(x, c.W.Node(g), links, op.Finish{Bias: c.B.Node(g), Act: c.Activation})
}
