package onnxretina

import (
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers/op/onnx"
)

// Shaded is [retina.Shaded].
func Shaded(img onnx.Value) onnx.Value {
	g, green := img.Graph(), img.At(1, 1)
	width, height := Size(img)
	step := func(side onnx.Value) onnx.Value { return side.Add(retina.Lattice - 1).Div(retina.Lattice) }
	dx, dy := step(width), step(height)
	// lattice is the pixels that lie so far right and down from each place.
	lattice := func(right, down any) onnx.Value {
		ends := g.List(height.Sub(dy.Mul(2)).Add(down), width.Sub(dx.Mul(2)).Add(right))
		return green.Op("Slice", g.List(down, right), ends, []int{0, 1}, g.List(dy, dx)).Cast(onnx.Float)
	}
	distance := func(right, down any) onnx.Value { return lattice(right, down).Sub(lattice(0, 0)).Abs() }
	near, far := distance(1, 0).Add(distance(0, 1)), distance(dx.Mul(2), 0).Add(distance(0, dy.Mul(2)))
	votes := far.Sub(near).Op("Sign").Mul(near.Op("Sign"))
	lean := votes.Sum()
	return lean.Mul(lean.Abs()).Gt(votes.Abs().Sum().Mul(retina.Significance * retina.Significance))
}

// Focus is [retina.Scanner.Focus] if shaded holds. Otherwise it returns img, and plain for both thresholds.
// They are floats: [near, diagonal].
func Focus(img, shaded onnx.Value, plain int) (focused, thresholds onnx.Value) {
	g := img.Graph()
	visit := func(i onnx.Value, state []onnx.Value) (next, _ []onnx.Value) {
		level, focused, thresholds, most := state[0], state[1], state[2], state[3]
		level = i.Eq(0).If(func() onnx.Value { return level.Op("Identity") }, func() onnx.Value {
			half := scale{g.Of(onnx.Int64, 2), g.Of(onnx.Int64, 1)}
			unchanged := stretch{g.Of(onnx.Float, 0), g.Of(onnx.Float, 1)}
			return resample(level, level.Dim(2).Div(2), level.Dim(0).Div(2), half, unchanged)
		})
		contrast := Level{Image: level}.Contrast()
		energy := contrast.Squares.Cast(onnx.Float)
		better := energy.Gt(most)
		focused = better.If(
			func() onnx.Value { return level.Op("Identity") },
			func() onnx.Value { return focused.Op("Identity") })
		thresholds = better.Where(contrast.Thresholds([]int{retina.NearPercent, 100}).Reshape(2), thresholds)
		return []onnx.Value{level, focused, thresholds, most.Max(energy).Div(retina.ScaleGain)}, nil
	}
	levels := halvings(img, retina.CoarsestSide+1).Add(1).Mul(shaded.Cast(onnx.Int64))
	start := []onnx.Value{img, img, onnx.Const(g, onnx.Float, []int{plain, plain}, 2), g.Of(onnx.Float, -1)}
	end, _ := levels.Loop(start, visit)
	return end[1], end[2]
}

// CodesWithin is [retina.Scanner.CodesWithin], for the thresholds that [Focus] gives.
func CodesWithin(strip, thresholds onnx.Value) onnx.Value {
	excess := Differences(strip)
	for bit, d := range excess {
		excess[bit] = d.Sub(thresholds.At(0, bit%2))
	}
	return OnOff(excess, 0)
}
