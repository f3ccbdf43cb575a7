// Package conv plans convolutions, pooling and large matrix products, and runs
// them on all cores. Images are [images, rows, columns, channels] and filters
// [rows, columns, channels in a group, outputs].
//
// Every sum is taken in an order that depends on the shapes alone, so results do
// not change with the number of cores. Block sizes and the thresholds between
// methods are ours, and serve speed alone: BenchmarkLayers measures them.
package conv

import (
	"fmt"
	"math"

	"github.com/striate/striate/internal/kernel"
)

// An Axis is how a window moves down the rows, or along the columns.
type Axis struct {
	In                          int // pixels
	Size, Stride, Pad, Dilation int
	Wrap                        bool // pad with the opposite edge, not zeros
}

func (a Axis) padded() int { return a.In + 2*a.Pad }
func (a Axis) reach() int  { return (a.Size-1)*a.Dilation + 1 }

// Out is the number of places that the window takes.
func (a Axis) Out() int { return (a.padded()-a.reach())/a.Stride + 1 }

// Source is the pixel at position i of the padded axis, or -1 for a zero.
func (a Axis) Source(i int) int {
	i -= a.Pad
	switch {
	case a.Wrap:
		return (i%a.In + a.In) % a.In
	case i < 0 || i >= a.In:
		return -1
	}
	return i
}

// A Shape is all the sizes of a convolution.
type Shape struct {
	Images          int
	Y, X            Axis
	In, Out, Groups int  // channels, and the groups into which both fall
	BFloat16        bool // may serve for the factors of products
}

// Check says why a shape cannot work.
func (s Shape) Check() error {
	for _, a := range []Axis{s.Y, s.X} {
		if min(a.Size, a.Stride, a.Dilation) < 1 || a.Pad < 0 || a.reach() > a.padded() {
			return fmt.Errorf("a window of size %d, stride %d, padding %d and dilation %d does not fit %d pixels",
				a.Size, a.Stride, a.Pad, a.Dilation, a.In)
		}
	}
	if s.Groups < 1 || s.In%s.Groups != 0 || s.Out%s.Groups != 0 {
		return fmt.Errorf("%d input and %d output channels do not fall into %d groups", s.In, s.Out, s.Groups)
	}
	if max(s.Images*s.Y.padded()*s.X.padded()*s.In, s.outputs(), s.weights()) > math.MaxInt32 {
		return fmt.Errorf("a batch of %d images passes the limit of 2^31 numbers in a layer", s.Images)
	}
	return nil
}

func (s Shape) taps() int    { return s.Y.Size * s.X.Size }
func (s Shape) pixels() int  { return s.Y.Out() * s.X.Out() }
func (s Shape) inputs() int  { return s.Images * s.Y.In * s.X.In * s.In }
func (s Shape) outputs() int { return s.Images * s.pixels() * s.Out }
func (s Shape) weights() int { return s.taps() * s.In / s.Groups * s.Out }

func (s Shape) bfloat16() bool { return s.BFloat16 && kernel.HasBFloat16() }

// factors says whether products are in bfloat16. Under these widths, rounding costs more than it saves.
func (s Shape) factors() kernel.Factors {
	outputs := 32
	if s.taps() == 1 { // each input is rounded once, and not for every window
		outputs = 16
	}
	if s.bfloat16() && s.Out/s.Groups >= outputs && s.taps()*s.In/s.Groups >= 16 {
		return kernel.Rounded
	}
	return kernel.Exact
}

// A method is one way to compute a convolution and its two gradients. Each
// returns a plan, which holds tables and no results, and may run many times.
type method interface {
	forward() Plan
	inputGradient() Gradient
	weightGradient() Gradient
}

// A Plan computes y from x and w.
type Plan func(y, x, w []float32, f kernel.Finish)

// A Gradient computes dx from dy and w, or dw from x and dy.
type Gradient func(out, a, b []float32)

func (s Shape) method() method {
	switch {
	case s.Groups > 1 && s.Groups == s.In && s.In == s.Out:
		return depthwise{s}
	case winograd{s}.pays():
		return winograd{s}
	case narrow{direct{s}}.pays():
		return narrow{direct{s}}
	}
	return direct{s}
}

// Forward plans the convolution.
func (s Shape) Forward() Plan {
	run, outputs, inputs, weights := s.method().forward(), s.outputs(), s.inputs(), s.weights()
	return func(y, x, w []float32, f kernel.Finish) {
		if f.Addend != nil {
			f.Addend = f.Addend[:outputs]
		}
		run(y[:outputs], x[:inputs], w[:weights], f)
	}
}

// InputGradient plans dx from dy and w.
func (s Shape) InputGradient() Gradient {
	return s.method().inputGradient().checked(s.inputs(), s.outputs(), s.weights())
}

// WeightGradient plans dw from x and dy.
func (s Shape) WeightGradient() Gradient {
	return s.method().weightGradient().checked(s.weights(), s.inputs(), s.outputs())
}

// checked bounds the arrays that the tables will reach into.
func (g Gradient) checked(outs, as, bs int) Gradient {
	return func(out, a, b []float32) { g(out[:outs], a[:as], b[:bs]) }
}

// A loop takes count steps of a size.
type loop struct{ count, step int }

// grid returns the offsets that nested loops reach, the outermost being first.
func grid(loops ...loop) []int32 {
	table := []int32{0}
	for _, l := range loops {
		next := make([]int32, 0, len(table)*l.count)
		for _, offset := range table {
			for i := range l.count {
				next = append(next, offset+int32(i*l.step))
			}
		}
		table = next
	}
	return table
}
