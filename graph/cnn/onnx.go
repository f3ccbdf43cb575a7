package cnn

import (
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers/op/onnx"
)

var _ graph.Exportable = (*Model)(nil)

// EncodeONNX implements [graph.Exportable].
func (m *Model) EncodeONNX(g *onnx.Graph) onnx.Features { return m.Settings.EncodeONNX(g) }

// EncodeONNX is [Settings.Encode] in ONNX.
func (s Settings) EncodeONNX(g *onnx.Graph) onnx.Features {
	if s.Fit != "pad" {
		return graph.Pixels{Size: s.Size, Crop: s.Fit == "crop"}.EncodeONNX(g)
	}
	x := g.Images().Transpose(0, 3, 1, 2)
	return onnx.Features{Bytes: letterboxONNX(x, s.Size).Cast(onnx.Uint8)}
}

// letterboxONNX is letterbox.
func letterboxONNX(x onnx.Value, side int) onnx.Value {
	longer := x.Dim(2).Max(x.Dim(3))
	scaled := func(axis int) onnx.Value { return x.Dim(axis).Mul(side).Add(longer.Div(2)).Div(longer).Max(1) }
	x = x.Resize(scaled(2), scaled(3)).Cast(onnx.Int32)
	mean := x.Sum(2, 3).Div(x.Dim(2).Mul(x.Dim(3)).Cast(onnx.Int32)).Unsqueeze(2, 3)
	x = x.Sub(mean)
	for axis := 2; axis <= 3; axis++ {
		spare := x.Graph().Of(onnx.Int64, side).Sub(x.Dim(axis))
		x = x.Pad(axis, spare.Div(2), spare.Sub(spare.Div(2)), 0)
	}
	return x.Add(mean)
}
