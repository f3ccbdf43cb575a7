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

// Label returns the label of the moved image: an angle, and its class, move with it.
func (m Move) Label(label Label) Label {
	if math.IsNaN(label.Angle) {
		return label
	}
	if m.Flip {
		label.Angle = -label.Angle
	}
	return AngleLabel(label.Name, label.Angle+m.Degrees)
}

// Image returns the moved image, at the same size. What comes in from outside
// repeats the nearest pixel, since a plain fill would draw edges of its own.
func (m Move) Image(img *Image) *Image {
	w, h := img.Width, img.Height
	out := NewImage(w, h, img.Channels)
	mirror, by, to := m.parts(w, h)
	midX, midY, cos, sin := float64(w-1)/2, float64(h-1)/2, real(1/by), imag(1/by)
	for y := range h {
		for x := range w {
			u, v := float64(x)-real(to)-midX, float64(y)-imag(to)-midY
			left, across := between(midX+mirror*(u*cos-v*sin), w)
			top, along := between(midY+u*sin+v*cos, h)
			for from, to := top*w+left, y*w+x; to < len(out.Pix); from, to = from+w*h, to+w*h {
				if out.Pix[to] = img.Pix[from]; across|along != 0 {
					near, far := img.Pix[from:], img.Pix[from+w*min(along, 1):]
					next := min(across, 1)
					upper, lower := int(near[0])*(256-across)+int(near[next])*across, int(far[0])*(256-across)+int(far[next])*across
					out.Pix[to] = uint8((upper*(256-along) + lower*along + 1<<15) >> 16)
				}
			}
		}
	}
	return out
}

// parts gives the move as x + iy -> (mirror x + iy) by + to, in pixels right and down from the middle.
func (m Move) parts(width, height int) (mirror float64, by, to complex128) {
	if mirror = 1; m.Flip {
		mirror = -1
	}
	sin, cos := math.Sincos(-m.Degrees * math.Pi / 180)
	return mirror, complex(cos, sin) * complex(math.Exp2(m.Octaves), 0), complex(math.Round(m.Right*float64(width)), math.Round(m.Down*float64(height)))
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
