package onnxretina

import (
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers/op/onnx"
)

// MaxLevels is the depth of the deepest pyramid of an image under 2^31 pixels, the most that counts hold.
const MaxLevels = 12

// A Level is an image at one scale.
type Level struct {
	Image onnx.Value
	Gain  onnx.Value // Float
}

// A View is a level with a fixed long side. One that would be empty holds any pixels, and is not Seen.
type View struct {
	Level
	Seen onnx.Value
}

// A Pyramid is what [retina.Scanner.Pyramid] gives, and more.
type Pyramid struct {
	Levels []onnx.Value // in place of the levels, stacks of what was measured of each
	Views  [retina.Views]View
	Large  View // [retina.Scanner.View]
}

func fullRange(img onnx.Value) stretch {
	low, high := img.Least().Cast(onnx.Int64), img.Greatest().Cast(onnx.Int64)
	return stretch{low.Cast(onnx.Float), img.Graph().Of(onnx.Int64, 255).Div(high.Sub(low).Max(1)).Cast(onnx.Float)}
}

// viewOf resamples a level to a long side.
func viewOf(level onnx.Value, side int, by stretch) View {
	width, height := Size(level)
	long := width.Max(height)
	fit := func(n onnx.Value) onnx.Value { return n.Mul(side).Add(long.Mul(2)).Div(long.Mul(8)).Mul(8) }
	view := resample(level, fit(width).Max(8), fit(height).Max(8), scale{long, long.Graph().Of(onnx.Int64, side)}, by)
	return View{Level{view, by.gain}, fit(width.Min(height)).Gt(0)}
}

// NewPyramid measures each level of an image. Its large view has the given long side.
func NewPyramid(img onnx.Value, largeSide int, measure func(Level) []onnx.Value) (p Pyramid) {
	g, full := img.Graph(), fullRange(img)
	number := func(n int) onnx.Value { return g.Of(onnx.Int64, n) }
	stretchIf := func(first onnx.Value) stretch {
		return stretch{first.Where(full.black, 0), first.Where(full.gain, 1)}
	}
	halve := func(src, first onnx.Value) onnx.Value {
		return resample(src, src.Dim(2).Div(2), src.Dim(0).Div(2), scale{number(2), number(1)}, stretchIf(first))
	}

	halvings := halvings(img, retina.HalveFrom)
	descend := func(i onnx.Value, state []onnx.Value) (next, results []onnx.Value) {
		level, first := state[0], i.Eq(0)
		half := i.Lt(halvings).If(
			func() onnx.Value { return halve(level, first) },
			func() onnx.Value { return level },
		)
		source := half.Dim(0).Max(half.Dim(2)).Ge(largeSide).If(
			func() onnx.Value { return half },
			func() onnx.Value { return state[1] },
		)
		return []onnx.Value{half, source}, measure(Level{level, first.Where(1, full.gain)})
	}
	var end []onnx.Value
	end, p.Levels = halvings.Add(1).Loop([]onnx.Value{img, img}, descend)
	p.Large = viewOf(end[1], largeSide, fullRange(end[1]))

	view := viewOf(end[0], retina.Grid<<(retina.Views-1), stretchIf(halvings.Eq(0)))
	for i := range p.Views {
		if i > 0 {
			view.Image = halve(view.Image, g.Of(onnx.Bool, 0))
		}
		p.Views[i] = View{Level{view.Image, full.gain}, view.Seen}
	}
	return p
}

// halvings counts those of img that begin from a long side of at least from, and leave a window.
func halvings(img onnx.Value, from int) onnx.Value {
	steps := make([]int, MaxLevels-1)
	for i := range steps {
		steps[i] = 1 << i
	}
	width, height := Size(img)
	return width.Max(height).Div(steps).Ge(from).And(width.Min(height).Div(steps).Ge(6)).Cast(onnx.Int64).Sum()
}

// Windowed reports whether the view has any 3x3 window. If it has none, the level is a stand-in that has.
func (v View) Windowed() (Level, onnx.Value) {
	width, height := Size(v.Image)
	padded := v.Image.Pad(0, 0, height.Lt(3).Cast(onnx.Int64), 0).Pad(2, 0, width.Lt(3).Cast(onnx.Int64), 0)
	return Level{padded, v.Gain}, v.Seen.And(width.Min(height).Ge(3))
}

// interior is the number of centres, along a side of n pixels, that are clear of the margin.
func interior(n onnx.Value) onnx.Value { return n.Sub(n.Div(retina.MarginShare).Add(1).Mul(2)) }

// distances is the largest of each neighbour's [Differences] in any channel: [rows, 1, W-2].
func distances(strip onnx.Value) (d [8]onnx.Value) {
	for i, difference := range Differences(strip) {
		d[i] = difference.Op("ReduceMax", []int{1})
	}
	return d
}

// Contrast is a [retina.Contrast], in Int64.
type Contrast struct{ Sum, Squares, Windows onnx.Value }

// Contrast measures a level.
func (l Level) Contrast() Contrast {
	width, height := Size(l.Image)
	x, y := width.Div(retina.MarginShare), height.Div(retina.MarginShare)
	inside := l.Image.Slice(0, y, height.Sub(y)).Slice(2, x, width.Sub(x))
	totals := Scan(inside, inside.Graph().Zeros(onnx.Int64, 2), func(totals, strip, _ onnx.Value) onnx.Value {
		d := distances(strip)
		sum := d[0].Add(d[2]).Add(d[4]).Add(d[6])
		squares := d[0].Square().Add(d[2].Square()).Add(d[4].Square()).Add(d[6].Square())
		return totals.Add(onnx.Stack(0, sum.Cast(onnx.Int64).Sum(), squares.Cast(onnx.Int64).Sum()))
	})
	return Contrast{totals.At(0, 0), totals.At(0, 1), interior(width).Mul(interior(height))}
}

// Thresholds is [retina.Contrast.Threshold] for each percentage, as floats: [thresholds, 1].
func (c Contrast) Thresholds(percents []int) onnx.Value {
	divisor := c.Sum.Eq(0).Where(1, c.Sum.Mul(100))
	return c.Squares.Mul(percents).Div(divisor).Min(255).Cast(onnx.Float).Unsqueeze(1)
}

// Spacing is [retina.Contrast.Spacing].
func (c Contrast) Spacing() onnx.Value {
	edges := c.Sum.Div(c.Squares.Mul(4).Div(c.Sum.Add(c.Sum.Eq(0).Cast(onnx.Int64))).Max(1))
	return edges.Div(retina.EnoughEdges).Min(retina.MostSpacing).Max(1)
}

// scatter is package retina's, for twice the distances from the centre.
func scatter(u onnx.Value) onnx.Value {
	return u.Square().Op("Mod", retina.ScatterPrime).Mul(retina.ScatterFactor).Op("Mod", retina.ScatterPrime)
}

// Codes is those of a whole level, which should be small: [H-2, thresholds, W-2].
func (l Level) Codes(thresholds onnx.Value) onnx.Value {
	return OnOff(distances(l.Image.Cast(onnx.Float)), thresholds)
}

// CountBank is [retina.Scanner.CountBank]: Int32, [thresholds, 256].
func (l Level) CountBank(spacing, thresholds onnx.Value) onnx.Value {
	width, height := Size(l.Image)
	banks, dx, dy := thresholds.Dim(0), interior(width), interior(height)
	bank := banks.Range().Unsqueeze(1)
	// Inside the ellipse, (u/dx)² + (v/dy)² <= 1, where u and v are twice the distances from the centre.
	twice := func(first, count, n onnx.Value) onnx.Value { return count.Range().Add(first).Mul(2).Add(1).Sub(n) }
	u := twice(l.Image.Graph().Of(onnx.Int64, 1), width.Sub(2), width)
	across, passing := u.Mul(dy).Square(), scatter(u).Mul(-1).Op("Mod", spacing)
	zeros := l.Image.Graph().Zeros(onnx.Int32, banks.Mul(256))
	counts := Scan(l.Image, zeros, func(counts, strip, top onnx.Value) onnx.Value {
		v := twice(top, strip.Dim(0).Sub(2), height).Unsqueeze(1, 2)
		room, passed := dx.Mul(dy).Square().Sub(v.Mul(dx).Square()), passing.Eq(scatter(v).Op("Mod", spacing))
		kept := across.Le(room).Or(bank.Eq(0)).And(passed).Cast(onnx.Float)
		return Count(counts, OnOff(distances(strip), thresholds).Mul(kept).Add(bank.Mul(256).Cast(onnx.Float)))
	})
	return Contrasting(counts.Reshape(-1, 256))
}
