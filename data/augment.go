package data

import (
	"image"
	"math"
)

// An Augmentation is a range of random moves, which show a model new views of its training images.
type Augmentation struct {
	Flip    bool    // mirror half of them, left to right
	Shift   float64 // at most this share of the width, and of the height
	Degrees float64 // turn by at most this, either way
}

// A Move mirrors an image if asked, turns it counter-clockwise and enlarges it about its middle, then shifts it.
type Move struct {
	Flip        bool
	Degrees     float64
	Right, Down float64 // shares of the width and height, rounded to whole pixels
	Octaves     float64 // it is enlarged 2^Octaves times
}

// Move returns the ith move that a seed gives.
func (a Augmentation) Move(seed uint64, i int) Move {
	r := Random(seed, "augment", i)
	within := func(limit float64) float64 { return -limit + 2*limit*r.Float64() }
	flip := r.Float64() < 0.5
	return Move{Flip: flip && a.Flip, Degrees: within(a.Degrees), Right: within(a.Shift), Down: within(a.Shift)}
}

// Label returns the label of the moved image: an angle, and its class, move with it. It has no tracing
// and no outline.
func (m Move) Label(label Label) Label {
	label.Tracing, label.Outline = nil, nil
	if math.IsNaN(label.Angle) {
		return label
	}
	if m.Flip {
		label.Angle = -label.Angle
	}
	return AngleLabel(label.Name, label.Angle+m.Degrees)
}

// Image returns the moved image, at the same size and depth. What comes in from outside
// repeats the nearest pixel, since a plain fill would draw edges of its own.
func (m Move) Image(img *Image) *Image {
	mirror, by, to := m.parts(img.Width, img.Height)
	midX, midY := float64(img.Width-1)/2, float64(img.Height-1)/2
	cos, sin := real(1/by), imag(1/by)
	// Oblong pixels are turned as the specimen is.
	sinX, sinY := sin*img.PixelSize.Aspect(), sin/img.PixelSize.Aspect()
	source := func(x, y int) (float64, float64) {
		u, v := float64(x)-real(to)-midX, float64(y)-imag(to)-midY
		return midX + mirror*(u*cos-v*sinX), midY + u*sinY + v*cos
	}
	var moved *Image
	if img.Deep() {
		moved = warpDeep(img, img.Width, img.Height, source)
	} else {
		moved = warp(img.Stretched(), source)
	}
	moved.PixelSize, moved.Position = img.PixelSize, img.Position
	return moved
}

// warp returns the 8-bit image whose pixel (x, y) is img's at source(x, y), interpolated bilinearly.
func warp(img *Image, source func(x, y int) (u, v float64)) *Image {
	w, h := img.Width, img.Height
	out := NewImage(w, h, img.Channels)
	for y := range h {
		for x := range w {
			u, v := source(x, y)
			left, across := between(u, w)
			top, down := between(v, h)
			right, below := min(across, 1), w*min(down, 1)
			for from, to := top*w+left, y*w+x; to < len(out.Pix); from, to = from+w*h, to+w*h {
				at := img.Pix[from:]
				if across == 0 && down == 0 {
					out.Pix[to] = at[0]
					continue
				}
				upper := int(at[0])*(256-across) + int(at[right])*across
				lower := int(at[below])*(256-across) + int(at[below+right])*across
				out.Pix[to] = uint8((upper*(256-down) + lower*down + 1<<15) >> 16)
			}
		}
	}
	return out
}

// parts gives the move as x + iy -> (mirror x + iy) by + to, in pixels right and down from the middle.
func (m Move) parts(width, height int) (mirror float64, by, to complex128) {
	mirror = 1
	if m.Flip {
		mirror = -1
	}
	sin, cos := math.Sincos(-m.Degrees * math.Pi / 180)
	by = complex(cos, sin) * complex(math.Exp2(m.Octaves), 0)
	to = complex(math.Round(m.Right*float64(width)), math.Round(m.Down*float64(height)))
	return mirror, by, to
}

// Target returns where a target lies in the moved image, of this size. Its boxes may then reach outside it.
func (m Move) Target(t *Target, size image.Point) *Target {
	if t == nil {
		return nil
	}
	mirror, by, to := m.parts(size.X, size.Y)
	middle := complex(float64(size.X), float64(size.Y)) / 2
	return t.mapped(func(x, y float64) complex128 {
		return complex(mirror*(x-real(middle)), y-imag(middle))*by + to + middle
	})
}

// between returns the pixel, of n, at or before a position, and the 256ths of the way to the next.
func between(position float64, n int) (pixel, part int) {
	fixed := max(0, min(int(256*position+0.5), 256*(n-1)))
	return fixed >> 8, fixed & 255
}
