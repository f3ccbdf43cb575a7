package avs

import (
	"image"
	"math"

	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// An angleWriter turns the network's vectors into a map's angles and confidence.
type angleWriter struct {
	out    *orientation.Map
	window float64
	// With a window, the vectors' two parts wait to be smoothed, the first in the angles' place and the second here.
	second []float32
}

func newAngleWriter(out *orientation.Map, window float64) *angleWriter {
	n := out.Width * out.Height
	out.Angle, out.Confidence = make([]float32, n), make([]float32, n)
	w := &angleWriter{out: out, window: window}
	if window > 0 {
		w.second = make([]float32, n)
	}
	return w
}

// flatVector is the length under which a vector is only rounding, as on flat ground.
const flatVector = 1e-4

// add takes a tile's vectors.
func (w *angleWriter) add(t tile, vectors []float32) {
	area, width := t.kept.Intersect(w.out.Image.Bounds()), t.seen.Dx()
	n := area.Dx()
	whole, odds, values := make([]float32, 4*width), make([]float32, 4*n), make([]float32, n)
	row := whole[4*(area.Min.X-t.seen.Min.X):][:4*n]
	for y := area.Min.Y; y < area.Max.Y; y++ {
		kernel.CopyRows(whole, vectors[4*blockIndex(0, y-t.seen.Min.Y, width):], width/2, 8, 8, 16)
		exponentiate(odds, row)
		w.out.Image.Row(values, 0, y, area.Min.X)
		start := y*w.out.Width + area.Min.X
		for x, value := range values {
			v, odds := row[4*x:][:4], odds[4*x+2]
			confidence := odds / (1 + odds)
			if value != value || v[0]*v[0]+v[1]*v[1] < flatVector*flatVector {
				v[0], v[1] = 0, 0
			}
			// 0 value is NaN at an invalid pixel.
			w.out.Confidence[start+x] = confidence + 0*value
			if w.window > 0 { // weighted, so that ground does not blur the structure beside it
				w.out.Angle[start+x], w.second[start+x] = confidence*v[0], confidence*v[1]
			}
		}
		if w.window == 0 {
			w.write(start, row, values)
		}
	}
}

// write sets some angles from their vectors, which have four floats each. It overwrites those and scratch.
func (w *angleWriter) write(start int, vectors, scratch []float32) {
	angles, pixel := w.out.Angle[start:][:len(vectors)/4], w.out.Image.PixelSize
	for i := 2; i < len(vectors); i += 4 {
		vectors[i] = 0 // no vector is too short
	}
	kernel.Polar(angles, scratch, scratch, vectors)
	if pixel.Aspect() == 1 {
		return
	}
	for i, angle := range angles {
		if angles[i] = float32(pixel.Angle(float64(angle))); angles[i] == 180 {
			angles[i] = 0
		}
	}
}

// finish smooths the angles, if there is a window.
func (w *angleWriter) finish() {
	if w.window == 0 {
		return
	}
	size := w.out.Image.Bounds().Size()
	blur(w.out.Angle, size, w.window)
	blur(w.second, size, w.window)
	parallel.For(size.Y, func(y int) {
		start, vectors := y*size.X, make([]float32, 4*size.X)
		for x, confidence := range w.out.Confidence[start:][:size.X] {
			if confidence == confidence {
				vectors[4*x], vectors[4*x+1] = w.out.Angle[start+x], w.second[start+x]
			}
		}
		w.write(start, vectors, w.second[start:][:size.X])
	})
}

// blur filters a plane in place by a Gaussian, with zeros around it.
func blur(plane []float32, size image.Point, sigma float64) {
	radius := int(math.Ceil(3 * sigma))
	var weights []float32 // four of each, as kernel.Convolve takes them
	for i := -radius; i <= radius; i++ {
		w := float32(math.Exp(-math.Pow(float64(i)/sigma, 2) / 2))
		weights = append(weights, w, w, w, w)
	}
	parallel.For(size.Y, func(y int) {
		row, sums := plane[y*size.X:][:size.X], make([]float32, roundUp(size.X, 4))
		padded := make([]float32, len(sums)+2*radius)
		copy(padded[radius:], row)
		kernel.Convolve(sums, padded, weights, 1)
		copy(row, sums)
	})
	const strip = 16 // columns at a time
	parallel.For(roundUp(size.X, strip)/strip, func(i int) {
		columns, n := plane[i*strip:], min(strip, size.X-i*strip)
		padded, sums := make([]float32, strip*(size.Y+2*radius)), make([]float32, strip*size.Y)
		kernel.CopyRows(padded[strip*radius:], columns, size.Y, n, strip, size.X)
		kernel.Convolve(sums, padded, weights, strip)
		kernel.CopyRows(columns, sums, size.Y, n, size.X, strip)
	})
}
