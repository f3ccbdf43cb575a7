package stimuli

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// Cracks wander across coarse ground, and may branch. The angle is the principal axis of the main one's visible part.
var Cracks = Kind{Outlined: true, angle: anyAngle, draw: func(r *rand.Rand, angle float64) *Image {
	side := logUniform(r, 70, 200)
	c := canvasOf(r, int(side), int(side*pick(r, 1, logUniform(r, 0.65, 1.5))), 1+2*r.IntN(2))
	ground := c.colour()
	c.fill(ground)
	c.rough(c.logUniform(2, 24))
	if c.chance(0.3) {
		c.leaves(ground, 0)
	}
	if c.chance(0.3) {
		c.surface(ground)
	}
	for range pick(r, 0, 0, 1, 3, 12) { // stains and pits
		at, half := c.place(1), c.size()*c.logUniform(0.01, 0.09)
		reach := turn(c.uniform(0, 360)) * complex(half*c.uniform(0, 3), 0)
		stain := paint{c.colour(), c.logUniform(1, 2*half+1), c.Float64(), nil}
		c.draw(stroke{at, at + reach, half, half / 2, false}, stain)
	}
	path := c.wander(c.size()*pick(r, 1.6, 1.6, c.uniform(0.5, 1.4)), c.logUniform(3, 35))
	p := pose{1, c.place(0.35)}
	for range 3 { // what is visible changes as it turns
		p.by *= cmplx.Rect(1, math.Remainder(angle*math.Pi/180-c.axisOf(path, p), math.Pi))
	}
	half := max(0.3, c.size()*c.logUniform(0.002, 0.03))
	crack := c.ragged(path, half)
	ink := c.blank(pick(r, colour{}, colour{}, c.against(ground, 60)))
	depth := float32(c.logUniform(0.25, 1))
	if math.Abs(float64(ink.planes[0][0]-ground[0]))*float64(depth) < 25 {
		ink, depth = c.blank(c.against(ground, 50)), 1
	}
	branches := crack
	for range pick(r, 0, 0, 1, 2, 3) {
		branch := c.wander(c.size()*c.logUniform(0.1, 0.45), 25)
		by, root := turn(c.sign()*c.uniform(20, 160)), pick(r, path...)
		for _, s := range c.ragged(branch, half*c.uniform(0.3, 0.7)).parts {
			branches.parts = append(branches.parts, s.moved(by, root-by*branch[0]))
		}
	}
	cover := c.cover(branches, p, c.logUniform(1, 1+2*half))
	for i := range cover {
		cover[i] *= depth
	}
	c.lay(ink, cover)
	for i := range crack.parts {
		crack.parts[i].start, crack.parts[i].end = half+0.5, half+0.5
	}
	return c.snapshot(c.cover(crack, p, 1))
}}

// wander returns a level path of some length about 0, whose direction strays by about so many degrees.
func (c *canvas) wander(length, stray float64) []complex128 {
	const steps = 32
	memory, direction := c.uniform(0, 0.9), stray*c.NormFloat64()
	path := make([]complex128, steps+1)
	for i := range steps {
		direction = memory*direction + math.Sqrt(1-memory*memory)*stray*c.NormFloat64()
		path[i+1] = path[i] + turn(direction)*complex(length/steps, 0)
	}
	middle := path[steps/2]
	for i := range path {
		path[i] -= middle
	}
	return path
}

// ragged gives a path a width that varies.
func (c *canvas) ragged(path []complex128, half float64) (f form) {
	uneven, width := c.uniform(0.1, 0.7), half
	for i := range len(path) - 1 {
		next := half * math.Exp(uneven*c.uniform(-1.3, 0.8))
		f.parts, width = append(f.parts, stroke{path[i], path[i+1], width, next, false}), next
	}
	return f
}

// axisOf is the principal axis, in radians, of the points of a path that lie in the picture.
func (c *canvas) axisOf(path []complex128, p pose) float64 {
	var n, sum, squares complex128
	for _, z := range path {
		if z = z*p.by + p.to; 2*math.Abs(real(z)) < float64(c.width) && 2*math.Abs(imag(z)) < float64(c.height) {
			n, sum, squares = n+1, sum+z, squares+z*z
		}
	}
	return cmplx.Phase(squares-sum*sum/n) / 2
}

// FaintLines are one straight, soft line, under shading that may be far stronger. One in ten is instead a column or
// a row of pixels on noise, which is no fault of the sensor when there is nothing else to see.
var FaintLines = Kind{
	angle: func(r *rand.Rand, i int) float64 {
		if chance(r, 0.1) {
			return pick(r, 0.0, 90)
		}
		return anyAngle(r, i)
	},
	draw: func(r *rand.Rand, angle float64) *Image {
		c := newCanvas(r, 64, 200)
		level, depth := float32(c.uniform(70, 185)), c.logUniform(2.5, pick(r, 6.0, 30))
		c.fill(colour{level, level, level})
		if angle == 0 || angle == 90 {
			c.noise(c.logUniform(0.3, 20))
			c.sensorLine(angle == 90, pick[float32](r, 0, 255))
			return c.pixels()
		}
		half, reach := max(0.5, c.size()*c.logUniform(0.004, 0.05)), c.size()*pick(r, 1, 1, c.uniform(0.25, 0.5))
		line := form{parts: []stroke{{complex(-reach, 0), complex(reach, 0), half, half, false}}}
		c.add(c.cover(line, pose{turn(angle), c.place(0.5)}, max(1, half*c.uniform(0.5, 4))), c.sign()*depth)
		if c.chance(0.5) {
			c.add(c.mottle(pick(r, 1, 2, 4), 2*c.size(), 8*c.size()), c.logUniform(8, 50))
		} else { // an even slope
			slope := turn(c.uniform(0, 360)) * complex(c.uniform(20, 130)/c.size(), 0)
			ramp := make([]float32, c.width*c.height)
			for i := range ramp {
				ramp[i] = float32(real(slope * complex(float64(i%c.width-c.width/2), float64(i/c.width-c.height/2))))
			}
			c.add(ramp, 1)
		}
		c.noise(depth * c.logUniform(0.08, 0.6))
		if c.chance(0.15) {
			return compress(c.pixels(), 75+c.IntN(21))
		}
		return c.pixels()
	},
}
