package retinotopy

import (
	"fmt"
	"path"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// glance is the side at which the Where network sees the image: six pixels a cell.
const glance = 6 * Side

// where is the network that says, from a glance at the whole image, in which cell an object lies.
type where []*layers.Conv

// pools are the sides of the pooling after each convolution, which leave one place a cell.
var pools = [6]int{0: 3, 2: 2}

func newWhere(seed uint64) (w where) {
	r, channels := data.Random(seed, "where", 0), 3
	for i, outputs := range []int{16, 32, 32, 48, 48} {
		c := layers.NewConv(fmt.Sprint("where/conv", i+1), r, channels, outputs, 1, layers.Window{Size: 3, Pad: 1})
		c.B, c.Norm, c.Activation = nil, layers.NewBatchNorm(fmt.Sprint("where/bn", i+1), outputs), layers.ReLU
		w, channels = append(w, c), outputs
	}
	last := layers.NewConv("where/interest", r, channels, 1, 1, layers.Window{Size: 1})
	last.B = nil // the softmax would ignore it
	return append(w, last)
}

func (w where) params() (params []*layers.Param) {
	for _, c := range w {
		params = append(params, c.Params()...)
	}
	return params
}

// shrink takes the field to the glance's size. It averages samples that are at most two pixels apart.
func shrink(field *G.Node) *G.Node {
	images, each := field.Shape()[0], (field.Shape()[1]+2*glance-1)/(2*glance)
	square := layers.Retina{Rows: each * glance, Columns: each * glance}
	for i, n := 0, each*glance; i < n*n; i++ {
		square.Points = append(square.Points, float32(2*(i%n)+1-n)/float32(n), float32(2*(i/n)+1-n)/float32(n))
	}
	x := square.Apply(field, op.Constant(field.Graph(), slices.Repeat(wholeImage[:], images), images, 4))
	if each > 1 {
		return layers.AveragePool(x, layers.Window{Size: each, Stride: each})
	}
	return x
}

// apply maps the field to a logit for each cell.
func (w where) apply(field *G.Node, training bool) *G.Node {
	x := layers.Named("where/glance", shrink(field))
	for i, c := range w {
		if x = layers.Named(path.Dir(c.W.Path), c.Apply(x, training)); pools[i] > 0 {
			x = layers.MaxPool(x, layers.Window{Size: pools[i], Stride: pools[i]})
		}
	}
	return layers.Flatten(x)
}
