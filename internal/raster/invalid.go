package raster

import (
	"image"
	"math"
	"slices"
)

// largest is the size beyond which a value marks a gap, as infinities and the largest float32 do.
const largest = 1e38

// mark makes pixel i invalid.
func (p *Planes) mark(i int) {
	if p.Invalid == nil {
		p.Invalid = make([]bool, p.Width*p.Height)
	}
	p.Invalid[i] = true
}

// markNoData marks the pixels that hold the value in every channel.
func (p *Planes) markNoData(value float64) {
	if p.Type == Float32 { // The file gives it in decimals.
		value = float64(float32(value))
	}
	row, matches := make([]float64, p.Width), make([]int, p.Width)
	for y := range p.Height {
		clear(matches)
		for c := range p.Channels {
			p.values(row, c, y, 0)
			for x, v := range row {
				if v != value {
					continue
				}
				if matches[x]++; matches[x] == p.Channels {
					p.mark(y*p.Width + x)
				}
			}
		}
	}
}

// markGaps marks the pixels that have NaN or a huge value in any channel.
func (p *Planes) markGaps() {
	if p.Kind != Float {
		return
	}
	row := make([]float64, p.Width)
	for c := range p.Channels {
		for y := range p.Height {
			decode(row, p.row(c, y), p.Type)
			for x, v := range row {
				if !(math.Abs(v) <= largest) {
					p.mark(y*p.Width + x)
				}
			}
		}
	}
}

// Holes marks the invalid pixels, with any that are NaN. It is nil if there are none.
func (p Planes) Holes() []bool {
	p.Invalid = slices.Clone(p.Invalid)
	p.markGaps()
	return p.Invalid
}

// ValidBounds is the smallest rectangle that holds every valid pixel.
func (p Planes) ValidBounds() (bounds image.Rectangle) {
	holes := p.Holes()
	if holes == nil {
		return image.Rect(0, 0, p.Width, p.Height)
	}
	for y := range p.Height {
		row := holes[y*p.Width:][:p.Width]
		left, right := slices.Index(row, false), p.Width
		for left >= 0 && row[right-1] {
			right--
		}
		if left >= 0 {
			bounds = bounds.Union(image.Rect(left, y, right, y+1))
		}
	}
	return bounds
}
