package stimuli

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// A form is the outline of a thing: centred, of length 1, with its principal axis level.
type form struct {
	half  float64  // of its width, roughly
	parts []stroke // that it is made of, or else:
	// depth is how far inside it a point lies, for x and y of 0 or more. It is symmetric about both axes.
	depth func(x, y float64) float64
}

// A pose takes a form's z to z*by + to.
type pose struct{ by, to complex128 }

// newForm returns one that is at least so many times as long as wide.
func newForm(r *rand.Rand, elongation float64) form {
	c := canvasOf(r, 100, 100, 0) // for its draws
	half := 0.5 / c.logUniform(elongation, pick(r, 3.0, 4, 7, 12))
	switch kind := c.Float64(); {
	case kind < 0.27:
		return box(half, half*pick(r, 0, 0, c.uniform(0, 0.5), c.uniform(0.3, 1)))
	case kind < 0.37:
		return ellipse(half)
	case kind < 0.42:
		return lens(min(half, 0.3))
	case kind < 0.65:
		return form{half: 0.12, parts: c.shape()}
	}
	for {
		parts := pick(r, (*canvas).lumps, (*canvas).lumps, (*canvas).creature, (*canvas).stud, (*canvas).worm)(c)
		if e := level(parts); e > max(elongation, 1.5) {
			return form{half: 0.6 / e, parts: parts}
		}
	}
}

// box has corners of a radius.
func box(half, radius float64) form {
	return form{half: half, depth: func(x, y float64) float64 {
		x, y = x-0.5+radius, y-half+radius
		if x > 0 && y > 0 {
			return radius - math.Sqrt(x*x+y*y)
		}
		return radius - max(x, y)
	}}
}

func ellipse(half float64) form {
	return form{half: half, depth: func(x, y float64) float64 {
		u, v := 2*x, y/half
		radius := math.Sqrt(u*u + v*v)
		return (1 - radius) * (radius + 1e-9) / math.Sqrt(4*u*u+v*v/(half*half)+1e-18) // over the radius's slope
	}}
}

// lens is what two discs have in common, as a leaf, a seed or a boat is.
func lens(half float64) form {
	radius := (0.25 + half*half) / (2 * half)
	return form{half: half, depth: func(x, y float64) float64 {
		y += radius - half
		return radius - math.Sqrt(x*x+y*y)
	}}
}

// lumps is a body whose width changes freely along it, as a bottle's, a fish's or a root's does.
func (c *canvas) lumps() (parts []stroke) {
	half, sections, rough := c.logUniform(0.05, 0.25), 2+c.IntN(5), c.uniform(0.1, 0.7)
	at, width := complex128(0), half*c.uniform(0.2, 1)
	for i := 1; i <= sections; i++ {
		next := complex(float64(i)/float64(sections), 0.4*rough*half*c.NormFloat64())
		w := half * (1 + rough*c.uniform(-1, 0.6))
		parts, at, width = append(parts, stroke{at, next, width, w, false}), next, w
	}
	return parts
}

// creature is a body with limbs, fins, wings or wheels.
func (c *canvas) creature() []stroke {
	half := c.logUniform(0.05, 0.2)
	parts := []stroke{{0, 1, half * c.uniform(0.4, 1), half * c.uniform(0.6, 1), c.chance(0.3)}}
	paired := c.chance(0.5)
	for range 1 + c.IntN(4) {
		at, width := complex(c.Float64(), 0), c.logUniform(0.012, 0.09)
		limb := turn(c.uniform(20, 160)) * complex(half+c.logUniform(0.02, 0.3), 0)
		tip := width * c.logUniform(0.3, 1.5)
		if parts = append(parts, stroke{at, at + limb, width, tip, false}); paired {
			parts = append(parts, stroke{at, at + cmplx.Conj(limb), width, tip, false})
		}
	}
	return parts
}

// stud is a shank with a wider piece on its axis, as a nail, a brush or a mushroom has.
func (c *canvas) stud() []stroke {
	half, long := c.logUniform(0.02, 0.14), c.logUniform(0.06, 0.5)
	head, at := half+c.logUniform(0.02, 0.16), pick(c.Rand, 0, 0, c.uniform(0, 0.5))
	top := stroke{complex(at, 0), complex(at+long, 0), head * c.uniform(0.6, 1), head, true}
	if c.chance(0.4) {
		top = stroke{complex(at, -head), complex(at, head), min(long, 0.2) / 2, min(long, 0.2) / 2, false}
	}
	return []stroke{{0, 1, half, half * pick(c.Rand, 1, c.uniform(0.2, 1)), c.chance(0.7)}, top}
}

// worm is bent or winding.
func (c *canvas) worm() (parts []stroke) {
	const sections = 8
	half, taper, bend, wind := c.logUniform(0.012, 0.12), c.uniform(0, 0.8), c.uniform(0, 14), c.uniform(0, 12)
	width := func(i int) float64 { return half * (1 - taper*math.Pow(2*float64(i)/sections-1, 2)) }
	at, step := complex128(0), complex(1.0/sections, 0)
	for i := range sections {
		parts = append(parts, stroke{at, at + step, width(i), width(i + 1), false})
		at, step = at+step, step*turn(bend+wind*c.NormFloat64())
	}
	return parts
}

// posed returns the parts of a form in a pose.
func (f form) posed(p pose) (parts []stroke) {
	for _, s := range f.parts {
		parts = append(parts, s.moved(p.by, p.to))
	}
	return parts
}

// cover is how much of each pixel a form covers, with an edge of some width.
func (c *canvas) cover(f form, p pose, soft float64) []float32 {
	out := greyCanvas(c.width, c.height, nil)
	for _, s := range f.posed(p) {
		out.draw(s, paint{colour: colour{1}, soft: soft, opacity: 1})
	}
	if f.depth == nil {
		return out.planes[0]
	}
	length, back := cmplx.Abs(p.by), 1/p.by
	margin := soft / length
	for y := range c.height {
		z := (complex(-float64(c.width-1)/2, float64(c.height-1)/2-float64(y)) - p.to) * back
		for x, row := 0, out.planes[0][y*c.width:]; x < c.width; x, z = x+1, z+back {
			if u, v := math.Abs(real(z)), math.Abs(imag(z)); u < 0.5+margin && v < f.half+margin {
				row[x] = float32(max(0, min(f.depth(u, v)/margin+0.5, 1)))
			}
		}
	}
	return out.planes[0]
}
