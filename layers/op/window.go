package op

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/conv"
	"github.com/striate/striate/layers/op/onnx"
)

// A Window is how a filter moves down the rows, then along the columns.
type Window [2]Axis

// An Axis is how a window moves in one direction. Its lengths are in pixels.
type Axis struct {
	Size     int  // taps
	Stride   int  // from one place to the next, at least 1
	Pad      int  // added on each side
	Dilation int  // from one tap to the next, at least 1
	Wrap     bool // pad with the opposite edge, not zeros
}

func (a Axis) along(pixels int) conv.Axis {
	return conv.Axis{In: pixels, Size: a.Size, Stride: a.Stride, Pad: a.Pad, Dilation: a.Dilation, Wrap: a.Wrap}
}

// over returns the sizes of the window's sweep over x, [N, H, W, C], and the shape of its result.
func (w Window) over(x *G.Node, kind string, outputs, groups int) (conv.Shape, tensor.Shape) {
	need(x.Dims() == 4, kind, x)
	s := conv.Shape{Images: x.Shape()[0], In: last(x), Out: outputs, Groups: groups}
	s.Y, s.X = w[0].along(x.Shape()[1]), w[1].along(x.Shape()[2])
	if err := s.Check(); err != nil {
		panic(kind + ": " + err.Error())
	}
	return s, tensor.Shape{s.Images, s.Y.Out(), s.X.Out(), outputs}
}

// pooling is over, for a window that takes each channel alone.
func (w Window) pooling(x *G.Node, kind string) (conv.Shape, tensor.Shape) {
	for _, a := range w {
		if 2*a.Pad > a.Size || a.Dilation != 1 {
			panic(kind + ": a window can have no dilation, and no more padding than half its size")
		}
	}
	return w.over(x, kind, last(x), last(x))
}

// slideONNX applies an operator that moves a window over images as s says. The result has its channels first.
func slideONNX(kind string, s conv.Shape, images onnx.Value, args ...any) onnx.Value {
	x := channelsFirst(images)
	var pads, dilations []int
	for i, a := range []conv.Axis{s.Y, s.X} {
		if a.Wrap {
			ring := make([]int, a.In+2*a.Pad)
			for j := range ring {
				ring[j] = a.Source(j)
			}
			x = x.Op("Gather", ring, onnx.Attr("axis", 2+i))
			a.Pad = 0
		}
		// OpenCV's depthwise 3x3 is wrong on a single pixel. Taps that meet only padding can as well lie further out,
		// where it takes another path.
		if kind == "Conv" && s.Groups > 1 && a.In == 1 && a.Size == 3 && a.Pad == 1 && a.Dilation == 1 {
			a.Pad, a.Dilation = 2, 2
		}
		pads, dilations = append(pads, a.Pad), append(dilations, a.Dilation)
	}
	return x.Op(kind, append(args,
		onnx.Attr("kernel_shape", []int{s.Y.Size, s.X.Size}),
		onnx.Attr("strides", []int{s.Y.Stride, s.X.Stride}),
		onnx.Attr("pads", append(pads, pads...)),
		onnx.Attr("dilations", dilations),
	)...)
}

// ONNX has channels first and we have them last. Runtimes cancel the transposes between layers.
func channelsFirst(x onnx.Value) onnx.Value { return x.Transpose(0, 3, 1, 2) }
func channelsLast(x onnx.Value) onnx.Value  { return x.Transpose(0, 2, 3, 1) }
