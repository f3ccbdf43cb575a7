package retinotopy

import (
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers/op/onnx"
)

var _ graph.Exportable = (*Model)(nil)

// EncodeONNX implements [graph.Exportable]. An image's floats are each cell's window, then its width and height.
func (m *Model) EncodeONNX(g *onnx.Graph) onnx.Features {
	var centres []float32
	for cell := range cells {
		w := frame{2, 2}.window(frame{2, 2}.fixation(cell))
		centres = append(centres, w[0], w[1])
	}
	images := g.Images()
	xy := onnx.Const(g, onnx.Float, centres, cells, 2)
	size := g.List(images.Dim(2), images.Dim(1)).Cast(onnx.Float)
	diameter := xy.Abs().Mul(-1).Add(1).Mul(size).Least(1).Max(1) // the most that stays in the image
	windows := onnx.Concat(1, xy, diameter.Unsqueeze(1).Div(size))
	floats := onnx.Concat(0, windows.Reshape(-1), size).Unsqueeze(0)

	f := m.Settings.stretch().EncodeONNX(g)
	f.Floats, f.Length = floats.Op("Tile", g.List(images.Dim(0), 1)), 4*cells+2
	return f
}
