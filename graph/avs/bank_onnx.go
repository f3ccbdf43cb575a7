package avs

import (
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/internal/retina/onnxretina"
	"github.com/striate/striate/layers/op/onnx"
)

// EncodeONNX implements graph.Exportable.
func (m *Bank) EncodeONNX(g *onnx.Graph) onnx.Features {
	bytes, floats := m.viewBytes(), cells*cellFacts
	return m.Settings.encodeONNX(g, bytes, floats, false, func(p onnxretina.Pyramid) (_, _ onnx.Value) {
		var planes []onnx.Value
		for i, view := range p.Views {
			l, windowed := view.Windowed()
			codes := l.Codes(l.Contrast().Thresholds(m.Settings.Thresholds)).Mul(windowed.Cast(onnx.Float))
			planes = append(planes, centredONNX(codes.Transpose(1, 0, 2), viewSide>>i, 0).Reshape(-1))
		}
		return onnx.Concat(0, planes...).Cast(onnx.Uint8), describeCellsONNX(p.Views[retina.Views-1]).Reshape(-1)
	})
}

// describeCellsONNX is describeCells: [Grid, Grid, cellFacts].
func describeCellsONNX(view onnxretina.View) onnx.Value {
	width, height := onnxretina.Size(view.Image)
	inward := func(n onnx.Value) onnx.Value { return n.Range().Min(n.Sub(1).Sub(n.Range())) }
	depth := inward(width).Min(inward(height).Unsqueeze(1)).Min(3).Add(1).Cast(onnx.Float).Div(4)

	distance := aboveMedianONNX(view).Abs().Greatest(0)
	about := [cellFacts]onnx.Value{depth, distance.Mul(2).Div(distance.Greatest().Max(1))}
	return centredONNX(onnx.Stack(0, about[:]...).Mul(view.Seen.Cast(onnx.Float)), retina.Grid, 0).Transpose(1, 2, 0)
}
