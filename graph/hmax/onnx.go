package hmax

import (
	"fmt"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op/onnx"
)

// EncodeONNX is [Model.Encode] in ONNX, for package export. It makes C2 an output of its own.
func (m *Model) EncodeONNX(g *onnx.Graph) onnx.Features {
	images := g.Images()
	// The loop serves a batch of no images, which Resize does not.
	each := images.Dim(0).Map(func(n onnx.Value) []onnx.Value {
		rgb := images.At(0, n).Cast(onnx.Float)
		grey := rgb.MatMul(onnx.Const(g, onnx.Float, luma[:], 3)).Add(128).Div(256).Op("Floor")
		isBlank := grey.Least().Eq(grey.Greatest())
		bands := m.c1ONNX(m.Settings.scaleONNX(isBlank.Where(0, grey.Div(255)).Unsqueeze(0, 1)))
		distances := make([]onnx.Value, len(m.S2))
		for i, s := range m.S2 {
			distances[i] = nearestONNX(s, bands)
		}
		return []onnx.Value{onnx.Concat(0, distances...), isBlank}
	})
	c2 := each[0].Reshape(-1, m.Settings.features()).Div(-2 * m.Settings.Sigma * m.Settings.Sigma).Op("Exp")
	g.Output("c2", c2, "N", m.Settings.features())
	return onnx.Features{Floats: c2, Length: m.Settings.features(), Blank: each[1].Reshape(-1)}
}

// scaleONNX takes and returns [1, 1, H, W].
func (s Settings) scaleONNX(pix onnx.Value) onnx.Value {
	height, width := pix.Dim(2), pix.Dim(3)
	if s.Height == 0 {
		complaint := fmt.Sprintf("the image must be at least %dx%[1]d", s.leastSide())
		return pix.Require(height.Min(width).Ge(s.leastSide()), complaint)
	}
	width = width.Mul(2 * s.Height).Add(height).Div(height.Mul(2)).Min(mostAspect * s.Height).Max(s.leastSide())
	down, across := weightsONNX(height, pix.Graph().Of(onnx.Int64, s.Height)), weightsONNX(pix.Dim(3), width)
	return down.MatMul(pix).MatMul(across.Transpose(1, 0))
}

// weightsONNX is the matrix, [to, from], that resamples one axis through a triangle.
func weightsONNX(from, to onnx.Value) onnx.Value {
	centres := func(n, unit onnx.Value) onnx.Value { return n.Range().Mul(2).Add(1).Mul(unit) }
	distance := centres(to, from).Unsqueeze(1).Sub(centres(from, to)).Abs()
	w := from.Max(to).Mul(2).Sub(distance).Cast(onnx.Float).Max(0)
	return w.Div(w.Sum(1).Unsqueeze(1))
}

// c1ONNX returns each band as [1, angles, height, width].
func (m *Model) c1ONNX(pix onnx.Value) (bands []onnx.Value) {
	g := pix.Graph()
	simple := func(n int) onnx.Value {
		var filters []float32
		side := 0
		for a := range layers.GaborAngles {
			var filter []float32
			filter, side = layers.Gabor(n, a)
			filters = append(filters, filter...)
		}
		r := side / 2
		x := pix.Op("Pad", []int{0, 0, r, r, 0, 0, r, r}, onnx.Attr("mode", "edge"))
		norm := windowSums(x.Square(), side).Add(float64(side*side) * layers.Dark * layers.Dark).Op("Sqrt")
		gabors := g.Weights(fmt.Sprint("s1/", side), filters, layers.GaborAngles, 1, side, side)
		return x.Op("Conv", gabors).Abs().Div(norm)
	}
	for b := range layers.GaborSizes / 2 {
		step := layers.BandStride(b)
		window, strides := onnx.Attr("kernel_shape", []int{2 * step, 2 * step}), onnx.Attr("strides", []int{step, step})
		band := simple(2*b).Max(simple(2*b+1)).Op("MaxPool", window, strides)
		if half := m.Settings.Contrast; half > 0 {
			band = band.Div(band.Square().Sum(1).Add(half * half).Op("Sqrt"))
		}
		if margin := m.Settings.Margin; margin > 0 {
			band = band.Op("Pad", []int{0, 0, margin, margin, 0, 0, margin, margin})
		}
		bands = append(bands, band.Named(fmt.Sprint("c1/", b)))
	}
	return bands
}

// windowSums adds the one channel of x under each square window.
func windowSums(x onnx.Value, side int) onnx.Value {
	across := x.Op("AveragePool", onnx.Attr("kernel_shape", []int{1, side}))
	return across.Op("AveragePool", onnx.Attr("kernel_shape", []int{side, 1})).Mul(side * side)
}

// nearestONNX is the least mean squared distance from each prototype p to any patch x: |x|² - 2 x·p + |p|².
func nearestONNX(s layers.S2, bands []onnx.Value) onnx.Value {
	const far = 1000 // a cell, for a band that is too small, that no prototype is near
	side := s.Side()
	p := s.Prototypes
	prototypes := bands[0].Graph().Weights(p.Path, p.Data(), p.Value.Shape()...).Transpose(3, 2, 0, 1)
	least := make([]onnx.Value, len(bands))
	for b, x := range bands {
		for axis := 2; axis < 4; axis++ {
			x = x.Pad(axis, 0, x.Dim(axis).Mul(-1).Add(side).Max(0), far)
		}
		least[b] = windowSums(x.Square().Sum(1).Unsqueeze(1), side).Sub(x.Op("Conv", prototypes).Mul(2)).Least(2, 3)
	}
	distance := onnx.Concat(0, least...).Least(0).Add(prototypes.Square().Sum(1, 2, 3))
	return distance.Max(0).Div(side * side * layers.GaborAngles)
}
