package data

import (
	"image"
	"math"
	"slices"

	"github.com/striate/striate/internal/kernel"
)

// Square returns the largest square in the middle of the image.
func (m *Image) Square() image.Rectangle {
	side := min(m.Width, m.Height)
	return image.Rect(0, 0, side, side).Add(image.Pt((m.Width-side)/2, (m.Height-side)/2))
}

// Resize returns a part of the image, which must lie within it, at another size and in 8 bits.
// The filter is bilinear, and widens when it shrinks, as Pillow's does.
func Resize(img *Image, part image.Rectangle, width, height int) *Image {
	out := NewImage(width, height, img.Channels)
	resize(out.Pix, img.Stretched(), part, width, height, triangles)
	return out
}

// ResizeFloats is [Resize] of the whole image, without rounding: [Channels, height, width].
func ResizeFloats(img *Image, width, height int) []float32 {
	out := make([]float32, img.Channels*height*width)
	resize(out, img.Stretched(), img.Bounds(), width, height, triangles)
	return out
}

func resize[T uint8 | float32](out []T, img *Image, part image.Rectangle, width, height int, filter filter) {
	var rounding float32
	if _, levels := any(out).([]uint8); levels {
		rounding = 0.5013 // just over a half, so that ties go up however they were summed
	}
	line := make([]float32, part.Dx())
	add := func(c, y int, weight float32) {
		kernel.AddBytes(line, img.Plane(c)[y*img.Width+part.Min.X:], weight)
	}
	if img.Deep() {
		values := make([]float32, len(line))
		add = func(c, y int, weight float32) {
			img.Row(values, c, y, part.Min.X)
			kernel.AddScaled(line, weight, values)
		}
	}
	rows, columns := filter(part.Dy(), height), filter(part.Dx(), width)
	for c := range img.Channels {
		to := out[c*height*width:]
		for y, row := range rows {
			clear(line)
			for i, weight := range row.weights {
				add(c, part.Min.Y+row.first+i, weight)
			}
			for x, column := range columns {
				sum := rounding
				for i, weight := range column.weights {
					sum += weight * line[column.first+i]
				}
				to[y*width+x] = T(sum)
			}
		}
	}
}

// A filter gives the taps of each new pixel, when a line goes from one length to another.
type filter func(from, to int) []taps

// taps are the weights of the pixels, from the first on, that make a new one.
type taps struct {
	first   int
	weights []float32
}

func triangles(from, to int) []taps {
	all, step := make([]taps, to), float64(from)/float64(to)
	radius := max(step, 1)
	for i := range all {
		centre, total := (float64(i)+0.5)*step-0.5, float32(0)
		t := taps{max(0, int(math.Floor(centre-radius))+1), make([]float32, 0, int(2*radius)+1)}
		for j := t.first; j < from && float64(j) < centre+radius; j++ {
			weight := float32(radius - math.Abs(float64(j)-centre))
			t.weights, total = append(t.weights, weight), total+weight
		}
		for j := range t.weights {
			t.weights[j] /= total
		}
		all[i] = t
	}
	return all
}

// bins shrinks by giving each old pixel to just one new one. Pixels that shared an old
// one would share its noise, which along one axis alone looks like an orientation.
func bins(from, to int) []taps {
	all, step := make([]taps, to), float64(from)/float64(to)
	for i := range all {
		first, end := int(math.Round(float64(i)*step)), int(math.Round(float64(i+1)*step))
		all[i] = taps{first, slices.Repeat([]float32{1 / float32(end-first)}, end-first)}
	}
	return all
}
