package layers

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers/op"
)

// DendriteConvSettings shape a [DendriteConv]. A model may embed them in its own.
type DendriteConvSettings struct {
	Window   int  `json:"window" range:"1 31" help:"side of the somas' window, in pixels"`
	Stride   int  `json:"stride" range:"1 31" help:"pixels from one window to the next"`
	Pad      int  `json:"pad" range:"0 15" help:"zeros added on each side"`
	Somas    int  `json:"somas" range:"1 256" help:"dendritic neurons, not counting tied copies"`
	Branches int  `json:"branches" range:"1 64" help:"branches on each soma"`
	Tied     bool `json:"tied" help:"give each soma eight copies, turned and mirrored, that share its weights"`
	Silence  bool `json:"silence" help:"silence windows in which no neighbour differs from the centre"`

	OnOff     bool    `json:"onoff" help:"put ON and OFF cells before the synapses, and learn their threshold"`
	Threshold float32 `json:"threshold" range:"1e-6 1e6" help:"the cells' threshold at the start; white is 1"`
	Sharpness float32 `json:"sharpness" range:"0.01 1e6" help:"steepness of the cells, for each threshold of contrast"`

	DendriteSettings
}

// DendriteConvDefaults returns the settings of a plain layer with a 3x3 window. The numbers are ours.
func DendriteConvDefaults() DendriteConvSettings {
	return DendriteConvSettings{
		Window: 3, Stride: 1, Somas: 8, Branches: 2, Threshold: 0.1, Sharpness: 4,
		DendriteSettings: DendriteDefaults(),
	}
}

// DendriteConv is a dendritic convolution: the same [Dendrite] on every window of real-valued
// images. The frames of a film are channels.
type DendriteConv struct {
	Window Window
	// Dendrite has a synapse on each pixel and channel, [rows, columns, channels], or on each of the Cells.
	Dendrite *Dendrite
	Cells    *SoftOnOff // or nil
	// Tied makes output 8s + g soma s after symmetry g, as in [Regular]. The outputs then follow
	// a turn or a mirror of the image, if the stride leaves the same margin on every side.
	Tied bool
	// Channels says how the input's channels follow one. It starts as [Invariant]. After another
	// tied layer, set it to that layer's [DendriteConv.Outputs].
	Channels Action
	// Silence gives 0 where no neighbour differs from the centre, or by more than the Cells' threshold.
	Silence bool
}

// startingSlope was chosen on smooth bars. With gentler synapses a branch is nearly linear,
// and its sum over an image says nothing of shape. Steeper ones start saturated.
const startingSlope = 3

// NewDendriteConv returns a layer whose somas start in the middle of their range, where they can learn.
func NewDendriteConv(path string, r *rand.Rand, channels int, s DendriteConvSettings) (*DendriteConv, error) {
	if err := settings.Check(s); err != nil {
		return nil, err
	}
	if channels < 1 {
		return nil, fmt.Errorf("%s: a dendritic convolution needs a channel or more, and has %d", path, channels)
	}
	if (s.OnOff || s.Silence) && (s.Window%2 == 0 || s.Window == 1) {
		return nil, fmt.Errorf("setting window: onoff and silence need a centre with neighbours, "+
			"so an odd side of 3 or more, not %d", s.Window)
	}
	c := &DendriteConv{
		Window: Window{Size: s.Window, Stride: s.Stride, Pad: s.Pad},
		Tied:   s.Tied, Channels: Invariant(channels), Silence: s.Silence,
	}
	inputs, typical := s.Window*s.Window*channels, float32(0.5)
	if s.OnOff {
		c.Cells = NewSoftOnOff(path+"/onoff", c.Window, s.Threshold, s.Sharpness)
		inputs, typical = 2*(inputs-channels), 0 // most cells are at rest
	}
	c.Dendrite = s.New(path, r, s.Somas, s.Branches, inputs)
	c.Dendrite.soften(typical, startingSlope)
	return c, nil
}

// Params returns those of the synapses, then of any cells.
func (c *DendriteConv) Params() []*Param {
	if c.Cells == nil {
		return c.Dendrite.Params()
	}
	return append(c.Dendrite.Params(), c.Cells.Params()...)
}

// Outputs says how the output's channels follow a turn or a mirror, if the layer is tied. Its Len is their number.
func (c *DendriteConv) Outputs() Action {
	if c.Tied {
		return Regular(c.Dendrite.Somas)
	}
	return Invariant(c.Dendrite.Somas)
}

// Apply maps [images, rows, columns, channels] to [images, rows', columns', somas]. It is the
// fast form of [DendriteConv.Definition], and stores nothing for each synapse at each pixel.
func (c *DendriteConv) Apply(x *G.Node) *G.Node {
	return c.respond(x, func(x *G.Node, window Window, w, q *G.Node) *G.Node {
		d := c.Dendrite
		z := op.Branches(x, op.Times(w, d.Synapse.K), op.Times(q, -d.Synapse.K), window.axes())
		return d.Soma.onBranches(Named(d.Path+"/branch", z), c.Outputs().Len())
	})
}

// Definition is Apply as a graph of gorgonia's own sigmoids and products, on one row for each window.
// It is slow and large, but every synapse's output is a node.
func (c *DendriteConv) Definition(x *G.Node) *G.Node {
	return c.respond(x, func(x *G.Node, window Window, w, q *G.Node) *G.Node {
		d, windows := c.Dendrite, unfold(x, window)
		shape := windows.Shape()
		y := Named(d.Path+"/synapse", d.Synapse.through(op.Reshape(windows, -1, shape[3]), w, q))
		o := d.Soma.Apply(Membrane(Branch(y), c.Outputs().Len()))
		return op.Reshape(o, shape[0], shape[1], shape[2], -1)
	})
}

// respond puts the cells, the tying and the silencing around a form of the neurons.
func (c *DendriteConv) respond(x *G.Node, neurons func(x *G.Node, window Window, w, q *G.Node) *G.Node) *G.Node {
	g, path := x.Graph(), c.Dendrite.Path
	if x.Dims() != 4 || x.Shape()[3] != c.Channels.Len() {
		panic(fmt.Sprintf("%s: the input is %v, not [images, rows, columns, %d]", path, x.Shape(), c.Channels.Len()))
	}
	w, q := c.Dendrite.Synapse.weights(g)
	if c.Tied {
		w, q = c.copies(w), c.copies(q)
	}
	var o, contrasts *G.Node
	if c.Cells != nil {
		contrasts = c.Cells.drive(x)
		o = neurons(Named(path+"/onoff", Sigmoid.Apply(contrasts)), Window{Size: 1}, w, q)
	} else {
		o = neurons(x, c.Window, w, q)
	}
	if c.Silence {
		if c.Cells == nil {
			filters := differenceFilters(g, c.Window.Size, c.Channels.Len())
			contrasts = op.Conv(x, filters, c.Window.filtering(c.Channels.Len()), op.Finish{})
		}
		o = op.Mul(o, anyPositive(contrasts, c.Outputs().Len()))
	}
	return Named(path+"/soma", o)
}

// copies turns the free somas' weights into those of all their copies.
func (c *DendriteConv) copies(weights *G.Node) *G.Node {
	branches, inputs := c.Dendrite.size()
	axes := []Action{c.Outputs(), Invariant(branches), Taps(c.Window.Size), c.Channels}
	if c.Cells != nil {
		onAndOff := Invariant(2)
		axes = []Action{c.Outputs(), Invariant(branches), c.Channels, onAndOff, neighbourAction(c.Window.Size)}
	}
	index, _ := Tie(axes...)
	return op.Take(weights, index, len(index)/inputs, inputs)
}

// unfold puts each window's pixels side by side: [images, rows', columns', Size*Size*channels].
func unfold(x *G.Node, window Window) *G.Node {
	channels := x.Shape()[3]
	inputs := window.Size * window.Size * channels
	identity := make([]float32, inputs*inputs)
	for i := range inputs {
		identity[i*inputs+i] = 1
	}
	filters := op.Constant(x.Graph(), identity, window.Size, window.Size, channels, inputs)
	return op.Conv(x, filters, window.filtering(1), op.Finish{})
}

// anyPositive is 1 where any channel of x is over 0, and otherwise 0, in each of width channels.
func anyPositive(x *G.Node, width int) *G.Node {
	ones := func(rows, columns int) *G.Node {
		return op.Constant(x.Graph(), slices.Repeat([]float32{1}, rows*columns), rows, columns)
	}
	sum := op.MatMul(ReLU.Apply(x), ones(x.Shape()[3], 1))
	return op.MatMul(G.Must(G.Sign(sum)), ones(1, width))
}

// Circuit reads the free somas as logic, given a name for each channel. An input is named by its
// channel, any cell, and its place from the centre with y down, as in "red(1,0)" or "red ON(1,0)".
func (c *DendriteConv) Circuit(channels ...string) []Neuron {
	side, inputs := c.Window.Size, []Input{}
	add := func(name string, tap int) {
		at := image.Pt(tap%side-side/2, tap/side-side/2)
		inputs = append(inputs, Input{Name: name + at.String(), Graded: true, At: at})
	}
	if c.Cells == nil {
		for i := range side * side * c.Channels.Len() {
			add(channels[i%c.Channels.Len()], i/c.Channels.Len())
		}
		return c.Dendrite.Circuit(inputs...)
	}
	for channel := range c.Channels.Len() {
		for _, cell := range []string{" ON", " OFF"} {
			for i := range side*side - 1 {
				add(channels[channel]+cell, neighbourTap(i, side))
			}
		}
	}
	return c.Dendrite.Circuit(inputs...)
}
