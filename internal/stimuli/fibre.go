package stimuli

import (
	"math"
	"math/cmplx"
)

// A blend says how a fibre joins what is already drawn.
type blend int

const (
	adding   blend = iota // as fluorescence does
	hiding                // as in a scanning electron microscope
	greatest              // as in a maximum projection
)

// A fibre is how a curve looks.
type fibre struct {
	width      float64
	soft       float64 // width of its edges
	brightness float32
	rim        float32   // how much brighter its edges are than its middle; negative for darker
	beads      []float32 // if not nil, a field that multiplies its brightness
	blend      blend
}

// drawFibre draws a fibre through the corners of a path, with round ends.
func (s *specimen) drawFibre(path []complex128, f fibre) {
	for i := 1; i < len(path); i++ {
		s.coverSegment(path[i-1], path[i], float32(f.width+f.soft)/2)
	}
	soft, width := float32(f.soft), float32(f.width+f.soft)
	for _, i := range s.covered {
		depth := s.cover[i]
		s.cover[i] = 0
		alpha := min(depth/soft, 1)
		if soft > 1.5 {
			alpha *= alpha * (3 - 2*alpha)
		}
		across := 1 - 2*depth/width
		value := f.brightness * (1 + f.rim*across*across)
		if f.beads != nil {
			value *= f.beads[i]
		}
		switch f.blend {
		case adding:
			s.signal[i] += alpha * value
		case hiding:
			s.signal[i] += alpha * (value - s.signal[i])
		case greatest:
			s.signal[i] = max(s.signal[i], alpha*value)
		}
	}
	s.covered = s.covered[:0]
}

// coverSegment raises each pixel's cover to how far inside reach of the segment it lies.
func (s *specimen) coverSegment(from, to complex128, reach float32) {
	x0, y0 := s.pixel(from)
	x1, y1 := s.pixel(to)
	left, right := int(math.Ceil(min(x0, x1)-float64(reach))), int(max(x0, x1)+float64(reach))
	top, bottom := int(math.Ceil(min(y0, y1)-float64(reach))), int(max(y0, y1)+float64(reach))
	dx, dy := float32(x1-x0), float32(y1-y0)
	inverse := 1 / (dx*dx + dy*dy + 1e-9)
	for y := max(top, 0); y <= min(bottom, s.height-1); y++ {
		for x := max(left, 0); x <= min(right, s.width-1); x++ {
			u, v := float32(x)-float32(x0), float32(y)-float32(y0)
			along := (u*dx + v*dy) * inverse
			if along < 0 {
				along = 0
			} else if along > 1 {
				along = 1
			}
			u, v = u-along*dx, v-along*dy
			square := u*u + v*v
			if square >= reach*reach {
				continue
			}
			i := y*s.width + x
			if depth := reach - float32(math.Sqrt(float64(square))); depth > s.cover[i] {
				if s.cover[i] == 0 {
					s.covered = append(s.covered, int32(i))
				}
				s.cover[i] = depth
			}
		}
	}
}

// drawTraced draws a fibre and traces it.
func (s *specimen) drawTraced(path []complex128, f fibre) {
	s.drawFibre(path, f)
	for i := 1; i < len(path); i++ {
		s.traceSegment(path[i-1], path[i], 1, f.width)
	}
}

// grow returns a path of about the given length, with its middle at a place. steer gives the heading of each step,
// from where it starts, the last heading, and the distance from the middle, which is negative on the way back.
func (s *specimen) grow(
	middle, heading complex128, length, step float64, steer func(z, heading complex128, along float64) complex128,
) []complex128 {
	n := int(math.Ceil(length / 2 / step))
	step = length / 2 / float64(n)
	path := make([]complex128, 2*n+1)
	path[n] = middle
	first, last := n, n
	for _, way := range []int{-1, 1} {
		ahead := heading * complex(float64(way), 0)
		for i := 1; i <= n && s.within(path[n+way*(i-1)], float64(s.width)/2); i++ {
			z := path[n+way*(i-1)]
			ahead = steer(z, ahead, float64(way)*(float64(i)-0.5)*step)
			path[n+way*i] = z + ahead*complex(step, 0)
			first, last = min(first, n+way*i), max(last, n+way*i)
		}
	}
	return path[first : last+1]
}

// A director is a smooth field of orientations: at each pixel, the doubled angle is that of a + ib. Where both
// vanish there is a defect of half a turn, as in a nematic.
type director struct{ a, b []float32 }

// newDirector returns a field that varies over about the given period. bias draws it toward one direction.
func (s *specimen) newDirector(period, bias float64) director {
	d := director{s.mottle(8, period, 2*period), s.mottle(8, period, 2*period)}
	toward := turn(s.uniform(0, 360)) * complex(bias, 0)
	for i := range d.a {
		d.a[i] += float32(real(toward))
		d.b[i] += float32(imag(toward))
	}
	return d
}

// heading is a unit vector along the field at pixel i.
func (d director) heading(i int) complex128 {
	a, b := float64(d.a[i]), float64(d.b[i])
	cos := a / (math.Sqrt(a*a+b*b) + 1e-12) // of the doubled angle
	return complex(math.Sqrt((1+cos)/2), math.Copysign(math.Sqrt((1-cos)/2), b))
}

// follow is a steer that keeps to the field, by the midpoint rule.
func (s *specimen) follow(d director, step float64) func(z, heading complex128, _ float64) complex128 {
	return func(z, heading complex128, _ float64) complex128 {
		next := d.heading(s.index(z + heading*complex(step/2, 0)))
		if real(next*cmplx.Conj(heading)) < 0 {
			return -next
		}
		return next
	}
}
