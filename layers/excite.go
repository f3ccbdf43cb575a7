package layers

import (
	"math/rand/v2"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Excitation is squeeze-and-excitation (Hu et al. 2018): each channel is scaled
// by a gain that a small network finds from the means of all the channels.
type Excitation struct{ Squeeze, Excite *Dense }

// NewExcitation returns a layer whose network has the given hidden width.
func NewExcitation(path string, r *rand.Rand, channels, hidden int) Excitation {
	return Excitation{
		Squeeze: NewDense(path+"/fc1", r, hidden, false, channels),
		Excite:  NewDense(path+"/fc2", r, channels, false, hidden),
	}
}

// Params returns those of the two dense layers.
func (e Excitation) Params() []*Param { return append(e.Squeeze.Params(), e.Excite.Params()...) }

// Apply keeps the shape of x, [images, rows, columns, channels].
func (e Excitation) Apply(x *G.Node) *G.Node {
	hidden := SiLU.Apply(e.Squeeze.Apply(GlobalAveragePool(x)))
	return op.Gate(x, Sigmoid.Apply(e.Excite.Apply(hidden)))
}
