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
			p.values(row, c, y)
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

// fill gives the holes of a plane smooth levels that meet their surroundings, so that they
// have no edge. It halves the plane until no hole is left, and interpolates on the way back:
// the pull-push method of Gortler et al. (1996), "The Lumigraph".
func fill(plane []uint8, holes []bool, width, height int) {
	if !slices.Contains(holes, true) {
		return
	}
	if !slices.Contains(holes, false) {
		clear(plane)
		return
	}
	w, h := (width+1)/2, (height+1)/2
	half, halfHoles := make([]uint8, w*h), make([]bool, w*h)
	for i := range half {
		sum, n := 0, 0
		for corner := range 4 {
			x, y := min(i%w*2+corner%2, width-1), min(i/w*2+corner/2, height-1)
			if !holes[y*width+x] {
				sum, n = sum+int(plane[y*width+x]), n+1
			}
		}
		half[i], halfHoles[i] = uint8((sum+n/2)/max(n, 1)), n == 0
	}
	fill(half, halfHoles, w, h)
	// A pixel lies a quarter of the way from its parent to the next nearest.
	next := func(i, n int) int { return min(max(i/2+i%2*2-1, 0), n-1) }
	for y := range height {
		near, far := half[y/2*w:], half[next(y, h)*w:]
		for x, hole := range holes[y*width:][:width] {
			if hole {
				other := next(x, w)
				sum := 9*int(near[x/2]) + 3*int(near[other]) + 3*int(far[x/2]) + int(far[other])
				plane[y*width+x] = uint8((sum + 8) / 16)
			}
		}
	}
}
