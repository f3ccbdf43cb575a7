package avs

import (
	"fmt"
	"math"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// A stage sums a convolution of each of its inputs, and passes that through residual 3x3 layers.
type stage struct {
	path     string
	side     int           // of its cells, in pixels
	channels layers.Action // of its output
	inputs   []stageInput
	blocks   []*layers.TiedConv
}

type stageInput struct {
	conv    *layers.TiedConv
	coarser bool // and so doubled after the convolution
}

// coneStages describe the cones' octaves, for the stages that take them.
func coneStages(somas int) (octaves [retina.Octaves]stage) {
	for octave := range octaves {
		octaves[octave] = stage{side: 2 << octave, channels: layers.Regular(somas)}
	}
	return octaves
}

// A network is what the stages of an orientation network add up to.
type network struct {
	params []*layers.Param
	reach  int // how far, in pixels, an output may depend on the inputs
}

// A networkBuilder gathers the weights of a network as it is made.
type networkBuilder struct {
	*network
	random *rand.Rand
}

func (b networkBuilder) conv(path string, in, out layers.Action, size, stride int, gain float64) *layers.TiedConv {
	window := layers.Window{Size: size, Stride: stride, Pad: (size - stride) / 2}
	c := layers.NewTiedConv("network/"+path, b.random, in, out, window, gain)
	b.params = append(b.params, c.Params()...)
	return c
}

// stage returns one that takes the given stages, which may be as fine as it, twice as fine or twice as coarse.
// A coarser one comes first, since what is summed so far is doubled with it.
func (b networkBuilder) stage(path string, side, features, depth int, from ...stage) stage {
	s := stage{path: "network/" + path, side: side, channels: layers.Regular(features)}
	gain := 1 / math.Sqrt(float64(len(from)))
	for i, in := range from {
		size, stride := 1, 1
		if in.side < side {
			size, stride = 2, 2
		} else if len(from) == 1 { // alone, it needs its neighbours
			size = 3
		}
		conv := b.conv(fmt.Sprint(path, "/input", i+1), in.channels, s.channels, size, stride, gain)
		s.inputs = append(s.inputs, stageInput{conv, in.side > side})
	}
	s.inputs[len(from)-1].conv.Activation = layers.ReLU
	for i := range depth {
		block := b.conv(fmt.Sprint(path, "/block", i+1), s.channels, s.channels, 3, 1, 0.4)
		block.Activation = layers.ReLU
		s.blocks = append(s.blocks, block)
	}
	b.reach += depth * side
	return s
}

// apply takes the outputs of the stages that s was made from.
func (s stage) apply(inputs ...*G.Node) (x *G.Node) {
	for i, in := range s.inputs {
		if x = in.conv.Apply(inputs[i], x); in.coarser {
			x = op.Double(x)
		}
	}
	for _, block := range s.blocks {
		x = block.Apply(x, x)
	}
	return layers.Named(s.path, x)
}

// head returns a layer whose outputs start near a bias.
func (b networkBuilder) head(path string, in, out layers.Action, bias float32) *layers.TiedConv {
	c := b.conv(path, in, out, 1, 1, 0.1)
	for i := range c.B.Data() {
		c.B.Data()[i] = bias
	}
	return c
}
