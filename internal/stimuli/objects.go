package stimuli

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// Objects are one elongated thing on a ground. The angle is the principal axis of its silhouette.
var Objects = Kind{angle: anyAngle, draw: func(r *rand.Rand, angle float64) *Image {
	c := newCanvas(r, 72, 270)
	ground := c.background()
	parts, heading := c.shape(), turn(angle+180*float64(c.IntN(2)))
	// room is the length that just fits the picture.
	room := min(float64(c.width)/math.Abs(real(heading)), float64(c.height)/math.Abs(imag(heading)))
	share := c.uniform(0.55, 1.02)
	centre := c.place(min(0.25, 1.1-share))
	if c.chance(0.24) {
		share = c.logUniform(max(0.1, 24/c.size()), 0.65)
		centre = c.place(0.95 - share)
	}
	for i := range parts {
		parts[i] = parts[i].moved(heading*complex(share*room, 0), centre)
	}
	c.solid(parts, ground)
	return c.photograph()
}}

// shape returns the parts of an elongated thing, centred, of length 1, with its principal axis level.
func (c *canvas) shape() []stroke {
	for {
		half := c.logUniform(0.015, 0.1)
		var parts []stroke
		switch kind := c.Float64(); {
		case kind < 0.25:
			parts = c.arms(half * 0.6)
		case kind < 0.35:
			parts = c.body()
		default:
			parts = c.shaft(half)
		}
		if c.chance(0.15) { // a tag, a knob or a trigger
			at := complex(c.uniform(0.1, 0.9), 0)
			tip := at + turn(c.uniform(0, 360))*complex(c.uniform(0.03, 0.15), 0)
			parts = append(parts, stroke{at, tip, half / 2, half * c.uniform(0.3, 1), c.chance(0.5)})
		}
		if level(parts) > 2.1 {
			return parts
		}
	}
}

// shaft is a handle in a few sections, often with a head or a ring at an end.
func (c *canvas) shaft(half float64) (parts []stroke) {
	at, heading, sections, square := complex128(0), complex128(1), 1+c.IntN(3), c.chance(0.5)
	for range sections {
		next := at + heading*complex(c.uniform(0.6, 1.4)/float64(sections), 0)
		width := half * c.logUniform(0.45, 1.3)
		parts = append(parts, stroke{at - heading*0.01, next, width, width * c.logUniform(0.6, 1.5), square})
		if at = next; c.chance(0.2) {
			heading *= turn(8 * c.NormFloat64())
		}
	}
	for i, end := range []complex128{at, 0} {
		switch kind := c.Float64() * float64(1+2*i); {
		case kind < 0.35: // a crosspiece, with a claw
			across := heading * turn(90*c.sign()+8*c.NormFloat64())
			width, claw := c.uniform(0.025, 0.07), end-across*complex(c.uniform(0.03, 0.16), 0)
			tip := claw - across*turn(25*c.NormFloat64())*complex(c.uniform(0, 0.18), 0)
			face := end + across*complex(c.uniform(0.06, 0.25), 0)
			parts = append(parts, stroke{claw, face, width, width * c.uniform(0.6, 1.2), c.chance(0.7)},
				stroke{claw, tip, width, width * c.uniform(0.1, 1), false})
		case kind < 0.55: // jaws
			out, width := heading*turn(180*float64(i)+30*c.NormFloat64()), c.uniform(0.05, 0.12)
			parts = append(parts, stroke{end, end, width, width, false})
			for _, side := range []complex128{0.65i, -0.65i} {
				root := end + out*side*complex(width, 0)
				tip := root + out*complex(width*c.uniform(1, 1.8), 0)
				parts = append(parts, stroke{root, tip, width * 0.45, width * 0.15, false})
			}
		case kind < 0.75: // a knob
			width := half * c.uniform(1, 2)
			parts = append(parts, stroke{end, end + c.place(0.05/c.size()), width, width, false})
		}
	}
	return parts
}

// arms is two curved limbs and a nose that meet at a pivot, as in pliers or scissors.
func (c *canvas) arms(half float64) (parts []stroke) {
	nose, open, bend := c.uniform(0.15, 0.5), c.uniform(6, 32), c.uniform(0.3, 1.3)
	for _, side := range []float64{1, -1} {
		at, splay := complex128(0), side*open*c.uniform(0.7, 1.3)
		for i := range 4 {
			next := at + turn(splay*(1-bend*float64(i)/3))*complex((1-nose)/4, 0)
			parts, at = append(parts, stroke{at, next, half, half, false}), next
		}
	}
	tip := -turn(4*c.NormFloat64()) * complex(nose, 0)
	return append(parts, stroke{0, tip, half * c.uniform(1, 2.2), half * c.uniform(0.2, 1.2), false})
}

// body is a box, an open frame or a lumpy outline.
func (c *canvas) body() (parts []stroke) {
	half := c.uniform(0.07, 0.2)
	switch c.IntN(4) {
	case 0:
		return []stroke{{0, 1, half, half * c.logUniform(0.4, 1.2), c.chance(0.7)}}
	case 1:
		corners := []complex128{0, 1, complex(c.uniform(0.8, 1), 1.6*half), complex(c.uniform(0, 0.2), 1.6*half), 0}
		for i, corner := range corners[1:] {
			width := c.logUniform(0.008, 0.04)
			parts = append(parts, stroke{corners[i], corner, width, width, false})
		}
		return parts
	}
	lumps, width, at := c.uniform(0, 0.4), half*0.4, complex128(0)
	for i := 1; i <= 6; i++ {
		next := complex(float64(i)/6, 0.3*lumps*half*c.NormFloat64())
		w := half * (0.4 + 0.6*math.Sin(math.Pi*float64(i)/6)) * (1 + lumps*c.uniform(-1, 1))
		parts, at, width = append(parts, stroke{at, next, width, w, false}), next, w
	}
	return parts
}

// level centres the parts, scales them to length 1, turns their principal axis
// level, and returns the ratio of their two axes.
func level(parts []stroke) (elongation float64) {
	// Each stroke is sampled on its own grid, and a point is counted by the first stroke that holds it.
	frames := make([]frame, len(parts))
	var points []complex128
	var area, spread float64
	var centre, doubled complex128
	for i, s := range parts {
		frames[i] = s.frame()
		f, half := &frames[i], max(s.start, s.end)
		du, dv := (f.length+2*half)/24, 2*half/8
	sample:
		for k := range 24 * 8 {
			u, v := -half+du*(float64(k/8)+0.5), -half+dv*(float64(k%8)+0.5)
			if depth, _ := f.depth(u, v); depth <= 0 {
				continue
			}
			z := s.from + complex(u, v)*cmplx.Conj(f.back)
			for j := range i {
				w := (z - frames[j].from) * frames[j].back
				if depth, _ := frames[j].depth(real(w), imag(w)); depth > 0 {
					continue sample
				}
			}
			mass := complex(du*dv, 0)
			area += du * dv
			centre += mass * z
			doubled += mass * z * z
			spread += real(mass * z * cmplx.Conj(z))
			points = append(points, z)
		}
	}
	centre /= complex(area, 0)
	doubled, spread = doubled/complex(area, 0)-centre*centre, spread/area-real(centre*cmplx.Conj(centre))
	back := cmplx.Rect(1, -cmplx.Phase(doubled)/2)
	low, high := math.Inf(1), math.Inf(-1)
	for _, z := range points {
		low, high = min(low, real(z*back)), max(high, real(z*back))
	}
	scale := complex(1/(high-low), 0)
	for i := range parts {
		parts[i] = parts[i].moved(back*scale, -complex((low+high)/2, imag(centre*back))*scale)
	}
	return math.Sqrt((spread + cmplx.Abs(doubled)) / (spread - cmplx.Abs(doubled)))
}

// solid draws a thing's shadow, outline, parts and markings.
func (c *canvas) solid(parts []stroke, ground colour) {
	if c.chance(0.4) {
		shadow, fall := paint{soft: c.size() * c.logUniform(0.02, 0.1), opacity: c.uniform(0.1, 0.45)}, c.place(0.08)
		for _, s := range parts {
			c.draw(s.moved(1, fall), shadow)
		}
	}
	gap := float32(c.logUniform(15, 90))
	if c.chance(0.3) {
		ink, by := flat(c.against(ground, 50)), c.uniform(0.5, 1.2)
		for _, s := range parts {
			s.start, s.end = s.start+by, s.end+by
			c.draw(s, ink)
		}
		gap = 0
	}
	p, change := c.material(ground, gap), c.uniform(0, 0.7)
	for _, s := range parts {
		if c.chance(change) {
			p = c.material(ground, gap/2)
		}
		c.draw(s, p)
	}
	for range c.IntN(2) * c.IntN(10) { // holes, inlays and lettering
		s := parts[c.IntN(len(parts))]
		at, width := s.from+(s.to-s.from)*complex(c.Float64(), 0), min(s.start, s.end)*c.uniform(0.15, 0.7)
		reach := (s.to - at) * complex(c.uniform(0, 0.8), 0)
		if c.chance(0.5) {
			reach = turn(c.uniform(0, 360)) * complex(width*c.Float64(), 0)
		}
		c.draw(stroke{at, at + reach, width, width, false}, flat([]colour{ground, c.colour()}[c.IntN(2)]))
	}
}

// material is a colour that stands out from the ground, with a rounded shading,
// a glint along it, and perhaps ribs across it.
func (c *canvas) material(ground colour, gap float32) paint {
	p := flat(c.against(ground, gap))
	if c.chance(0.15) {
		return p
	}
	tilt, round := 20*c.NormFloat64(), c.uniform(-50, 10)
	glint, where := max(0, c.uniform(-100, 120)), c.uniform(-0.7, 0.7)
	ribs, pitch, drift := max(0, c.uniform(-150, 40)), c.logUniform(3, 12), 25*c.NormFloat64()/c.size()
	p.light = func(along, across float64) float64 {
		off := 4 * (across - where)
		light := tilt*across + round*(across*across-0.3) + glint/(1+off*off*off*off) + drift*along
		if ribs > 0 {
			light += ribs * math.Sin(2*math.Pi*along/pitch)
		}
		return light
	}
	return p
}
