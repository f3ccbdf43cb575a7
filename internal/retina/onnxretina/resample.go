package onnxretina

import "github.com/striate/striate/layers/op/onnx"

// A scale is a retina.Scale, and a stretch a retina.Stretch.
type (
	scale   struct{ num, den onnx.Value }
	stretch struct{ black, gain onnx.Value }
)

// A filter gives each output the source pixels that it draws on, and their weights: [taps, outputs].
type filter struct{ pixels, weights onnx.Value }

// newFilter integrates retina's triangle for the outputs of an axis, from 0 up to count.
func newFilter(from, to, count onnx.Value, s scale) filter {
	reach := s.num.Max(s.den).Mul(2)
	centre := count.Range().Mul(2).Sub(to).Add(1).Mul(s.num).Add(from.Mul(s.den)) // in 1/(2 den) of a source pixel
	first := centre.Sub(reach).Div(s.den.Mul(2)).Max(0).Min(from.Sub(1))
	taps := reach.Add(s.den).Sub(1).Div(s.den).Add(1)
	j := first.Add(taps.Add(1).Range().Unsqueeze(1))
	d := j.Mul(s.den).Mul(2).Sub(centre).Max(reach.Mul(-1)).Min(reach)
	below := d.Mul(64).Mul(reach.Mul(2).Sub(d.Abs())).Div(reach.Square()) // the weight before pixel j, from -64 to 64
	below = j.Le(0).Where(-64, j.Ge(from).Where(64, below))
	weights := below.Slice(0, 1, taps.Add(1)).Sub(below.Slice(0, 0, taps))
	return filter{j.Slice(0, 0, taps).Min(from.Sub(1)), weights.Cast(onnx.Float)}
}

func (f filter) slice(from, to onnx.Value) filter {
	return filter{f.pixels.Slice(1, from, to), f.weights.Slice(1, from, to)}
}

// blend resamples the first of three axes. Two passes sum to 255 x 2^14 at most.
func (f filter) blend(x onnx.Value) onnx.Value {
	return x.At(0, f.pixels).Cast(onnx.Float).Mul(f.weights.Unsqueeze(2, 3)).Sum(0)
}

// resample is [retina.Scanner.Resample].
func resample(src, width, height onnx.Value, s scale, by stretch) onnx.Value {
	count, rows := strips(src, height)
	across, down := newFilter(src.Dim(2), width, width, s), newFilter(src.Dim(0), height, count.Mul(rows), s)
	return paint(src, height, func(top, rows onnx.Value) onnx.Value {
		tall := down.slice(top, top.Add(rows)).blend(src)
		total := across.blend(tall.Transpose(2, 0, 1)).Transpose(1, 2, 0)
		return total.Mul(1.0 / (1 << 14)).Sub(by.black).Mul(by.gain).Add(0.5).Op("Floor")
	})
}
