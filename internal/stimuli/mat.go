package stimuli

import "math"

// A look is what the fibres of one specimen have in common.
type look struct {
	fibre
	widths  float64 // the factor by which a fibre may be wider or narrower
	dimmest float64 // of a fibre's brightness
	signed  bool    // some fibres are darker than the ground
}

func (s *specimen) newLook(width float64) look {
	l := look{
		fibre:   fibre{width: width, soft: 1, blend: pick(s.Rand, adding, adding, adding, hiding, hiding, greatest)},
		widths:  pick(s.Rand, 1, 1.2, 1.4, 2.2),
		dimmest: pick(s.Rand, 1, 0.7, 0.5, 0.4, 0.3, 0.1),
		signed:  s.chance(0.03),
	}
	if s.chance(0.3) {
		l.soft = max(1, width*s.uniform(0.3, 1.2))
	}
	if width > 3 && s.chance(0.2) {
		l.rim = float32(s.uniform(-0.8, 1.2))
	}
	if s.chance(0.3) {
		period := s.logUniform(4, 60) * math.Sqrt(width/2)
		l.beads = s.mottle(24, period, 3*period)
		depth := float32(s.uniform(0.15, 0.6))
		for i, v := range l.beads {
			v = max(1+depth*v/2, 0)
			l.beads[i] = v * v
		}
	}
	return l
}

// another returns one fibre of a look.
func (s *specimen) another(l look) fibre {
	f := l.fibre
	f.width = max(0.8, f.width*s.logUniform(1/l.widths, l.widths))
	f.brightness = float32(s.logUniform(l.dimmest, 1) / math.Sqrt(l.dimmest))
	if l.signed {
		f.brightness *= float32(s.sign())
	}
	return f
}

// mat draws separate fibres: few or many, straight or wavy, aligned or not, in up to three families.
func (s *specimen) mat() {
	width := s.logUniform(1, 13)
	if s.chance(0.1) {
		width = s.logUniform(12, 50)
	}
	l, c := s.newLook(width), course{length: max(s.logUniform(12, 260), 4*width)}
	c.bend = pick(s.Rand, 0, 0.3, 0.6, 1.2, 1.2, 2.5) / c.length
	if s.chance(0.45) {
		c.wave, c.waveLength = s.logUniform(0.12, 0.8), max(s.logUniform(14, 100), 6*width)
	}
	cover := s.logUniform(0.08, 1.8)
	if s.chance(0.2) {
		cover = s.logUniform(0.004, 0.1)
	}
	s.scatter(l, c, cover)
	s.gauge = width * math.Sqrt(l.dimmest)
}

// plainMat draws smooth, even fibres, which are the commonest, and can be followed furthest.
func (s *specimen) plainMat() {
	width := s.logUniform(1.2, 13)
	l := look{
		fibre:  fibre{width: width, soft: 1, blend: pick(s.Rand, adding, adding, hiding, greatest)},
		widths: s.uniform(1, 1.4), dimmest: s.uniform(0.35, 0.8),
	}
	length := max(s.logUniform(35, 220), 6*width)
	s.scatter(l, course{length: length, bend: s.uniform(0, 0.6) / length}, s.uniform(0.05, 1.3))
	s.gauge, s.plain = width, true
}

// A course is how the fibres of a mat run. Each one's differs a little.
type course struct {
	length     float64
	bend       float64 // standard deviation of the curvature, in radians a pixel
	wave       float64 // radians to either side
	waveLength float64
}

// scatter draws enough fibres to cover a share of the picture, counting overlaps.
func (s *specimen) scatter(l look, c course, cover float64) {
	// The middles of fibres may lie outside the picture.
	share := 1 + min(c.length, float64(s.width))/float64(s.width)
	count := math.Ceil(cover * share * share * float64(len(s.signal)) / (c.length * max(l.width, 1.5)))
	if count < 5 {
		share = 0.9
	}
	headings, step := s.newHeadings(), 8.0
	if c.wave > 0 || c.bend > 0.01 {
		step = max(2.5, l.width/2)
	}
	for range int(count) {
		middle := s.place(share)
		heading, curvature := headings(middle), c.bend*s.NormFloat64()
		phases, frequency := [2]float64{s.uniform(0, 7), s.uniform(0, 7)}, 2*math.Pi*s.logUniform(0.6, 1.6)
		steer := func(_, _ complex128, along float64) complex128 {
			turned := curvature * along
			if c.wave > 0 { // two waves that never repeat together
				at := frequency * along / c.waveLength
				turned += c.wave * (0.8*math.Sin(phases[0]+at/math.Phi) + 0.6*math.Sin(phases[1]+at))
			}
			return heading * turn(turned*180/math.Pi) * complex(math.Copysign(1, along), 0)
		}
		s.drawTraced(s.grow(middle, heading, c.length*s.logUniform(0.6, 1.6), step, steer), s.another(l))
	}
}

// newHeadings returns what draws the heading of a fibre at a place.
func (s *specimen) newHeadings() func(z complex128) complex128 {
	spread := pick(s.Rand, 180, s.uniform(0, 60), s.uniform(0, 60), s.logUniform(1, 25)) // degrees
	if s.chance(0.25) {
		d := s.newDirector(s.logUniform(120, 700), s.uniform(0, 2))
		spread = min(spread, 25)
		return func(z complex128) complex128 { return d.heading(s.index(z)) * turn(spread*s.NormFloat64()) }
	}
	families := make([]complex128, pick(s.Rand, 1, 1, 1, 2, 2, 3))
	for i := range families {
		families[i] = s.bearing()
	}
	if len(families) > 1 {
		spread /= 3
	}
	return func(complex128) complex128 { return pick(s.Rand, families...) * turn(spread*s.NormFloat64()) }
}

// bearing is a unit vector, which is sometimes exactly along an axis or a diagonal.
func (s *specimen) bearing() complex128 {
	if s.chance(0.015) {
		return turn(45 * float64(s.IntN(4)))
	}
	return turn(s.uniform(0, 360))
}

// flow draws a texture with no separate fibres: streaks that all keep to one field, as in an active nematic or hair.
func (s *specimen) flow() {
	period := s.logUniform(45, 400)
	d, width := s.newDirector(period, pick(s.Rand, 0.0, 0, 1, 3)), min(s.logUniform(1, 8), period/16)
	l := s.newLook(width)
	l.widths, l.dimmest, l.signed = pick(s.Rand, 1.3, 2, 3), pick(s.Rand, 0.4, 0.2, 0.1), s.chance(0.5)
	l.blend = pick(s.Rand, adding, adding, adding, hiding)
	length, cover := max(s.logUniform(10, 150), 5*width), s.logUniform(0.7, 2)
	step := max(2.5, min(period/25, 8))
	for range int(cover * 1.7 * float64(len(s.signal)) / (length * (width + 0.5))) {
		middle := s.place(1.3)
		s.drawFibre(s.grow(middle, d.heading(s.index(middle)), length, step, s.follow(d, step)), s.another(l))
	}
	s.traceTexture(func(i int) (complex128, float64) { return d.heading(i), 2*width + 2 })
	s.gauge = width
}
