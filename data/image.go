// Package data holds images and datasets: generated stimuli, readers for
// folders and lists of files, noise and rotation.
//
// Angles are degrees in [0, 180), counter-clockwise from horizontal as
// displayed, along the structure: 45 is /. NaN means no orientation.
package data

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"sync"

	"github.com/striate/striate/internal/raster"
)

// An Image is a grey or RGB picture, with its values as they were stored and what its file said of them.
//
// [Image.Row] gives the values at any depth. [Image.Stretched] and [Image.Scaled] give 8 bits,
// and [Image.Plane] and the methods of [image.Image] give those of Stretched.
type Image struct {
	Width, Height int
	Channels      int     // 1 for grey, 3 for RGB
	Pix           []uint8 // [Channels, Height, Width]; nil if the image is deep
	PixelSize     PixelSize
	Position      Position

	stored *stored // nil if Pix says it all
}

// stored holds the values of an image that is deep, has invalid pixels, or is a mean of channels.
type stored struct {
	raster.Planes
	samples   *raster.Raster // of which the planes are the mean, or nil
	stretch   sync.Once
	stretched []uint8
}

// A Position is a page's place among the axes of its file. Each counts from 1,
// and is 0 if the file has no such axis.
type Position struct {
	Channel     int    `json:"channel,omitempty"`
	ChannelName string `json:"channel_name,omitempty"`
	Z           int    `json:"z,omitempty"`
	Time        int    `json:"time,omitempty"`
}

// NewImage returns a black 8-bit image.
func NewImage(width, height, channels int) *Image {
	return &Image{Width: width, Height: height, Channels: channels, Pix: make([]uint8, width*height*channels)}
}

// FromFloats returns a deep image of the values, [channels, height, width], in which NaN is invalid.
// It does not copy them, so they must not change afterwards. It panics if they do not fill the shape.
func FromFloats(width, height, channels int, values []float32) *Image {
	if len(values) != width*height*channels {
		panic(fmt.Sprintf("data: %d values for %dx%d pixels in %d channels", len(values), width, height, channels))
	}
	return new(Image).with(raster.FromFloats(width, height, channels, values))
}

// FromImage converts any picture to an [Image], and returns an Image as it is.
//
// A picture without colour has one channel, and 16 bits stay 16 bits. Transparency is
// filled with black, white or grey, whichever shows the object.
func FromImage(src image.Image) *Image {
	if m, ok := src.(*Image); ok {
		return m
	}
	r := raster.From(src)
	r.Borrowed = true
	planes, _ := r.Flatten(0) // Only picking a channel can fail.
	return new(Image).with(planes)
}

// with returns an image of the planes, which has m's pixel size and position.
func (m *Image) with(p raster.Planes) *Image {
	out := &Image{Width: p.Width, Height: p.Height, Channels: p.Channels, PixelSize: m.PixelSize, Position: m.Position}
	if !p.Deep() {
		out.Pix = p.Pix
	}
	if p.Deep() || p.Invalid != nil || p.Margin != nil || p.Averaged {
		out.stored = &stored{Planes: p}
	}
	return out
}

func (m *Image) planes() raster.Planes {
	if m.stored != nil {
		return m.stored.Planes
	}
	return raster.Planes{Width: m.Width, Height: m.Height, Channels: m.Channels, Type: raster.Uint8, Pix: m.Pix}
}

// Deep reports whether the values are anything but 8-bit levels: wider, signed or float.
func (m *Image) Deep() bool { return m.stored != nil && m.stored.Deep() }

// Row fills dst with the stored values of channel c in row y, from column x on, which must lie
// within the image. It gives NaN for invalid pixels, and for a transparent margin round a picture.
// A grey image gives its one plane for red, green and blue alike.
func (m *Image) Row(dst []float32, c, y, x int) { m.planes().Row(dst, c%m.Channels, y, x) }

// Plane returns the 8-bit pixels of channel c, row by row, as [Image.Stretched] has them.
// A grey image gives its one plane for red, green and blue alike.
func (m *Image) Plane(c int) []uint8 {
	n := m.Width * m.Height
	c %= m.Channels
	return m.levels()[c*n : (c+1)*n]
}

// Channel returns channel c, counting from 1, as a [Reader] with that Channel would have read it.
// An image of one channel is returned as it is.
func (m *Image) Channel(c int) (*Image, error) {
	switch p := m.planes(); {
	case p.Averaged && m.stored.samples != nil:
		picked, err := m.stored.samples.Flatten(c)
		if err != nil {
			return nil, err
		}
		return m.picked(picked, c), nil
	case p.Averaged:
		return nil, fmt.Errorf("no channel %d: the image's channels were averaged; pick it when the file is read", c)
	case m.Channels == 1:
		return m, nil
	case c < 1 || c > m.Channels:
		return nil, fmt.Errorf("no channel %d: the image has %d, counted from 1", c, m.Channels)
	default:
		return m.picked(p.Channel(c-1), c), nil
	}
}

func (m *Image) picked(p raster.Planes, channel int) *Image {
	out := m.with(p)
	out.Position.Channel = channel
	return out
}

// Crop returns a copy of what lies within a rectangle.
func (m *Image) Crop(part image.Rectangle) *Image {
	return m.with(m.planes().Crop(part.Intersect(m.Bounds())))
}

// Masked returns the image with its pixels invalid wherever mask is zero, or does not reach.
func (m *Image) Masked(mask *Image) *Image {
	p, both := m.planes(), m.Bounds().Intersect(mask.Bounds())
	invalid, row := slices.Repeat([]bool{true}, m.Width*m.Height), make([]float32, both.Dx())
	for c := range mask.Channels {
		for y := range both.Dy() {
			mask.Row(row, c, y, 0)
			for x, v := range row {
				if i := y*m.Width + x; v > 0 || v < 0 {
					invalid[i] = p.Invalid != nil && p.Invalid[i]
				}
			}
		}
	}
	p.Invalid = invalid
	return m.with(p)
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

// Standard returns an 8-bit copy as an [image.Gray] or [image.RGBA], which encoders take quickly.
func (m *Image) Standard() image.Image {
	if m.Channels == 1 {
		return &image.Gray{Pix: slices.Clone(m.levels()), Stride: m.Width, Rect: m.Bounds()}
	}
	out, green, blue := image.NewRGBA(m.Bounds()), m.Plane(1), m.Plane(2)
	for i, red := range m.Plane(0) {
		*(*[4]uint8)(out.Pix[4*i:]) = [4]uint8{red, green[i], blue[i], 255}
	}
	return out
}
