// Package onnxretina is package retina, written in ONNX. Pixels are whole
// numbers throughout, in float32 only where that holds them exactly, so the two
// give the same codes and counts.
//
// An image is Uint8, [H, channels, W]. It is taken a strip of rows at a time,
// so that the floats stay in cache, and memory stays near the image's own size.
package onnxretina

import (
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op/onnx"
)

// stripPixels is the area of a strip, if that holds stripRows.
const stripPixels, stripRows = 8192, 8

// Each stacks what encode gives for each of the images, [N, H, W, 3]. Like
// retina.Check, it refuses images that have no 3x3 window.
func Each(images onnx.Value, encode func(img onnx.Value) []onnx.Value) []onnx.Value {
	n := images.Dim(0).Require(images.Dim(1).Min(images.Dim(2)).Ge(3), "the image must be at least 3x3")
	return n.Map(func(i onnx.Value) []onnx.Value { return encode(images.At(0, i).Transpose(0, 2, 1)) })
}

// Size returns an image's width and height.
func Size(img onnx.Value) (width, height onnx.Value) { return img.Dim(2), img.Dim(0) }

// strips divides height rows of img evenly, into count strips of so many rows. The last may overhang.
func strips(img, height onnx.Value) (count, rows onnx.Value) {
	cover := func(step onnx.Value) onnx.Value { return height.Add(step).Sub(1).Div(step) }
	count = cover(img.Graph().Of(onnx.Int64, stripPixels).Div(img.Dim(2)).Max(stripRows))
	return count, cover(count)
}

// Scan takes a state through img's strips. Each is floats, [rows+2, channels, W],
// for the windows centred on the rows from top on.
func Scan(img, start onnx.Value, visit func(state, strip, top onnx.Value) onnx.Value) onnx.Value {
	count, rows := strips(img, img.Dim(0).Sub(2))
	return count.Fold(start, func(i, state onnx.Value) onnx.Value {
		first := i.Mul(rows)
		return visit(state, img.Slice(0, first, first.Add(rows).Add(2)).Cast(onnx.Float), first.Add(1))
	})
}

// paint makes an image of the given height from strips of floats, sized to suit src.
func paint(src, height onnx.Value, strip func(top, rows onnx.Value) onnx.Value) onnx.Value {
	count, rows := strips(src, height)
	stack := count.Map(func(i onnx.Value) []onnx.Value {
		return []onnx.Value{strip(i.Mul(rows), rows).Cast(onnx.Uint8)}
	})[0]
	return stack.Reshape(-1, stack.Dim(2), stack.Dim(3)).Slice(0, 0, height)
}

// shifted is the pixel at (x, y) from the centre of each 3x3 window: [rows-2, channels, W-2].
func shifted(strip onnx.Value, x, y int) onnx.Value {
	end := [3]int{-2, -1, 1 << 30}
	return strip.Op("Slice", []int{1 + y, 1 + x}, []int{end[1+y], end[1+x]}, []int{0, 2})
}

// Centres is each window's centre.
func Centres(strip onnx.Value) onnx.Value { return shifted(strip, 0, 0) }

// ring is each window's neighbours, in the order of [kernel.Ring].
func ring(strip onnx.Value) (neighbours [8]onnx.Value) {
	for i, n := range kernel.Ring {
		neighbours[i] = shifted(strip, n[0], n[1])
	}
	return neighbours
}

// Differences is how far each neighbour is from its centre, in each channel.
func Differences(strip onnx.Value) (d [8]onnx.Value) {
	centres := Centres(strip)
	for i, neighbour := range ring(strip) {
		d[i] = neighbour.Sub(centres).Abs()
	}
	return d
}

// OnOff is the windows' codes, as floats. The thresholds broadcast with the differences.
func OnOff(differences [8]onnx.Value, thresholds any) (codes onnx.Value) {
	codes = differences[7].Le(thresholds).Cast(onnx.Float)
	for bit := 6; bit >= 0; bit-- {
		codes = codes.Add(codes).Add(differences[bit].Le(thresholds).Cast(onnx.Float))
	}
	return codes
}

// Count adds 1 to the Int32 vector counts at each of the bins.
func Count(counts, bins onnx.Value) onnx.Value {
	bins = bins.Cast(onnx.Int64).Reshape(-1)
	ones := counts.Graph().Of(onnx.Int32, 1).Op("Expand", bins.Op("Shape"))
	return counts.Op("ScatterElements", bins, ones, onnx.Attr("reduction", "add"))
}

// Contrasting clears the counts of the blank codes, 0 and 255, on the last axis.
func Contrasting(counts onnx.Value) onnx.Value { return counts.Slice(-1, 1, -1).Pad(-1, 1, 1, 0) }
