package stimuli

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/viterin/vek/vek32"
)

// Fibres are mats of fibres. The angle is their mean direction.
var Fibres = Kind{angle: anyAngle, draw: func(r *rand.Rand, angle float64) *Image {
	c := newCanvas(r, 80, 330)
	ground := c.colour()
	c.fill(ground)
	c.mat(turn(angle), c.uniform(0, 35), c.against(ground, 50))
	if c.chance(0.5) {
		c.add(c.mottle(16, 8, c.size()), c.logUniform(1, 15))
	}
	return c.photograph()
}}

// mat draws fibres whose directions have a standard deviation of spread degrees
// and average exactly to the heading.
func (c *canvas) mat(heading complex128, spread float64, ink colour) {
	size := c.size()
	half, length, curl := c.logUniform(0.5, max(0.6, size/50)), size*c.logUniform(0.1, 1), c.uniform(0, 12)
	count := min(500, max(10, int(c.logUniform(0.06, 0.7)*size*size/(2*half*length))))
	pieces, paints := make([]stroke, 0, 3*count), make([]paint, count)
	var doubled complex128
	for i := range paints {
		step, bend := turn(spread*c.NormFloat64())*complex(length*c.uniform(0.5, 1.3)/3, 0), turn(curl*c.NormFloat64())
		at, width := -1.5*step, half*c.logUniform(0.6, 1.5)
		paints[i] = paint{colour: ink, soft: 1, opacity: c.uniform(0.3, 1)}
		for range 3 {
			pieces = append(pieces, stroke{at, at + step, width, width, false})
			doubled += step * step * complex(paints[i].opacity*paints[i].opacity/cmplx.Abs(step), 0)
			at, step = at+step, step*bend
		}
	}
	heading *= cmplx.Rect(1, -cmplx.Phase(doubled)/2)
	for i, p := range paints {
		centre := c.place(1)
		for _, s := range pieces[3*i : 3*i+3] {
			c.draw(s.moved(heading, centre), p)
		}
	}
}

// Textures are grain, weaves, brickwork and tangles. The angle is measured from the picture.
var Textures = Kind{measured: func(r *rand.Rand) (*canvas, float64) {
	for {
		c := newCanvas(r, 96, 380)
		ground, heading := c.colour(), turn(uniform(r, 0, 180))
		c.fill(ground)
		for layer := range 1 + c.IntN(3) {
			c.layer(heading, ground, c.logUniform(10, 60)/float64(1+layer))
			heading *= turn(c.logUniform(10, 100) * c.NormFloat64())
		}
		if c.chance(0.5) {
			c.add(c.mottle(8, c.size()/6, 3*c.size()), c.logUniform(2, 30))
		}
		if angle, coherence := c.grain(); coherence > 0.045 {
			return c, angle
		}
	}
}}

// layer adds one kind of texture.
func (c *canvas) layer(heading complex128, ground colour, strength float64) {
	switch kind := c.Float64(); {
	case kind < 0.3:
		c.mat(heading, c.uniform(5, 65), c.against(ground, float32(strength)))
	case kind < 0.43:
		c.bricks(heading, c.against(ground, float32(strength)))
		c.add(c.mottle(24, 3, c.size()/3), strength*c.uniform(0, 0.5))
	case kind < 0.58: // two grains in patches or stripes, as in a herringbone
		one, other := c.streaks(heading, 32), c.streaks(heading*turn(c.uniform(30, 150)), 32)
		patches := harden(c.mottle(1+3*c.IntN(2), c.size()/10, c.size()), 3)
		vek32.MulNumber_Inplace(patches, 0.5)
		vek32.AddNumber_Inplace(patches, 0.5)
		vek32.Sub_Inplace(one, other)
		vek32.Mul_Inplace(one, patches)
		vek32.Add_Inplace(one, other)
		c.add(one, strength)
	default:
		field := c.streaks(heading, 64)
		if c.chance(0.3) {
			vek32.AddNumber_Inplace(field, float32(c.uniform(-1.5, 1.5)))
			harden(field, float32(c.logUniform(1, 4)))
		} else if c.chance(0.3) {
			vek32.Abs_Inplace(field)
		}
		c.add(field, c.sign()*strength)
	}
}

// streaks is noise drawn out along a heading.
func (c *canvas) streaks(heading complex128, waves int) []float32 {
	fine := c.logUniform(2.8, c.size()/8)
	coarse, squeeze := max(fine, min(fine*c.logUniform(1.5, 12), c.size()/2)), c.logUniform(0.05, 1)
	if c.chance(0.3) {
		squeeze = c.uniform(0.6, 1)
	}
	vectors := make([]complex128, waves)
	for i := range vectors {
		k := turn(180 * (float64(i) + c.Float64()) / float64(waves))
		vectors[i] = heading * complex(real(k)*squeeze, imag(k)) * complex(2*math.Pi/c.logUniform(fine, coarse), 0)
	}
	return c.waves(vectors)
}

// bricks draws courses that run along a heading, each brick in its own tone.
func (c *canvas) bricks(heading complex128, mortar colour) {
	high, tone := c.size()*c.logUniform(0.04, 0.2), c.uniform(-0.2, 0.5)
	long, half := high*c.uniform(1.5, 4), max(0.5, high*c.uniform(0.03, 0.12))
	reach := float64(max(c.width, c.height)) * 0.75
	for y := -reach - high*c.Float64(); y < reach; y += high {
		c.draw(stroke{complex(-reach, y), complex(reach, y), half, half, true}.moved(heading, 0), flat(mortar))
		for x := -reach - long*c.Float64(); x < reach; x += long {
			if tone > 0 {
				brick := stroke{complex(x, y+high/2), complex(x+long, y+high/2), high/2 - half, high/2 - half, true}
				c.draw(brick.moved(heading, 0), paint{c.colour(), 1, tone * c.Float64(), nil})
			}
			c.draw(stroke{complex(x, y), complex(x, y+high), half, half, true}.moved(heading, 0), flat(mortar))
		}
	}
}

// grain measures the structure tensor of the first plane in the inscribed ellipse.
func (c *canvas) grain() (angle, coherence float64) {
	smooth := canvas{width: c.width, height: c.height, planes: [][]float32{slices.Clone(c.planes[0])}}
	clip(smooth.planes[0])
	smooth.blur(0.25)
	smooth.blur(0.25)
	var xx, yy, xy float64
	for y, w := 1, c.width; y < c.height-1; y++ {
		v := (2*float64(y) + 1 - float64(c.height)) / (0.94 * float64(c.height))
		half := 0.47 * float64(w) * math.Sqrt(max(0, 1-v*v))
		left, right := max(1, int(float64(w)/2-half+0.5)), min(w-1, int(float64(w)/2+half+0.5))
		p := smooth.planes[0]
		for x := left; x < right; x++ {
			i := y*w + x // Scharr's gradient, with y up
			rising, falling := p[i-w+1]-p[i+w-1], p[i+w+1]-p[i-w-1]
			dx, dy := float64(10*(p[i+1]-p[i-1])+3*(rising+falling)), float64(10*(p[i-w]-p[i+w])+3*(rising-falling))
			xx, yy, xy = xx+dx*dx, yy+dy*dy, xy+dx*dy
		}
	}
	// The last term, a slope of a fifth of a grey level, turns away a canvas that is all but blank.
	return math.Atan2(-2*xy, yy-xx) * 90 / math.Pi, math.Hypot(2*xy, yy-xx) / (xx + yy + 32*32*c.size()*c.size()/20)
}
