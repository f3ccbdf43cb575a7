package raster

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/striate/striate/internal/pages"
)

// Range is the range of a deep picture's values, less hot pixels and what lies far beyond the rest.
// Low is not below high if the picture is flat.
func (p Planes) Range() (low, high float64) {
	low, high = p.extremes()
	if sample := p.sample(); len(sample) > 0 {
		return p.closeGaps(sample, low, high)
	}
	return low, high
}

// Span is what a stretch of this picture alone spreads over 8 bits: its Range, or else that of its type.
func (p Planes) Span() (low, high float64) {
	if p.Deep() && len(p.Pix) > 0 {
		if low, high = p.Range(); low < high {
			return low, high
		}
	}
	if p.Kind == Float {
		return 0, 1
	}
	return 0, math.Ldexp(1, p.Bits) - 1
}

// Quantise returns an opaque 8-bit picture in which low is 0 and high is 255, and
// invalid pixels are filled from their surroundings. Bytes keep their levels.
func (p Planes) Quantise(low, high float64) Planes {
	out := Planes{Width: p.Width, Height: p.Height, Channels: p.Channels, Type: Uint8, Pix: p.Pix}
	holes := p.Holes()
	switch {
	case p.Type == Uint16 && p.Invalid == nil && low < high && high-low < float64(len(p.Pix)/2):
		out.Pix = quantiseByTable(view[uint16](p.Pix), low, high)
	case p.Deep():
		out.Pix = make([]uint8, p.Width*p.Height*p.Channels)
		values := make([]float64, p.Width)
		for c := range p.Channels {
			for y := range p.Height {
				p.values(values, c, y, 0)
				quantise(out.row(c, y), values, low, high)
			}
		}
	case holes != nil:
		out.Pix = slices.Clone(p.Pix)
	}
	if p.Inverted {
		invert(out.Pix)
	}
	if p.Opacity != nil {
		out.Opacity, out.premultiplied = p.Opacity, p.premultiplied
		out.composite()
		out.Opacity = nil
	}
	for c := 0; holes != nil && c < p.Channels; c++ {
		fill(out.plane(c), holes, p.Width, p.Height, rand.New(rand.NewPCG(uint64(c), 0)))
	}
	return out
}

func invert(levels []uint8) {
	for i, v := range levels {
		levels[i] = ^v
	}
}

// quantise maps low to 0 and high to 255, clipping beyond them. NaN is 0.
func quantise(dst []uint8, values []float64, low, high float64) {
	scale := 255 / (high - low)
	for x, v := range values {
		switch level := (v-low)*scale + 0.5; {
		case level >= 255:
			dst[x] = 255
		case level >= 0:
			dst[x] = uint8(level)
		default:
			dst[x] = 0
		}
	}
}

// quantiseByTable is quantise for more samples than there are values from low to high.
func quantiseByTable(samples []uint16, low, high float64) []uint8 {
	var table [1 << 16]uint8
	first, end := int(min(max(low, 0), 1<<16)), int(min(max(high+1, 0), 1<<16))
	values := make([]float64, end-first)
	for i := range values {
		values[i] = float64(first + i)
	}
	quantise(table[first:], values, low, high)
	copy(table[end:], whites)
	levels := pages.Bytes(len(samples))[:len(samples)]
	for i, v := range samples {
		levels[i] = table[v]
	}
	return levels
}

var whites = bytes.Repeat([]uint8{255}, 1<<16)
