// Package data holds images and datasets: generated stimuli, readers for
// folders and lists of files, noise and rotation.
//
// Angles are degrees in [0, 180), counter-clockwise from horizontal as
// displayed, along the structure: 45 is /. NaN means no orientation.
package data

import (
	"image"
	"image/color"
	"slices"
)

// Image is an opaque 8-bit picture, grey or RGB, stored one plane after another.
type Image struct {
	Width, Height int
	Channels      int     // 1 for grey, 3 for RGB
	Pix           []uint8 // [Channels, Height, Width]
}

// NewImage returns a black image.
func NewImage(width, height, channels int) *Image {
	return &Image{width, height, channels, make([]uint8, width*height*channels)}
}

// Plane returns the pixels of channel c, row by row. A grey image gives its
// one plane for red, green and blue alike.
func (m *Image) Plane(c int) []uint8 {
	n := m.Width * m.Height
	c %= m.Channels
	return m.Pix[c*n : (c+1)*n]
}

// ColorModel implements [image.Image].
func (m *Image) ColorModel() color.Model { return color.RGBAModel }

// Bounds implements [image.Image].
func (m *Image) Bounds() image.Rectangle { return image.Rect(0, 0, m.Width, m.Height) }

// At implements [image.Image].
func (m *Image) At(x, y int) color.Color {
	if !image.Pt(x, y).In(m.Bounds()) {
		return color.RGBA{}
	}
	i := y*m.Width + x
	return color.RGBA{m.Plane(0)[i], m.Plane(1)[i], m.Plane(2)[i], 255}
}

// Standard returns a copy as an [image.Gray] or [image.RGBA], which encoders take quickly.
func (m *Image) Standard() image.Image {
	if m.Channels == 1 {
		return &image.Gray{Pix: slices.Clone(m.Pix), Stride: m.Width, Rect: m.Bounds()}
	}
	out, green, blue := image.NewRGBA(m.Bounds()), m.Plane(1), m.Plane(2)
	for i, red := range m.Plane(0) {
		*(*[4]uint8)(out.Pix[4*i:]) = [4]uint8{red, green[i], blue[i], 255}
	}
	return out
}
