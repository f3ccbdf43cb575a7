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
	fit := map[string]onnx.Fit{"pad": onnx.Letterbox, "crop": onnx.Crop, "stretch": onnx.Stretch}[s.Fit]
	return onnx.Features{Bytes: g.Images().Fitted(s.Size, fit)}
}
