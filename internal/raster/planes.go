package raster

import (
	"image"
	"math"
	"slices"

	"github.com/striate/striate/internal/pages"
)

// Planes is a picture's stored values, grey or RGB, one plane after another.
type Planes struct {
	Width, Height int
	Channels      int
	Type
	Pix      []byte  // [Channels, Height, Width] samples, in the machine's byte order
	Invalid  []bool  // [Height, Width]: pixels that hold no measurement, as NaN does not; or nil
	Margin   []bool  // [Height, Width]: the transparent margin round a picture; or nil
	Opacity  []uint8 // [Height, Width]: what has still to be composited, in a deep picture; or nil
	Averaged bool    // the one plane is the mean of several channels
	Inverted bool    // deep values are shown with zero for white

	premultiplied bool
}

// NewPlanes returns a picture of zeros.
func NewPlanes(width, height, channels int, t Type) Planes {
	pix := pages.Bytes(width * height * channels * t.Size())
	return Planes{Width: width, Height: height, Channels: channels, Type: t, Pix: pix}
}

// FromFloats returns a picture that shares the values.
func FromFloats(width, height, channels int, values []float32) Planes {
	return Planes{Width: width, Height: height, Channels: channels, Type: Float32, Pix: view[byte](values)}
}

// Deep reports whether the samples are anything but unsigned bytes.
func (p Planes) Deep() bool { return p.Type != Uint8 }

// plane and row return bytes, whatever the depth.
func (p Planes) plane(c int) []byte {
	n := p.Width * p.Height * p.Size()
	return p.Pix[c*n:][:n]
}

func (p Planes) row(c, y int) []byte {
	n := p.Width * p.Size()
	return p.plane(c)[y*n:][:n]
}

// Row fills dst with row y of channel c from column x on. Invalid pixels and the margin are NaN.
func (p Planes) Row(dst []float32, c, y, x int) {
	decode(dst, p.row(c, y)[x*p.Size():], p.Type)
	blank(dst, p.Invalid, y*p.Width+x)
	blank(dst, p.Margin, y*p.Width+x)
}

// values is Row at full precision, and with the margin's values.
func (p Planes) values(dst []float64, c, y, x int) {
	decode(dst, p.row(c, y)[x*p.Size():], p.Type)
	blank(dst, p.Invalid, y*p.Width+x)
}

// blank puts NaN where there are marks, of which the first to count is marks[from].
func blank[T float32 | float64](dst []T, marks []bool, from int) {
	if marks == nil {
		return
	}
	for x, marked := range marks[from:][:len(dst)] {
		if marked {
			dst[x] = T(math.NaN())
		}
	}
}

// Channel returns plane c alone, sharing its pixels.
func (p Planes) Channel(c int) Planes {
	p.Channels, p.Pix = 1, p.plane(c)
	return p
}

// Crop returns a copy of a part, which must lie within the picture.
func (p Planes) Crop(part image.Rectangle) Planes {
	pix := make([]byte, 0, part.Dx()*part.Dy()*p.Channels*p.Size())
	for c := range p.Channels {
		for y := part.Min.Y; y < part.Max.Y; y++ {
			pix = append(pix, p.row(c, y)[part.Min.X*p.Size():part.Max.X*p.Size()]...)
		}
	}
	p.Invalid, p.Margin = cropMarks(p.Invalid, p.Width, part), cropMarks(p.Margin, p.Width, part)
	p.Opacity = crop(p.Opacity, p.Width, part)
	p.Width, p.Height, p.Pix = part.Dx(), part.Dy(), pix
	return p
}

func crop[T any](plane []T, width int, part image.Rectangle) []T {
	if plane == nil {
		return nil
	}
	out := make([]T, 0, part.Dx()*part.Dy())
	for y := part.Min.Y; y < part.Max.Y; y++ {
		out = append(out, plane[y*width:][part.Min.X:part.Max.X]...)
	}
	return out
}

func cropMarks(marks []bool, width int, part image.Rectangle) []bool {
	if marks = crop(marks, width, part); slices.Contains(marks, true) {
		return marks
	}
	return nil
}
