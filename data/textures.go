package data

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/viterin/vek/vek32"
)

// Gratings generates sine, square and thin-lined stripes with periods from 3 to 80 pixels.
func Gratings(n int, seed uint64) Dataset { return generate("gratings", n, seed, gratings) }

// Fibres generates mats of fibres. The angle is their mean direction.
func Fibres(n int, seed uint64) Dataset { return generate("fibres", n, seed, fibres) }

// Textures generates grain, ripples and weaves, some barely oriented. The angle
// is the direction in which the brightness changes least.
func Textures(n int, seed uint64) Dataset { return generate("textures", n, seed, textures) }

// Lines generates one thin line, in noise that may nearly hide it.
func Lines(n int, seed uint64) Dataset { return generate("lines", n, seed, lines) }

// Noise generates images with no orientation: pixel noise of many kinds, and mottling.
func Noise(n int, seed uint64) Dataset { return generate("noise", n, seed, noise) }

var gratings = stimulus{anyAngle, func(r *rand.Rand, angle float64) *Image {
	c := newCanvas(r, 64, 290)
	period := c.logUniform(3, min(80, c.size()*0.6))
	field := c.waves([]complex128{turn(angle+90) * complex(2*math.Pi/period, 0)})
	vek32.MulNumber_Inplace(field, 1/math.Sqrt2)
	if c.chance(0.35) {
		vek32.AddNumber_Inplace(field, float32(float64(c.IntN(2))*c.uniform(-0.9, 0.9)))
		harden(field, float32(period*c.logUniform(0.15, 4)))
	}
	amplitude := min(127.5, c.logUniform(25, 200))
	mean := float32(c.uniform(amplitude, 255-amplitude))
	c.fill(colour{mean, mean, mean})
	c.add(field, amplitude)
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

// streaks is noise drawn out along a heading, or along two that average to it.
func (c *canvas) streaks(heading complex128, waves int) []float32 {
	fine := c.logUniform(2.8, c.size()/6)
	coarse, squeeze, cross := min(fine*c.logUniform(1.5, 12), c.size()/2), c.logUniform(0.04, 0.85), 0.0
	if c.chance(0.35) {
		cross = c.uniform(0.1, 0.45)
	}
	other := []complex128{1i, turn(c.uniform(30, 150))}[c.IntN(2)]
	vectors := make([]complex128, waves)
	var doubled complex128
	for i := range vectors {
		k := turn(360 * (float64(i) + c.Float64()) / float64(waves) * 7)
		k = complex(real(k)*squeeze, imag(k)) * complex(2*math.Pi/c.logUniform(fine, max(fine, coarse)), 0)
		if float64(i) < cross*float64(waves) {
			k *= other
		}
		// The gradient's energy, after smoothing by a Gaussian of one pixel.
		vectors[i], doubled = k, doubled-k*k*complex(math.Exp(-real(k*cmplx.Conj(k))), 0)
	}
	for i := range vectors {
		vectors[i] *= heading * cmplx.Rect(1, -cmplx.Phase(doubled)/2)
	}
	return c.waves(vectors)
}

var textures = stimulus{anyAngle, func(r *rand.Rand, angle float64) *Image {
	c := newCanvas(r, 80, 330)
	field := c.streaks(turn(angle), 96)
	switch c.IntN(4) {
	case 0:
		vek32.AddNumber_Inplace(field, float32(c.uniform(-1.2, 1.2)))
		harden(field, float32(c.logUniform(1, 4)))
	case 1:
		vek32.Abs_Inplace(field)
	}
	c.fill(c.against(colour{}, 0))
	c.add(field, c.sign()*c.logUniform(10, 70))
	if c.chance(0.5) {
		c.add(c.mottle(4, c.size()/2, 4*c.size()), c.logUniform(2, 25))
	}
	return c.photograph()
}}

var fibres = stimulus{anyAngle, func(r *rand.Rand, angle float64) *Image {
	c := newCanvas(r, 80, 330)
	ground, size := c.colour(), c.size()
	c.fill(ground)
	ink, half, length := c.against(ground, 50), c.logUniform(0.5, max(0.6, size/50)), size*c.logUniform(0.12, 1)
	count, spread, curl := min(400, max(6, int(c.logUniform(0.04, 0.6)*size*size/(2*half*length)))), c.uniform(0, 38), c.uniform(0, 12)
	mat, paints := make([]stroke, 0, 3*count), make([]paint, 0, 3*count)
	var doubled complex128
	for range count {
		step, bend := turn(spread*c.NormFloat64())*complex(length*c.uniform(0.5, 1.3)/3, 0), turn(curl*c.NormFloat64())
		at, width, p := -1.5*step, half*c.logUniform(0.6, 1.5), flat(ink)
		p.opacity = c.uniform(0.4, 1)
		for range 3 {
			mat, paints = append(mat, stroke{at, at + step, width, width, false}), append(paints, p)
			doubled += step * step * complex(p.opacity/cmplx.Abs(step), 0)
			at, step = at+step, step*bend
		}
	}
	var centre complex128
	for i, s := range mat {
		if i%3 == 0 {
			centre = c.place(1)
		}
		c.draw(s.moved(turn(angle)*cmplx.Rect(1, -cmplx.Phase(doubled)/2), centre), paints[i])
	}
	if c.chance(0.5) {
		c.add(c.mottle(16, 8, size), c.logUniform(1, 15))
	}
	return c.photograph()
}}

var lines = stimulus{anyAngle, func(r *rand.Rand, angle float64) *Image {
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
		speckle(img, c.uniform(0.02, 0.4), r)
		return img
	} else if c.chance(0.25) {
		return c.photograph()
	}
	contrast := math.Abs(float64(ink.colour[0] - ground[0]))
	c.noise(max(contrast, 30) * math.Sqrt(2*half) * c.logUniform(0.1, 0.6))
	return c.pixels()
}}

var noise = stimulus{func(*rand.Rand, int) float64 { return math.NaN() }, func(r *rand.Rand, _ float64) *Image {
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
		speckle(img, c.logUniform(0.002, 1), r)
		return img
	case kind < 0.5:
		c.noise(c.logUniform(10, 100))
		for range 1 + c.IntN(4) {
			c.blur(0.25)
		}
	default:
		c.noise(c.logUniform(0.2, 150))
	}
	if c.chance(0.3) {
		return c.photograph()
	}
	return c.pixels()
}}

// Mixed generates all the other stimuli, in the shares that train the built-in detector.
func Mixed(n int, seed uint64) Dataset {
	speckledBars := stimulus{func(r *rand.Rand, _ int) float64 { return bars.angle(r, r.IntN(4)) }, func(r *rand.Rand, angle float64) *Image {
		img := bars.draw(r, angle)
		speckle(img, max(0, uniform(r, -0.06, 0.14)), r)
		return img
	}}
	cycle := []stimulus{
		objects, speckledBars, objects, gratings, objects, textures, objects, speckledBars, noise, objects,
		fibres, objects, speckledBars, gratings, objects, textures, lines, objects, speckledBars, noise,
	}
	return generated{"mixed", n, seed, func(i int) stimulus { return cycle[i%len(cycle)] }}
}
