package avs

import (
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/internal/retina/onnxretina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op/onnx"
)

// encodeONNX is see and encodeScales, after so many bytes and floats of the model's own. Every image is
// given as many scales as the largest could have; those that it lacks are zeros.
func (s TextureSettings) encodeONNX(
	g *onnx.Graph, bytes, floats int, sampled bool, own func(onnxretina.Pyramid) (bytes, floats onnx.Value),
) onnx.Features {
	const scales = retina.Views + onnxretina.MaxLevels
	percents := append([]int{0}, s.Thresholds...)
	// measure gives a level's counts, and then its energy, its contrast's three numbers and its spacing.
	measure := func(l onnxretina.Level) []onnx.Value {
		c := l.Contrast()
		sum, squares, windows := c.Sum.Cast(onnx.Float), c.Squares.Cast(onnx.Float), c.Windows.Cast(onnx.Float)
		energy := squares.Div(windows.Mul(4).Mul(l.Gain.Square()))
		spacing := c.Sum.Mul(0).Add(1)
		if sampled {
			spacing = c.Spacing()
		}
		about := onnx.Stack(0, energy, sum, squares, windows, spacing.Cast(onnx.Float))
		return []onnx.Value{l.CountBank(spacing, c.Thresholds(percents)), about}
	}
	out := onnxretina.Each(g.Images(), func(img onnx.Value) []onnx.Value {
		p := onnxretina.NewPyramid(onnxretina.Despeckle(img), layers.LineSide, measure)
		var counts, contrasts []onnx.Value
		for _, view := range p.Views {
			l, windowed := view.Windowed()
			measured := measure(l)
			counts = append(counts, measured[0].Mul(windowed.Cast(onnx.Int32)).Unsqueeze(0))
			contrasts = append(contrasts, measured[1].Mul(windowed.Cast(onnx.Float)).Unsqueeze(0))
		}
		all, finest := onnx.Concat(0, append(counts, p.Levels[0])...), p.Levels[0].At(0, 0)
		described := describeONNX(all, onnx.Concat(0, append(contrasts, p.Levels[1])...))
		described = described.Pad(0, 0, all.Dim(0).Mul(-1).Add(scales), 0).Reshape(-1)
		uneven := onnx.Stack(0, asymmetricONNX(finest, 1), asymmetricONNX(finest, 2))
		bytes, floats := own(p)
		return []onnx.Value{bytes, onnx.Concat(0, floats, uneven.Cast(onnx.Float), described), uneven.Any().Not()}
	})
	length := floats + 2 + scales*(len(percents)*layers.Codes+facts)
	return onnx.Features{
		Bytes:  out[0].Reshape(-1, bytes),
		Floats: out[1].Reshape(-1, length), Length: length,
		Blank: out[2].Reshape(-1),
	}
}

// centredONNX puts planes, [planes, H, W], at the centre of squares of a value.
func centredONNX(planes onnx.Value, side int, fill float64) onnx.Value {
	rows, columns := planes.Dim(1).Mul(-1).Add(side), planes.Dim(2).Mul(-1).Add(side) // to spare
	top, left := rows.Div(2), columns.Div(2)
	return planes.Op("Pad", planes.Graph().List(0, top, left, 0, rows.Sub(top), columns.Sub(left)), fill)
}

// planesONNX is a view as floats: [channels, H, W].
func planesONNX(view onnxretina.View) onnx.Value {
	return view.Image.Cast(onnx.Float).Transpose(1, 0, 2)
}

// aboveMedianONNX is twice each pixel of [planesONNX], less its channel's twiceMedian.
func aboveMedianONNX(view onnxretina.View) onnx.Value {
	pixels := planesONNX(view).Op("Flatten")
	half := pixels.Dim(1).Div(2)
	twiceMedian := pixels.Sorted().Slice(1, half.Sub(1), half.Add(1)).Sum(1)
	return planesONNX(view).Mul(2).Sub(twiceMedian.Unsqueeze(1, 2))
}

// describeONNX is thin and describe, for every scale: [scales, counts then facts].
func describeONNX(counts, contrasts onnx.Value) onnx.Value {
	energy, sum, squares, windows := contrasts.At(1, 0), contrasts.At(1, 1), contrasts.At(1, 2), contrasts.At(1, 3)
	counted := counts.Sum(2).Greatest(1).Max(mostWindows).Cast(onnx.Float)
	thinned := counts.Graph().Of(onnx.Float, mostWindows).Div(counted)
	i, exists := counts.Dim(0).Range(), windows.Gt(0).Cast(onnx.Float)
	about := [facts]onnx.Value{
		exists,
		i.Lt(retina.Views).Cast(onnx.Float),
		i.Eq(retina.Views).Cast(onnx.Float),
		windows.Max(1).Mul(thinned).Div(contrasts.At(1, 4).Max(1)).Min(4 * mostWindows).Log().Div(2).Sub(4),
		energy.Div(energy.Greatest().Max(1e-9)).Add(0.003).Log().Div(2),
		sum.Square().Div(windows.Mul(squares).Mul(4).Add(1)).Add(0.001).Log().Div(2).Add(1),
		sum.Div(squares.Add(1)),
	}
	scaled := counts.Cast(onnx.Float).Op("Flatten").Mul(thinned.Unsqueeze(1))
	return onnx.Concat(1, scaled, onnx.Stack(1, about[:]...).Mul(exists.Unsqueeze(1)))
}

// asymmetricONNX is asymmetric, as a Bool.
func asymmetricONNX(counts onnx.Value, part int) onnx.Value {
	var moved, signs []int
	for _, s := range layers.Symmetries() {
		signs = append(signs, s.Signs()[part])
		for code := range layers.Codes {
			moved = append(moved, int(s.Move(uint8(code))))
		}
	}
	g := counts.Graph()
	copies := counts.Cast(onnx.Int64).At(1, onnx.Const(g, onnx.Int64, moved, len(signs), layers.Codes))
	return copies.Mul(onnx.Const(g, onnx.Int64, signs, len(signs), 1)).Sum(1).Eq(0).Not().Any()
}
