package avs

import (
	"image"
	"math"

	"github.com/striate/striate/internal/retina/onnxretina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op/onnx"
)

// EncodeONNX implements graph.Exportable.
func (m *Detector) EncodeONNX(g *onnx.Graph) onnx.Features {
	area := pyramidArea(image.Pt(viewSide, viewSide))
	bytes := colours * m.cones.banks() * area
	floats := colours*area/4 + sheetSide*sheetSide*brightnessFacts + layers.LineSide*layers.LineSide
	f := m.Settings.encodeONNX(g, bytes, floats, true, func(p onnxretina.Pyramid) (_, _ onnx.Value) {
		// As in brightMiddle.
		above := aboveMedianONNX(p.Views[1])
		dark := above.Cast(onnx.Int64).Mul(bumpsONNX(above)).Sum(1, 2).Lt(0).Unsqueeze(1, 2)
		view := planesONNX(p.Views[0])
		view, above = dark.Where(view.Mul(-1).Add(255), view), dark.Where(above.Mul(-1), above)

		var codes, contrasts []onnx.Value
		frames := centredONNX(view, viewSide, math.NaN()).Unsqueeze(1)
		for _, sight := range onnxretina.Look(frames, m.cones.thresholds) {
			codes, contrasts = append(codes, sight.Codes.Op("Flatten")), append(contrasts, sight.Contrast.Op("Flatten"))
		}
		seen := p.Views[0].Seen.Cast(onnx.Float)
		shares := sharesONNX(onnx.Concat(1, contrasts...).Unsqueeze(0)).Mul(seen)
		brightness, lines := brightnessONNX(above).Mul(seen), linesONNX(p.Large)
		return onnx.Concat(1, codes...).Cast(onnx.Float).Mul(seen).Cast(onnx.Uint8).Reshape(-1),
			onnx.Concat(0, shares.Reshape(-1), brightness.Reshape(-1), lines.Reshape(-1))
	})
	// ONNX Runtime cannot add convolutions of an empty batch.
	f.Count = f.Bytes.Dim(0)
	spare := f.Count.Eq(0).Cast(onnx.Int64)
	f.Bytes, f.Floats = f.Bytes.Pad(0, 0, spare, 0), f.Floats.Pad(0, 0, spare, 0)
	return f
}

// bumpsONNX is the product of bump down and across, for planes of [channels, H, W]: Int64, [H, W].
func bumpsONNX(planes onnx.Value) onnx.Value {
	bump := func(n onnx.Value) onnx.Value {
		odd := n.Range().Mul(2).Add(1)
		return odd.Mul(n.Mul(2).Sub(odd))
	}
	return bump(planes.Dim(1)).Unsqueeze(1).Mul(bump(planes.Dim(2)))
}

// centralityONNX is bumpsONNX, from 0 to 1.
func centralityONNX(planes onnx.Value) onnx.Value {
	return bumpsONNX(planes).Cast(onnx.Float).Div(planes.Dim(1).Mul(planes.Dim(2)).Cast(onnx.Float).Square())
}

// brightnessONNX is describeBrightness, from what aboveMedianONNX gives.
func brightnessONNX(above onnx.Value) onnx.Value {
	distance := above.Abs().Greatest(0)
	furthest := distance.Greatest().Max(1)
	about := [brightnessFacts]onnx.Value{
		distance.Mul(0).Add(1), centralityONNX(above), distance.Div(furthest), above.Sum(0).Div(furthest.Mul(colours)),
	}
	return centredONNX(onnx.Stack(0, about[:]...), sheetSide, 0).Transpose(1, 2, 0)
}

// linesONNX is encodeLines.
func linesONNX(view onnxretina.View) onnx.Value {
	grey := planesONNX(view).Sum(0).Unsqueeze(0)
	mean := grey.Cast(onnx.Double).Op("ReduceMean").Cast(onnx.Float)
	return centredONNX(grey.Sub(mean).Mul(centralityONNX(grey)), layers.LineSide, 0).Mul(view.Seen.Cast(onnx.Float))
}
