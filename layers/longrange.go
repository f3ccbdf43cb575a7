package layers

import (
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
)

// LongRange is a convolution with long-range connections (Baek, Park and Paik): a
// dilated 3 x 3 convolution that skips it, and is added before its activation.
//
//	Activation(Local(x) + Skip(x))
//
// The two lie side by side, so the network is no deeper than it was.
type LongRange struct{ Local, Skip *Conv }

// NewLongRange adds a skip to a convolution of odd size that is padded by half its
// reach, as most are. The skip has taps that are dilation pixels apart (see
// [Field.Beyond]), its channels in groups, and a norm if local has. It starts
// silent, so a trained network answers as it did.
func NewLongRange(path string, r *rand.Rand, local *Conv, dilation, groups int) LongRange {
	w, shape := local.Window, local.W.Value.Shape()
	if 2*w.Pad != (w.Size-1)*max(w.Dilation, 1) {
		panic("long range: the convolution must be padded by half its reach")
	}
	w.Size, w.Pad, w.Dilation = 3, dilation, dilation
	skip := NewConv(path, r, shape[2]*local.Groups, shape[3], groups, w)
	skip.B = nil
	if local.Norm == nil {
		clear(skip.W.Data())
	} else {
		skip.Norm = NewBatchNorm(path+"/norm", shape[3])
		clear(skip.Norm.W.Data())
	}
	return LongRange{local, skip}
}

// Params returns the convolution's, then the skip's.
func (l LongRange) Params() []*Param { return slices.Concat(l.Local.Params(), l.Skip.Params()) }

// Apply is [Conv.Apply] with the skip.
func (l LongRange) Apply(x *G.Node, training bool) *G.Node {
	return l.Local.Residual(x, l.Skip.Apply(x, training), training)
}

// A Field is the receptive field of a layer's units, in pixels of the image: its
// side, and the step from one unit's to the next. The image's own is {1, 1}.
type Field struct{ Side, Step int }

// After returns the field that a convolution or a pooling leaves.
func (f Field) After(w Window) Field {
	return Field{f.Side + (w.Size-1)*max(w.Dilation, 1)*f.Step, f.Step * max(w.Stride, 1)}
}

// Beyond returns the least dilation at which a skip's outer taps see no pixel that w sees.
func (f Field) Beyond(w Window) int {
	return w.Size/2*max(w.Dilation, 1) + (f.Side+f.Step-1)/f.Step
}
