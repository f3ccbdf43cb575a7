package stimuli

import (
	"math"
	"math/cmplx"
)

// A stroke is a tapered bar between two points, in pixels from the picture's
// centre with y up. Everything solid in the photo-like stimuli is made of them.
type stroke struct {
	from, to   complex128
	start, end float64 // half widths
	square     bool    // its ends are cut, not round
}

// A paint is how a stroke looks.
type paint struct {
	colour  colour
	soft    float64 // width of the edge, in pixels
	opacity float64
	// light, if set, is the brightness added at a point: along the stroke in
	// pixels, and across it from -1 to 1.
	light func(along, across float64) float64
}

func flat(k colour) paint { return paint{colour: k, soft: 1, opacity: 1} }

// moved returns the stroke after z -> z*by + to.
func (s stroke) moved(by, to complex128) stroke {
	return stroke{s.from*by + to, s.to*by + to, s.start * cmplx.Abs(by), s.end * cmplx.Abs(by), s.square}
}

// A frame is a stroke's own coordinates.
type frame struct {
	stroke
	back   complex128 // turns the stroke level
	length float64
}

func (s stroke) frame() frame {
	length := max(cmplx.Abs(s.to-s.from), 1e-6)
	if s.to == s.from {
		return frame{s, 1, length}
	}
	return frame{s, cmplx.Conj(s.to-s.from) / complex(length, 0), length}
}

// depth is how far inside the stroke a point in its coordinates lies, and the half width there.
func (f *frame) depth(along, across float64) (depth, half float64) {
	half, beyond := f.start+(f.end-f.start)*along/f.length, 0.0
	if along < 0 {
		half, beyond = f.start, -along
	} else if along > f.length {
		half, beyond = f.end, along-f.length
	}
	if f.square {
		return min(half-math.Abs(across), along, f.length-along), half
	}
	return half - math.Sqrt(across*across+beyond*beyond), half
}

func (c *canvas) draw(s stroke, p paint) {
	f, reach := s.frame(), max(s.start, s.end)+p.soft/2
	midX, midY := float64(c.width-1)/2, float64(c.height-1)/2
	top, bottom := midY-max(imag(s.from), imag(s.to))-1.5*reach, midY-min(imag(s.from), imag(s.to))+1.5*reach
	for y := int(max(0, top)); y <= int(min(float64(c.height-1), bottom)); y++ {
		origin := (complex(-midX, midY-float64(y)) - s.from) * f.back
		// The row crosses the stroke's bounding box from left to right.
		left, right := 0.0, float64(c.width-1)
		for _, slab := range [2]struct{ start, step, low, high float64 }{
			{real(origin), real(f.back), -reach, f.length + reach},
			{imag(origin), imag(f.back), -reach, reach},
		} {
			step := slab.step + math.Copysign(1e-9, slab.step)
			a, b := (slab.low-slab.start)/step, (slab.high-slab.start)/step
			left, right = max(left, min(a, b)), min(right, max(a, b))
		}
		for x := int(math.Ceil(min(left, float64(c.width)))); float64(x) <= right; x++ {
			along, across := real(origin)+float64(x)*real(f.back), imag(origin)+float64(x)*imag(f.back)
			depth, half := f.depth(along, across)
			cover := min(depth/p.soft+0.5, 1)
			if cover <= 0 {
				continue
			} else if p.soft > 1 {
				cover *= cover * (3 - 2*cover)
			}
			var light float32
			if p.light != nil {
				light = float32(p.light(along, across/(half+0.5)))
			}
			for i, plane := range c.planes {
				v := &plane[y*c.width+x]
				*v += float32(cover*p.opacity) * (p.colour[i] + light - *v)
			}
		}
	}
}
