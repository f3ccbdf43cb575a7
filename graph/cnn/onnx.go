package cnn

import "github.com/striate/striate/internal/onnx"

// EncodeONNX is Encode, for package export.
func (m *Model) EncodeONNX(images onnx.Value) onnx.Features { return m.Settings.EncodeONNX(images) }

// EncodeONNX is [Settings.Encode], for package export.
func (s Settings) EncodeONNX(images onnx.Value) onnx.Features {
	x := images.Transpose(0, 3, 1, 2).Cast(onnx.Float)
	if s.Fit == "pad" {
		return onnx.Features{Bytes: letterboxONNX(x, s.Size).Cast(onnx.Uint8)}
	}
	if s.Fit == "crop" {
		side := x.Dim(2).Min(x.Dim(3))
		for axis := 2; axis <= 3; axis++ {
			start := x.Dim(axis).Sub(side).Div(2)
			x = x.Slice(axis, start, start.Add(side))
		}
	}
	return onnx.Features{Bytes: resizeONNX(x, s.Size, s.Size).Cast(onnx.Uint8)}
}

// resizeONNX is data.Resize, with its rounding, on floats of [images, 3, rows, columns].
func resizeONNX(x onnx.Value, height, width any) onnx.Value {
	x = x.Op("Resize", nil, nil, x.Graph().List(height, width), onnx.Attr("axes", []int{2, 3}),
		onnx.Attr("mode", "linear"), onnx.Attr("antialias", 1), onnx.Attr("exclude_outside", 1))
	return x.Add(0.5013).Op("Floor")
}

// letterboxONNX is letterbox.
func letterboxONNX(x onnx.Value, side int) onnx.Value {
	longer := x.Dim(2).Max(x.Dim(3))
	scaled := func(axis int) onnx.Value { return x.Dim(axis).Mul(side).Add(longer.Div(2)).Div(longer).Max(1) }
	x = resizeONNX(x, scaled(2), scaled(3)).Cast(onnx.Int32)
	mean := x.Sum(2, 3).Div(x.Dim(2).Mul(x.Dim(3)).Cast(onnx.Int32)).Unsqueeze(2, 3)
	x = x.Sub(mean)
	for axis := 2; axis <= 3; axis++ {
		spare := x.Graph().Of(onnx.Int64, side).Sub(x.Dim(axis))
		x = x.Pad(axis, spare.Div(2), spare.Sub(spare.Div(2)), 0)
	}
	return x.Add(mean)
}
