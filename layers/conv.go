package layers

import (
	"math"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Wrap names the axes that are padded with their opposite edge, not with zeros,
// as the angle of a log-polar image must be.
type Wrap int

// The axes that can wrap, which may be joined with |.
const (
	WrapRows    Wrap = 1 << iota // the last row is above the first
	WrapColumns                  // the last column is left of the first
)

// A Window is a square that moves over images, [images, rows, columns, channels].
type Window struct {
	Size     int
	Stride   int // 0 for 1
	Pad      int // pixels added on each side
	Dilation int // pixels from one tap to the next; 0 for 1
	Wrap     Wrap
}

func (w Window) axes() op.Window {
	rows := op.Axis{Size: w.Size, Stride: max(w.Stride, 1), Pad: w.Pad, Dilation: max(w.Dilation, 1)}
	columns := rows
	rows.Wrap, columns.Wrap = w.Wrap&WrapRows != 0, w.Wrap&WrapColumns != 0
	return op.Window{rows, columns}
}

func (w Window) filtering(groups int) op.Filtering {
	return op.Filtering{Window: w.axes(), Groups: groups}
}

// Conv is a convolution with what usually follows it, computed together:
//
//	Activation(Norm(x * W) + B + residual)
//
// Like PyTorch's, it does not flip its filters.
type Conv struct {
	Window     Window
	W          *Param     // [Size, Size, inputs/Groups, outputs]
	B          *Param     // [outputs], or nil
	Norm       *BatchNorm // or nil; it has its own bias, so B is then left out
	Groups     int        // of channels, each filtered apart from the others
	Activation Activation
	BFloat16   bool // see [op.Filtering]
}

func (c *Conv) filtering() op.Filtering {
	return op.Filtering{Window: c.Window.axes(), Groups: c.Groups, BFloat16: c.BFloat16}
}

// NewConv returns a layer with He's uniform weights, and a bias of 0.
func NewConv(path string, r *rand.Rand, inputs, outputs, groups int, window Window) *Conv {
	limit := math.Sqrt(6 / float64(window.Size*window.Size*inputs/groups))
	w := NewParam(path+"/w", r, float32(limit), window.Size, window.Size, inputs/groups, outputs)
	return &Conv{Window: window, W: w, B: NewParam(path+"/b", r, 0, outputs), Groups: groups}
}

// Params returns the weights, then the bias or the norm's.
func (c *Conv) Params() []*Param {
	switch {
	case c.Norm != nil:
		return append([]*Param{c.W}, c.Norm.Params()...)
	case c.B != nil:
		return []*Param{c.W, c.B}
	}
	return []*Param{c.W}
}

// Apply maps [images, rows, columns, inputs] to [images, rows', columns', outputs].
// Only a norm minds whether this is training.
func (c *Conv) Apply(x *G.Node, training bool) *G.Node { return c.Residual(x, nil, training) }

// Residual is Apply with a residual, of the output's shape, added before the activation.
func (c *Conv) Residual(x, residual *G.Node, training bool) *G.Node {
	g, f := x.Graph(), op.Finish{Residual: residual, Act: c.Activation}
	convolve := func(f op.Finish) *G.Node { return op.Conv(x, c.W.Node(g), c.filtering(), f) }
	switch {
	case c.Norm != nil && training:
		return c.Norm.normalise(convolve(op.Finish{}), f)
	case c.Norm != nil:
		f.Scale, f.Bias = c.Norm.fold(g)
	case c.B != nil:
		f.Bias = c.B.Node(g)
	}
	return convolve(f)
}

// Pooled is [MaxPool] of Apply. It is quicker where the activation can follow
// the pooling, and only the pools' winners need a gradient.
func (c *Conv) Pooled(x *G.Node, pool Window, training bool) *G.Node {
	if c.Norm != nil || c.B == nil || c.Activation == SiLU {
		return MaxPool(c.Apply(x, training), pool)
	}
	g := x.Graph()
	return c.Activation.Apply(op.PooledConv(x, c.W.Node(g), c.B.Node(g), c.filtering(), pool.axes()))
}

// MaxPool is the largest of each window, in each channel. Padding with zeros takes no part.
func MaxPool(x *G.Node, w Window) *G.Node { return op.MaxPool(x, w.axes()) }

// AveragePool is the mean of each window, its padding included, in each channel.
func AveragePool(x *G.Node, w Window) *G.Node { return op.AveragePool(x, w.axes()) }

// GlobalAveragePool is the mean of each channel: [images, rows, columns, channels] -> [images, channels].
func GlobalAveragePool(x *G.Node) *G.Node { return op.Average(x) }

// Flatten makes a row of each image. Gorgonia's Reshape shares memory that a later op may overwrite.
func Flatten(x *G.Node) *G.Node { return op.Reshape(x, x.Shape()[0], -1) }
