package avs

import (
	"github.com/striate/striate/internal/retina/onnxretina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op/onnx"
)

// EncodeONNX is [Paper.Encode] in ONNX, for package export.
func (m *Paper) EncodeONNX(g *onnx.Graph) onnx.Features {
	cells := m.OnOff()
	length := channels * cells.Levels * layers.Codes
	firstLevel := g.Of(onnx.Float, channels).Range().Mul(cells.Levels).Unsqueeze(1) // of each channel
	counts := onnxretina.Each(g.Images(), func(img onnx.Value) []onnx.Value {
		if m.Settings.Despeckle {
			img = onnxretina.Desalt(img)
		}
		shaded := g.Of(onnx.Bool, 0)
		if m.Settings.Adapt {
			shaded = onnxretina.Shaded(img)
		}
		img, thresholds := onnxretina.Focus(img, shaded, cells.Threshold)
		count := func(counts, strip, _ onnx.Value) onnx.Value {
			level := onnxretina.Centres(strip).Mul(float64(cells.Levels) / 256).Op("Floor")
			code := onnxretina.CodesWithin(strip, thresholds)
			return onnxretina.Count(counts, level.Add(firstLevel).Mul(layers.Codes).Add(code))
		}
		return []onnx.Value{onnxretina.Scan(img, g.Zeros(onnx.Int32, length), count)}
	})[0].Cast(onnx.Float).Reshape(-1, channels*cells.Levels, layers.Codes)
	contrasting := onnxretina.Contrasting(counts)
	if m.Settings.Silence {
		counts = contrasting
	}
	return onnx.Features{Floats: counts, Length: length, Blank: contrasting.Sum(1, 2).Eq(0)}
}
