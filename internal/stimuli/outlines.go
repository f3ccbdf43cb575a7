package stimuli

import (
	"math"
	"slices"
)

// outlines draws plain regions, whose only structure is their edges, or lettering.
func (s *specimen) outlines() {
	s.gauge = 5
	if s.chance(0.2) {
		s.gauge = 1.5
		for range 1 + s.IntN(8) {
			s.caption(1)
		}
		return
	}
	for range 1 + s.IntN(3) {
		s.region(float32(s.sign()*s.logUniform(0.5, 1.5)), s.chance(0.7))
	}
}

// region adds a contrast to an irregular area, an ellipse, or one side of a line. It may hide what was there.
func (s *specimen) region(contrast float32, hides bool) {
	inside, soft := s.newArea(), pick(s.Rand, 1, 1, s.logUniform(1, 8))
	if hides {
		s.points = s.outside(inside, s.points)
	}
	for y := range s.height {
		for x := range s.width {
			i := y*s.width + x
			slope := s.slope(inside, max(1, min(y, s.height-2))*s.width+max(1, min(x, s.width-2)))
			depth := float64(inside[i]) / (math.Sqrt(real(slope)*real(slope)+imag(slope)*imag(slope)) + 1e-12)
			if math.Abs(depth) < 1 { // a band two pixels wide
				s.trace(s.at(x, y), slope*1i, edgeLength/2, 0)
			}
			alpha := float32(max(0, min(0.5+depth/soft, 1)))
			if hides {
				s.signal[i] *= 1 - alpha
			}
			s.signal[i] += alpha * contrast
		}
	}
}

// outside drops the points that lie in an area.
func (s *specimen) outside(area []float32, points []Point) []Point {
	return slices.DeleteFunc(points, func(p Point) bool { return area[s.index(s.at(int(p.X), int(p.Y)))] > 0 })
}

// newArea returns a smooth field that is positive inside an area.
func (s *specimen) newArea() []float32 {
	if s.chance(0.4) {
		period, level := s.logUniform(30, 300), float32(s.uniform(0, 1))
		field := s.mottle(12, period, 2*period)
		for i := range field {
			field[i] -= level
		}
		return field
	}
	centre, back, straight := s.place(0.9), s.bearing(), s.chance(0.4)
	short := s.logUniform(10, 100)
	long := short * s.logUniform(1, 5)
	field := make([]float32, len(s.signal))
	for i := range field {
		z := (s.at(i%s.width, i/s.width) - centre) * back
		u, v := real(z)/long, imag(z)/short
		if field[i] = float32(1 - math.Sqrt(u*u+v*v)); straight {
			field[i] = float32(v)
		}
	}
	return field
}

// caption writes a row of marks like letters, and perhaps a scale bar.
func (s *specimen) caption(brightness float32) {
	high, at, heading := s.logUniform(7, 26), s.place(0.9), pick(s.Rand, 1, s.bearing())
	pen := fibre{width: max(1, high/8), soft: 1, brightness: brightness, blend: hiding}
	line := func(from, to complex128) {
		if from != to {
			s.drawTraced([]complex128{at + from*heading, at + to*heading}, pen)
		}
	}
	letters := 3 + s.IntN(14)
	for i := range 3 * letters {
		corner := func() complex128 {
			return complex(high*(0.8*float64(i/3-letters/2)+0.55*float64(s.IntN(2))), high*float64(s.IntN(3))/2)
		}
		line(corner(), corner())
	}
	if s.chance(0.4) {
		pen.width *= 2
		line(complex(-3*high, -high), complex(3*high, -high))
	}
}

// specks adds round spots, such as beads, dust and hot pixels, which have no orientation.
func (s *specimen) specks() {
	width, brightest := s.logUniform(1, 9), pick(s.Rand, 1.0, 3, 10, 300)
	spot := fibre{soft: max(1, width*s.uniform(0, 1.2))}
	for range int(s.logUniform(1, 600/width/math.Sqrt(brightest)+1)) {
		at := s.place(1)
		spot.width, spot.brightness = width*s.logUniform(0.6, 1.4), float32(s.logUniform(0.5, brightest))
		s.drawFibre([]complex128{at, at}, spot)
	}
}
