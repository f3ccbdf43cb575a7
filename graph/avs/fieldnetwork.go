package avs

import (
	"fmt"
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

	network
}

// guideBins is the number of angles at which the guide gives lengths.
const guideBins = 16

func newFieldNetwork(r *rand.Rand, s FieldSettings) *fieldNetwork {
	n := &fieldNetwork{network: network{reach: 16}} // a pixel may lie at the edge of its coarsest cell
	b, cones := networkBuilder{&n.network, r}, coneStages(s.Somas)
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

// population reads four angle bins, at 22.5° and each 45° on, as a vector, and passes the confidence. It does so for
// each of a cell's pixels at once: [4 x 5, 4 x 4].
func population(g *G.ExprGraph) *G.Node {
	pixel := [5][4]float32{{1, 1}, {-1, 1}, {-1, -1}, {1, -1}, {2: 1}}
	table := make([]float32, 20*16)
	for row := range 20 {
		copy(table[16*row+4*(row/5):], pixel[row%5][:])
	}
	return op.Constant(g, table, 20, 16)
}

func (n *fieldNetwork) apply(cones [retina.Octaves]*G.Node) fieldOutputs {
	down4 := n.down4.apply(cones[0], cones[1])
	down8 := n.down8.apply(down4, cones[2])
	up8 := n.up8.apply(n.down16.apply(down8, cones[3]), down8)
	tuned := n.tuned[1].Apply(n.tuned[0].Apply(up8, nil), nil)
	fine2 := n.fine2.apply(cones[0])
	up2 := n.up2.apply(n.fine4.apply(up8, down4, fine2), fine2)
	vectors := op.MatMul(n.vectors.Apply(up2, nil), population(up2.Graph()))
	return fieldOutputs{
		lengths: layers.Named("lengths", n.lengths.Apply(tuned, nil)),
		guide:   n.guide.Apply(up2, nil),
		vectors: layers.Named("vectors", op.Reshape(vectors, append(up2.Shape().Clone()[:3], 4, 4)...)),
	}
}
