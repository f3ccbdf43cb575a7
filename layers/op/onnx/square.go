package onnx

// A Fit is how an oblong image is made square.
type Fit int

// The fits.
const (
	Stretch   Fit = iota // scale each axis by itself
	Crop                 // take the middle
	Letterbox            // scale the whole, and centre it on its mean colour
)

// Fitted resizes Uint8 images, [N, H, W, C], to squares, [N, C, side, side], as data.Resize does.
//
// OpenCV has no antialiased Resize, no integers, and no shapes but those that are fixed in the file. So each axis is
// a product with a matrix of weights, and the lengths are counted in floats, from the pixels themselves.
func (x Value) Fitted(side int, fit Fit) Value {
	g := x.g
	// OpenCV takes free lengths for 0 as it loads a file, which it cannot slice, until they are broadcast with 1.
	x = x.Transpose(0, 3, 1, 2).Cast(Float).Mul(Const(g, Float, []int{1}, 1, 1, 1, 1))
	rows, columns := newScaling(x, 2, side), newScaling(x, 3, side)
	shorter, longer := rows.length.Min(columns.length), rows.length.Max(columns.length)
	for _, s := range []*scaling{&rows, &columns} {
		switch fit {
		case Crop:
			s.old, s.from = s.old.Sub(half(s.length.Sub(shorter))), shorter
		case Letterbox:
			s.to = s.length.Mul(side).Add(half(longer)).Div(longer).Op("Floor").Max(1)
			s.new = s.new.Sub(half(s.to.Mul(-1).Add(side)))
		}
	}
	y := rows.weights().MatMul(x).MatMul(columns.weights().Transpose(0, 1, 3, 2))
	y = y.Add(0.5013).Op("Floor") // just over a half, so that ties go up however they were summed
	if fit == Letterbox {
		y = fillWithMean(y, within(rows.new, rows.to).Mul(within(columns.new, columns.to).Transpose(0, 1, 3, 2)))
	}
	return y.Cast(Uint8)
}

// A scaling takes a part of an axis to a part of a square's side. Its values have four axes; two are shown.
type scaling struct {
	ones     Value // [length, 1], to sum with: once OpenCV's ReduceSum has met a length of 1, it never sums again
	length   Value // of the whole axis
	from, to Value // the lengths of the two parts
	old      Value // each pixel's place in the first part: [1, length]
	new      Value // each of the square's in the second: [side, 1]
}

// newScaling stretches the whole of axis 2 or 3.
func newScaling(x Value, axis, side int) scaling {
	line := x.Op("Slice", []int{0, 0, 0}, []int{1, 1, 1}, []int{0, 1, 5 - axis})
	if axis == 2 {
		line = line.Transpose(0, 1, 3, 2)
	}
	ones, places := line.Mul(0).Add(1), make([]int, side)
	for i := range places {
		places[i] = i
	}
	column := ones.Transpose(0, 1, 3, 2)
	length := ones.MatMul(column)
	return scaling{
		ones: column, length: length, from: length, to: Const(x.g, Float, []int{side}, 1, 1, 1, 1),
		old: ones.Op("CumSum", x.g.Of(Int64, 3)).Sub(1), new: Const(x.g, Float, places, 1, 1, side, 1),
	}
}

// weights are the triangles of a bilinear filter that widens when it shrinks: [side, length]. Distances are in units
// of 1/to of an old pixel, in which they are exact.
func (s scaling) weights() Value {
	distance := s.old.Add(0.5).Mul(s.to).Sub(s.new.Add(0.5).Mul(s.from)).Abs()
	w := s.from.Max(s.to).Sub(distance).Op("Relu").Mul(within(s.old, s.from))
	return w.Div(w.MatMul(s.ones).Max(0.5)).Mul(within(s.new, s.to))
}

// fillWithMean gives the pixels that are not inside, which are 0, the mean of the others, rounded down.
func fillWithMean(x, inside Value) Value {
	count := inside.Op("ReduceSum", []int{2, 3})
	meanOf := func(x Value) Value { return x.Op("ReduceSum", []int{2, 3}).Div(count).Op("Floor") }
	mean := meanOf(x)
	mean = mean.Add(meanOf(x.Sub(mean.Mul(inside)))) // the first sum may pass 2^24, and be rounded
	return x.Add(mean.Mul(inside.Mul(-1).Add(1)))
}

// within is 1 where a whole number i has 0 ≤ i < n, and otherwise 0.
func within(i, n Value) Value { return i.Add(1).Min(n.Sub(i)).Min(1).Op("Relu") }

func half(n Value) Value { return n.Mul(0.5).Op("Floor") }
