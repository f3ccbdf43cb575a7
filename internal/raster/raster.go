// Package raster turns decoded pixels of any layout into planes of their stored
// values, and those into 8 bits for the models that need them.
package raster

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/kovidgoyal/imaging/nrgb"
)

// A Model says what a pixel's samples mean.
type Model int

// The models. All but Grey and Inverted come out as red, green and blue.
const (
	Grey     Model = iota // any number of intensities
	Inverted              // as Grey, with zero for white
	RGB
	CMYK
	Indexed // one byte, which picks from the palette
	yCbCr
)

// A Raster is a picture as it was stored, with its samples interleaved.
type Raster struct {
	Width, Height int
	Samples       int // to a pixel, with alpha
	Type
	BigEndian     bool
	Model         Model
	Alpha         int // which sample is opacity; 0 for none
	Premultiplied bool
	Lossy         bool
	Palette       color.Palette
	Orientation   int // as EXIF numbers it; 0 is upright too
	Stride        int // bytes from one row to the next
	Pix           []byte
	Borrowed      bool // Pix is the caller's, so it must be neither kept nor changed

	PixelSize PixelSize // before the picture is turned upright
	NoData    *float64  // the value that stands for no measurement, if there is one
	Footer    int       // rows at the bottom that are not picture, such as a microscope's data bar

	ycc *image.YCbCr // the colours of a yCbCr raster, whose Pix is its opacity, if any
}

// From describes src as a raster, sharing its pixels if its type is one that
// decoders return.
func From(src image.Image) *Raster {
	b := src.Bounds()
	describe := func(pix []byte, stride int, model Model, samples, size int) *Raster {
		r := &Raster{Width: b.Dx(), Height: b.Dy(), Samples: samples, Model: model, Stride: stride, Pix: pix}
		r.Bits, r.BigEndian = 8*size, true
		if model == RGB && samples == 4 {
			r.Alpha = 3
			r.Premultiplied = src.ColorModel() == color.RGBAModel || src.ColorModel() == color.RGBA64Model
		}
		return r
	}
	switch m := src.(type) {
	case *image.Gray:
		return describe(m.Pix, m.Stride, Grey, 1, 1)
	case *image.Gray16:
		return describe(m.Pix, m.Stride, Grey, 1, 2)
	case *nrgb.Image:
		return describe(m.Pix, m.Stride, RGB, 3, 1)
	case *image.RGBA:
		return describe(m.Pix, m.Stride, RGB, 4, 1)
	case *image.NRGBA:
		return describe(m.Pix, m.Stride, RGB, 4, 1)
	case *image.RGBA64:
		return describe(m.Pix, m.Stride, RGB, 4, 2)
	case *image.NRGBA64:
		return describe(m.Pix, m.Stride, RGB, 4, 2)
	case *image.CMYK:
		return describe(m.Pix, m.Stride, CMYK, 4, 1)
	case *image.Paletted:
		r := describe(m.Pix, m.Stride, Indexed, 1, 1)
		r.Palette = m.Palette
		return r
	case *image.YCbCr:
		r := describe(nil, 0, yCbCr, 1, 1)
		r.ycc = m
		return r
	case *image.NYCbCrA:
		r := describe(m.A, m.AStride, yCbCr, 1, 1)
		r.ycc = &m.YCbCr
		return r
	}
	var copied draw.Image
	switch src.ColorModel() {
	case color.Gray16Model, color.RGBA64Model, color.NRGBA64Model:
		copied = image.NewNRGBA64(b)
	default:
		copied = image.NewNRGBA(b)
	}
	draw.Draw(copied, b, src, b.Min, draw.Src)
	return From(copied)
}

// row returns the bytes of row y.
func (r *Raster) row(y int) []byte { return r.Pix[y*r.Stride:][:r.Width*r.Samples*r.Size()] }

// sampleRow fills dst with one sample along row y, in the machine's byte order.
func (r *Raster) sampleRow(dst []byte, sample, y int) {
	Stride(dst, 1, r.row(y)[sample*r.Size():], r.Samples, r.Size())
	ToNative(dst, r.Size(), r.BigEndian)
}

// values returns a function that gives one sample along a row. Each row overwrites the one before.
func (r *Raster) values() func(sample, y int) []float64 {
	stored, row := make([]byte, r.Width*r.Size()), make([]float64, r.Width)
	return func(sample, y int) []float64 {
		r.sampleRow(stored, sample, y)
		decode(row, stored, r.Type)
		return row
	}
}

// levels returns a function that fills dst with one sample along a row, as a share of its type's range.
func (r *Raster) levels() func(dst []uint8, sample, y int) {
	if r.Type == Uint8 {
		return r.sampleRow
	}
	values := r.values()
	return func(dst []uint8, sample, y int) {
		if r.Kind == Float {
			quantise(dst, values(sample, y), 0, 1)
			return
		}
		step := math.Ldexp(1, r.Bits-8)
		for x, v := range values(sample, y) {
			dst[x] = uint8(min(v/step, 255))
		}
	}
}
