package avs

import (
	"fmt"
	"image"
	"math/rand/v2"
	"sync"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// cones are the front end of a [Field] and of a [Detector], from the on-off cells to the cone AND. In each colour
// channel, each octave has a bank of ON cells and one of OFF cells at each threshold. Each bank has somas of its own,
// in eight turned and mirrored copies.
type cones struct {
	thresholds []float32
	somas      int // in a bank
	dendrite   *layers.Dendrite
	control    *layers.Dense // in the dendrite's place, or nil
	// copies picks, for each octave, its table for op.PoolCodes from the responses to the 256 codes.
	copies [retina.Octaves][]int32
}

func (c *cones) banks() int { return 2 * len(c.thresholds) }

// coneSettings are those of a model's settings that shape its cones.
type coneSettings struct {
	Thresholds      []int
	Somas, Branches int
	Convolution     bool
}

// newCones gives its dendrites a path.
func newCones(path string, r *rand.Rand, s coneSettings) *cones {
	c := &cones{somas: s.Somas}
	for _, t := range s.Thresholds {
		c.thresholds = append(c.thresholds, float32(t)/100)
	}
	neurons := retina.Octaves * c.banks() * s.Somas
	if s.Convolution {
		// A branch has 16 weights, and a filter 8 and a bias.
		c.control = layers.NewDense("convolution", r, neurons*((16*s.Branches+4)/9), true, 8)
	} else {
		c.dendrite = layers.NewDendrite(path, r, neurons, s.Branches, 8)
		c.dendrite.Soften()
	}
	for octave := range c.copies {
		c.copies[octave] = make([]int32, 0, 8*s.Somas*c.banks()*layers.Codes)
		for group := 0; group < 8*s.Somas; group += kernel.ResponseGroup {
			for i := range c.banks() * layers.Codes {
				for unit := group; unit < group+kernel.ResponseGroup; unit++ {
					index := c.responseIndex(octave, i/layers.Codes, unit, uint8(i))
					c.copies[octave] = append(c.copies[octave], int32(index))
				}
			}
		}
	}
	return c
}

// unmoved is, for each symmetry and code, the code that the symmetry moves to it.
var unmoved = func() (codes [8][layers.Codes]int) {
	for g, symmetry := range layers.Symmetries() {
		for code := range layers.Codes {
			codes[g][symmetry.Move(uint8(code))] = code
		}
	}
	return codes
}()

// responseIndex finds a unit's response to a code among the responses. Unit 8s + g is soma s after symmetry g, which
// answers as soma s would before it.
func (c *cones) responseIndex(octave, bank, unit int, code uint8) int {
	return ((unmoved[unit%8][code]*retina.Octaves+octave)*c.banks()+bank)*c.somas + unit/8
}

func conePath(octave int) string { return fmt.Sprint("cone/", octave+1) }

func (c *cones) params() []*layers.Param {
	if c.control != nil {
		return c.control.Params()
	}
	return c.dendrite.Params()
}

// responses are those of every bank's somas to each code: [256, octaves*banks*somas].
func (c *cones) responses(g *G.ExprGraph) *G.Node {
	if c.control != nil {
		filters := c.control.Apply(op.Input(g, "onoff", ringInputs()))
		return op.Times(layers.Membrane(filters, retina.Octaves*c.banks()*c.somas), 0.25)
	}
	return c.dendrite.Tabulate(g, ringInputs())
}

var retinas = sync.Pool{New: func() any { return new(retina.Adapted) }}

// encode appends the codes of a tile, for each channel and octave, and then each channel's share of the contrast.
// If reduced is not nil, it is given each channel's rows from [retina.Adapted.Reduced].
func (c *cones) encode(
	img *data.Image, frame, tile image.Rectangle, f *graph.Features, reduced func(channel, y int, row []float32),
) {
	eye := retinas.Get().(*retina.Adapted)
	defer retinas.Put(eye)
	area := pyramidArea(tile.Size())
	codes, shares := f.GrowBytes(img.Channels*c.banks()*area), f.GrowFloats(img.Channels*area/4)
	contrasts := shares
	for channel := range img.Channels {
		var sights [retina.Octaves]retina.Sight
		for octave := range sights {
			n := tile.Dx() * tile.Dy() >> (2 * octave)
			sights[octave] = retina.Sight{Codes: codes[:c.banks()*n], Contrast: contrasts[:n/4]}
			codes, contrasts = codes[c.banks()*n:], contrasts[n/4:]
		}
		if eye.Look(sights, img, channel, frame, tile, c.thresholds); reduced != nil {
			eye.Reduced(func(y int, row []float32) { reduced(channel, y, row) })
		}
	}
	shareEnergy(shares, img.Channels)
}

// pyramidArea is the number of pixels in all the octaves of a tile.
func pyramidArea(size image.Point) (area int) {
	for octave := range retina.Octaves {
		area += size.X * size.Y >> (2 * octave)
	}
	return area
}

// shareEnergy turns each channel's contrasts into its shares of their squares. Where none has any, they are equal.
func shareEnergy(contrasts []float32, channels int) {
	if channels == 1 {
		vek32.Ones_Into(contrasts, len(contrasts))
		return
	}
	n := len(contrasts) / channels
	for i := range n {
		var total float64
		for j := i; j < len(contrasts); j += n {
			total += float64(contrasts[j]) * float64(contrasts[j])
		}
		for j := i; j < len(contrasts); j += n {
			if total > 0 {
				contrasts[j] = float32(float64(contrasts[j]) * float64(contrasts[j]) / total)
			} else {
				contrasts[j] = 1 / float32(channels)
			}
		}
	}
}

// offset takes a pool of centred and halved responses to (1 + S)/2.
func (c *cones) offset() float32 { return 0.5 * (1 + 2*float32(c.banks())) }

// pool takes what encode wrote for a tile, with room for the codes of so many channels. Its shares are the last floats.
func (c *cones) pool(p *graph.Pass, size image.Point, room int) [retina.Octaves]*G.Node {
	return c.join(p, size, room, p.Tail("shares", pyramidArea(size)/4))
}

// join returns each octave's responses, summed over the banks and over 2x2 pixels, and joined by the cone AND:
// [N, h/2, w/2, 8 somas]. The shares are [N, channels, cells].
func (c *cones) join(p *graph.Pass, size image.Point, room int, shares *G.Node) (joined [retina.Octaves]*G.Node) {
	codes := make([][retina.Octaves]*G.Node, room)
	for channel := range codes {
		for octave := range retina.Octaves {
			name := fmt.Sprintf("codes/%d/%d", channel+1, octave+1)
			codes[channel][octave] = p.Bytes(name, c.banks(), size.Y>>octave, size.X>>octave)
		}
	}
	cells := pyramidArea(size) / 4
	// Somas start near a half. Centred and halved, their sums suit the network; the AND takes them as they were.
	channels, responses := shares.Shape()[1], op.Times(op.Plus(c.responses(p.Graph), -0.5), 0.5)
	shares = op.Reshape(shares, p.Shape.Batch, -1)
	first := 0 // of the octave's cells
	for octave := range joined {
		groups := 8 * c.somas / kernel.ResponseGroup
		table := op.Take(responses, c.copies[octave], groups, c.banks(), layers.Codes, kernel.ResponseGroup)
		n := size.X * size.Y >> (2*octave + 2)
		var pooled, weights G.Nodes
		for channel := range channels {
			pooled = append(pooled, op.PoolCodes(table, codes[channel][octave]))
			weights = append(weights, op.Columns(shares, channel*cells+first, channel*cells+first+n))
		}
		and := pooled[0]
		if channels > 1 {
			and = op.WeightedProduct(pooled, weights, c.offset())
		}
		joined[octave] = layers.Named(conePath(octave), and)
		first += n
	}
	return joined
}
