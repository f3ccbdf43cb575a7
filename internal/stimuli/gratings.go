package stimuli

import (
	"math"
	"math/rand/v2"

	"github.com/viterin/vek/vek32"
)

// Gratings are sine, square and thin-lined stripes.
var Gratings = Kind{angle: anyAngle, draw: func(r *rand.Rand, angle float64) *Image {
	c := newCanvas(r, 64, 290)
	period := c.logUniform(3, 80)
	if kind := c.Float64(); kind < 0.07 { // little more than a ramp
		period = c.size() * c.logUniform(0.5, 8)
	} else if kind < 0.25 || c.size() > 300 && kind < 0.6 { // so fine that coarser scales see false stripes
		period = c.uniform(3, 6)
	}
	field := c.waves([]complex128{turn(angle+90) * complex(2*math.Pi/period, 0)})
	vek32.MulNumber_Inplace(field, 1/math.Sqrt2)
	if c.chance(0.35) {
		vek32.AddNumber_Inplace(field, float32(float64(c.IntN(2))*c.uniform(-0.9, 0.9)))
		harden(field, float32(period*c.logUniform(0.15, 4)))
	}
	amplitude := min(127.5, c.logUniform(15, 200))
	mean := float32(c.uniform(amplitude, 255-amplitude))
	c.fill(colour{mean, mean, mean})
	c.add(field, amplitude)
	if c.chance(0.15) {
		c.noise(min(amplitude*c.logUniform(0.3, 4), 90))
	}
	if c.chance(0.6) {
		return c.pixels()
	}
	return c.photograph()
}}

// harden amplifies a field and clips it to [-1, 1], which turns slopes into edges.
func harden(field []float32, gain float32) []float32 {
	vek32.MulNumber_Inplace(field, gain)
	vek32.MinimumNumber_Inplace(field, 1)
	vek32.MaximumNumber_Inplace(field, -1)
	return field
}

// Lines are one thin line, in noise that may nearly hide it.
var Lines = Kind{angle: anyAngle, draw: func(r *rand.Rand, angle float64) *Image {
	c := newCanvas(r, 64, 290)
	ground := c.colour()
	if c.chance(0.2) {
		ground = colour{255, 255, 255}
	}
	ink, half := flat(c.against(ground, 40)), c.logUniform(0.5, 2.5)
	if c.chance(0.25) {
		v := 255 * float32(1-int(ground[0])/128)
		ink.colour = colour{v, v, v}
	}
	if c.chance(0.25) {
		ink.soft = 0.01
	}
	c.fill(ground)
	reach, centre := turn(angle)*complex(c.size()*c.logUniform(0.15, 0.8), 0), c.place(0.5)
	c.draw(stroke{centre - reach, centre + reach, half, half, true}, ink)
	if c.chance(0.3) {
		img := c.pixels()
		Speckle(img, c.uniform(0.02, 0.4), r)
		return img
	} else if c.chance(0.25) {
		return c.photograph()
	}
	contrast := math.Abs(float64(ink.colour[0] - ground[0]))
	c.noise(max(contrast, 30) * math.Sqrt(2*half) * c.logUniform(0.12, 0.7))
	return c.pixels()
}}

// Noise is pixel noise of many kinds.
var Noise = Kind{angle: noAngle, draw: func(r *rand.Rand, _ float64) *Image {
	c := newCanvas(r, 32, 330)
	c.fill(c.colour())
	switch kind := c.Float64(); {
	case kind < 0.25:
		low, span := c.uniform(0, 255), c.logUniform(2, 256)
		if low = min(low, 255-span); c.chance(0.6) {
			low, span = -0.5, 256
		}
		for _, plane := range c.planes {
			for i := range plane {
				plane[i] = float32(low) + float32(span)*c.Float32()
			}
		}
	case kind < 0.4:
		img := c.pixels()
		Speckle(img, c.logUniform(0.002, 1), r)
		return img
	case kind < 0.47:
		c.noise(c.logUniform(10, 100))
		c.blur(0.25)
	default:
		c.noise(c.logUniform(0.2, 150))
	}
	if c.chance(0.3) {
		return c.photograph()
	}
	return c.pixels()
}}
