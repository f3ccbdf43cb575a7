package avs

import (
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/internal/retina/onnxretina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op/onnx"
)

// EncodeONNX is [Bank.Encode] in ONNX, for package export. Every image is
// given as many scales as the largest could have; those that it lacks are zeros.
func (m *Bank) EncodeONNX(g *onnx.Graph) onnx.Features {
	images := g.Images()
	const scales = retina.Views + onnxretina.MaxLevels
	percents := append([]int{0}, m.Settings.Thresholds...)
	// measure gives a level's counts, its energy, and its contrast's three numbers.
	measure := func(l onnxretina.Level, c onnxretina.Contrast) []onnx.Value {
		sum, squares, windows := c.Sum.Cast(onnx.Float), c.Squares.Cast(onnx.Float), c.Windows.Cast(onnx.Float)
		energy := squares.Div(windows.Mul(4).Mul(l.Gain.Square()))
		return []onnx.Value{l.CountBank(c.Thresholds(percents)), onnx.Stack(0, energy, sum, squares, windows)}
	}
	out := onnxretina.Each(images, func(img onnx.Value) []onnx.Value {
		levels, views := onnxretina.Pyramid(onnxretina.Despeckle(img), func(l onnxretina.Level) []onnx.Value {
			return measure(l, l.Contrast())
		})
		var planes, counts, contrasts []onnx.Value
		for i, view := range views {
			l, windowed := view.Windowed()
			c := l.Contrast()
			measured := measure(l, c)
			counts = append(counts, measured[0].Mul(windowed.Cast(onnx.Int32)).Unsqueeze(0))
			contrasts = append(contrasts, measured[1].Mul(windowed.Cast(onnx.Float)).Unsqueeze(0))
			codes := l.Codes(c.Thresholds(percents[1:])).Mul(windowed.Cast(onnx.Float)).Transpose(1, 0, 2)
			planes = append(planes, centredONNX(codes, retina.Grid<<(retina.Views-1-i)).Reshape(-1))
		}
		all := onnx.Concat(0, append(counts, levels[0])...)
		described := describeONNX(all, onnx.Concat(0, append(contrasts, levels[1])...))
		uneven := onnx.Stack(0, asymmetricONNX(levels[0].At(0, 0), 1), asymmetricONNX(levels[0].At(0, 0), 2))
		floats := onnx.Concat(0, uneven.Cast(onnx.Float), describeCellsONNX(views[retina.Views-1]).Reshape(-1),
			described.Pad(0, 0, all.Dim(0).Mul(-1).Add(scales), 0).Reshape(-1))
		return []onnx.Value{onnx.Concat(0, planes...).Cast(onnx.Uint8), floats, uneven.Any().Not()}
	})
	length := 2 + cells*cellFacts + scales*(len(percents)*layers.Codes+facts)
	return onnx.Features{
		Bytes:  out[0].Reshape(-1, m.viewBytes()),
		Floats: out[1].Reshape(-1, length), Length: length,
		Blank: out[2].Reshape(-1),
	}
}

// centredONNX puts planes, [planes, H, W], at the centre of squares of zeros.
func centredONNX(planes onnx.Value, side int) onnx.Value {
	for axis := 1; axis <= 2; axis++ {
		spare := planes.Dim(axis).Mul(-1).Add(side)
		planes = planes.Pad(axis, spare.Div(2), spare.Sub(spare.Div(2)), 0)
	}
	return planes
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
		windows.Max(1).Mul(thinned).Min(4 * mostWindows).Log().Div(2).Sub(4),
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

// describeCellsONNX is describeCells: [Grid, Grid, cellFacts].
func describeCellsONNX(view onnxretina.View) onnx.Value {
	width, height := onnxretina.Size(view.Image)
	inward := func(n onnx.Value) onnx.Value { return n.Range().Min(n.Sub(1).Sub(n.Range())) }
	depth := inward(width).Min(inward(height).Unsqueeze(1)).Min(3).Add(1).Cast(onnx.Float).Div(4)

	pixels, half := view.Image.Cast(onnx.Float).Transpose(1, 0, 2).Op("Flatten"), width.Mul(height).Div(2)
	twiceMedian := pixels.Sorted().Slice(1, half.Sub(1), half.Add(1)).Sum(1).Unsqueeze(1)
	distance := pixels.Mul(2).Sub(twiceMedian).Abs().Greatest(0).Reshape(height, width)
	about := [cellFacts]onnx.Value{depth, distance.Mul(2).Div(distance.Greatest().Max(1))}
	return centredONNX(onnx.Stack(0, about[:]...).Mul(view.Seen.Cast(onnx.Float)), retina.Grid).Transpose(1, 2, 0)
}
