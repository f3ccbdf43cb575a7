package layers

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Dense is a fully connected layer on the last axis: x W + B. It may take
// several inputs, as if they were joined.
type Dense struct {
	W       []*Param // [inputs, outputs], one for each input
	B       *Param   // [outputs]
	Rectify bool
}

// NewDense returns a layer with He's uniform weights and no bias yet learned.
func NewDense(path string, r *rand.Rand, outputs int, rectify bool, inputs ...int) *Dense {
	d := &Dense{B: NewParam(path+"/b", r, 0, outputs), Rectify: rectify}
	fanIn := 0
	for _, n := range inputs {
		fanIn += n
	}
	for i, n := range inputs {
		name := path + "/w"
		if len(inputs) > 1 {
			name += fmt.Sprint(i)
		}
		d.W = append(d.W, NewParam(name, r, float32(math.Sqrt(6/float64(fanIn))), n, outputs))
	}
	return d
}

// Params returns the weights, then the bias.
func (d *Dense) Params() []*Param { return append(slices.Clone(d.W), d.B) }

// Apply maps [..., inputs] to [..., outputs].
func (d *Dense) Apply(xs ...*G.Node) *G.Node {
	g := xs[0].Graph()
	return op.Linear(xs, Nodes(g, d.W), d.B.Node(g), d.Rectify)
}

// Network is dense layers in turn, all but the last rectified. After the cones,
// it is the paper's learnable orientation network.
type Network []*Dense

// NewNetwork returns a network whose layers have the given widths, inputs first.
func NewNetwork(path string, r *rand.Rand, widths ...int) Network {
	var n Network
	for i, outputs := range widths[1:] {
		n = append(n, NewDense(fmt.Sprint(path, "/", i), r, outputs, i < len(widths)-2, widths[i]))
	}
	return n
}

// Params returns those of each layer in turn.
func (n Network) Params() (params []*Param) {
	for _, d := range n {
		params = append(params, d.Params()...)
	}
	return params
}

// Apply maps [..., first width] to [..., last width].
func (n Network) Apply(x *G.Node) *G.Node {
	for _, d := range n {
		x = d.Apply(x)
	}
	return x
}
