package layers

import (
	"hash/fnv"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Dropout zeroes elements at random, and scales up the rest to keep their mean.
type Dropout struct {
	Path  string  // layers with different paths drop independently
	Rate  float64 // the chance of a zero, from 0 up to but not 1
	Whole bool    // drop whole images: stochastic depth, on a residual branch
}

// Apply keeps x's shape. seeds has a number for each image, which decides what is
// dropped, so give it new ones at each step. Outside training, pass nil: nothing is dropped.
func (d Dropout) Apply(x, seeds *G.Node) *G.Node {
	if seeds == nil || d.Rate == 0 {
		return x
	}
	stream := fnv.New64a()
	stream.Write([]byte(d.Path))
	return op.Dropout(x, seeds, d.Rate, d.Whole, stream.Sum64())
}
