package avs

import (
	"fmt"
	"math"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// A fieldNetwork is a [Field]'s orientation network: two U-Nets (Ronneberger et al. 2015) that follow turns and
// mirrors. A stage is named for the side of its cells, in pixels.
//
// The coarse net goes 4, 8, 16, 8, each of the first three fed by an octave of dendrites, and gives the lengths. The
// fine net goes 2, 4, 2 with the coarse one's context, and gives the vectors. A map that wants no angles skips it.
type fieldNetwork struct {
	down4, down8, down16, up8 stage
	fine2, fine4, up2         stage

	// tuned are layers of cells that each prefer an angle, from which the lengths are read. Without them, the
	// histogram of a grating is drawn by some degrees toward the few angles that the features prefer.
	tuned [2]*layers.TiedConv

	lengths, vectors *layers.TiedConv
	// guide gives lengths in cells of 2 pixels. Only training asks for them, as a richer lesson than one angle a pixel.
	guide *layers.TiedConv

	params []*layers.Param
	reach  int // how far, in pixels, an output may depend on the inputs
}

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

// guideBins is the number of angles at which the guide gives lengths.
const guideBins = 16

// A networkBuilder gathers the weights of a network as it is made.
type networkBuilder struct {
	*fieldNetwork
	random *rand.Rand
}

func (b networkBuilder) conv(path string, in, out layers.Action, size, stride int, gain float64) *layers.TiedConv {
	window := layers.Window{Size: size, Stride: stride, Pad: (size - stride) / 2}
	c := layers.NewTiedConv("network/"+path, b.random, in, out, window, gain)
	b.params = append(b.params, c.Params()...)
	return c
}

// stage returns one that takes the given stages, which may be as fine as it, twice as fine or twice as coarse.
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

func newFieldNetwork(r *rand.Rand, s FieldSettings) *fieldNetwork {
	var cones [retina.Octaves]stage
	for octave := range cones {
		cones[octave] = stage{side: 2 << octave, channels: layers.Regular(s.Somas)}
	}
	// A coarser input comes first, since what is summed so far is doubled with it.
	n := &fieldNetwork{reach: 16} // a pixel may lie at the edge of its coarsest cell
	b := networkBuilder{n, r}
	n.down4 = b.stage("down4", 4, s.Coarse[0], 1, cones[0], cones[1])
	n.down8 = b.stage("down8", 8, s.Coarse[1], 1, n.down4, cones[2])
	n.down16 = b.stage("down16", 16, s.Coarse[2], 2, n.down8, cones[3])
	n.up8 = b.stage("up8", 8, s.Coarse[1], 2, n.down16, n.down8)
	n.fine2 = b.stage("fine2", 2, s.Fine[0], 0, cones[0])
	n.fine4 = b.stage("fine4", 4, s.Fine[1], s.Depth, n.up8, n.down4, n.fine2)
	n.up2 = b.stage("up2", 2, s.Fine[0], 1, n.fine4, n.fine2)

	tuned := layers.AngleBins(3 * orientation.CellBins)
	for i, in := range []layers.Action{n.up8.channels, tuned} {
		n.tuned[i] = b.conv(fmt.Sprint("tuned", i+1), in, tuned, 1, 1, 0.8)
		n.tuned[i].Activation = layers.ReLU
	}
	// The biases are the logarithms of usual lengths.
	n.lengths = b.head("lengths", tuned, layers.AngleBins(orientation.CellBins), -2)
	n.guide = b.head("guide", n.up2.channels, layers.AngleBins(guideBins), -4)
	pixel := layers.AngleBins(4).Beside(layers.Invariant(1))
	n.vectors = b.head("vectors", n.up2.channels, layers.Taps(2).Of(pixel), 0)
	return n
}

// fieldOutputs are the network's answers, for images of H x W pixels.
type fieldOutputs struct {
	lengths *G.Node // their logarithms: [N, H/8, W/8, CellBins]
	guide   *G.Node // the same: [N, H/2, W/2, guideBins]
	// vectors are [N, H/2, W/2, 2x2 pixels, 4]: two parts along (cos 2θ, sin 2θ), the logit of the confidence, and 0.
	vectors *G.Node
}

// population reads four angle bins, at 22.5° and each 45° on, as a vector, and passes the confidence.
var population = []float32{
	1, 1, 0, 0,
	-1, 1, 0, 0,
	-1, -1, 0, 0,
	1, -1, 0, 0,
	0, 0, 1, 0,
}

func (n *fieldNetwork) apply(cones [retina.Octaves]*G.Node) fieldOutputs {
	down4 := n.down4.apply(cones[0], cones[1])
	down8 := n.down8.apply(down4, cones[2])
	up8 := n.up8.apply(n.down16.apply(down8, cones[3]), down8)
	tuned := n.tuned[1].Apply(n.tuned[0].Apply(up8, nil), nil)
	fine2 := n.fine2.apply(cones[0])
	up2 := n.up2.apply(n.fine4.apply(up8, down4, fine2), fine2)
	bins := op.Reshape(n.vectors.Apply(up2, nil), append(up2.Shape().Clone()[:3], 4, 5)...)
	return fieldOutputs{
		lengths: layers.Named("lengths", n.lengths.Apply(tuned, nil)),
		guide:   n.guide.Apply(up2, nil),
		vectors: layers.Named("vectors", op.MatMul(bins, op.Constant(up2.Graph(), population, 5, 4))),
	}
}
