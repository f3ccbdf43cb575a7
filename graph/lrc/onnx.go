package lrc

import "github.com/striate/striate/layers/op/onnx"

// EncodeONNX implements graph.Exportable.
func (e ends) EncodeONNX(g *onnx.Graph) onnx.Features { return e.front.EncodeONNX(g) }
