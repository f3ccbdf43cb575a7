package stimuli

import (
	"math"
	"math/rand/v2"

	"github.com/striate/striate/internal/raster"
)

// Varied are the kinds that train the detector, each in its share.
var Varied = []Kind{
	Things, Gratings, Things, Pages, Things, Cracks, SpeckledBars, Things, Mats, Things, Textures, FaintLines,
	Things, Gratings, Things, Pages, Things, Cracks, SpeckledBars, Things, Noise, Things, Unaligned, Strips,
	Things, Gratings, Things, Pages, Things, Cracks, SpeckledBars, Things, Mats, Things, Textures, FaintLines,
	Things, Gratings, Things, Pages, Things, Cracks, Lines, Things, Fibres, Things, Textures, Unaligned, Noise,
	SmallThings, Masked, SmallThings, Masked,
}

// Mats are of straight fibres that may be thin, faint and noisy, through a sensor that may have faulty lines.
var Mats = Kind{angle: anyAngle, draw: func(r *rand.Rand, angle float64) *Image {
	spread, last := pick(r, uniform(r, 0, 12), uniform(r, 0, 40)), 0.0
	return straightFibres(r, func(i, _ int) float64 {
		if last = -last; i%2 == 0 { // each is paired with its mirror image, so that the mean is exact
			last = spread * r.NormFloat64()
		}
		return angle + last
	})
}}

// Masked are stripes or fibres in a long region, with the rest filled as a mask's outside is. The region's own axis
// is not the answer.
var Masked = Kind{angle: anyAngle, draw: func(r *rand.Rand, angle float64) *Image {
	var img *Image
	if chance(r, 0.3) {
		img = Mats.draw(r, angle)
	} else {
		c := newCanvas(r, 80, 220)
		amplitude := c.logUniform(12, 70)
		c.fill(colour{128, 128, 128})
		c.add(c.waves([]complex128{turn(angle+90) * complex(2*math.Pi/c.logUniform(3, c.size()/8), 0)}), amplitude)
		c.noise(amplitude * c.logUniform(0.1, 1.3))
		img = c.pixels()
	}
	c, half := greyCanvas(img.Width, img.Height, r), uniform(r, 0.12, 0.35)
	place := pose{turn(c.uniform(0, 180)) * complex(c.size()*c.uniform(0.9, 1.5), 0), c.place(0.1)}
	p := raster.Planes{Width: img.Width, Height: img.Height, Channels: img.Channels, Type: raster.Uint8, Pix: img.Pix}
	for _, cover := range c.cover(pick(r, ellipse(half), box(half, half/2)), place, 1) {
		p.Invalid = append(p.Invalid, cover < 0.5)
	}
	img.Pix = p.Quantise(0, 255).Pix
	return img
}}

// straightFibres draws an even number, of which fibre i of n runs at an angle.
func straightFibres(r *rand.Rand, angleOf func(i, n int) float64) *Image {
	long := logUniform(r, 90, 520)
	c := greyCanvas(int(long), int(long/pick(r, 1, 1, uniform(r, 1, 1.5))), r)
	half, length := c.logUniform(0.5, 0.6+long/150), long*c.logUniform(0.08, 0.6)
	pairs := max(10, min(int(c.logUniform(0.04, 0.5)*c.size()*c.size()/(4*half*length)), int(25000/length)))
	ground, contrast := c.uniform(10, 100), c.logUniform(15, 150)
	c.fill(colour{float32(ground)})
	ink, dimmest := flat(colour{float32(ground + contrast)}), pick(r, 1, c.uniform(0.4, 1))
	for i := range 2 * pairs {
		at, reach := c.place(1), turn(angleOf(i, 2*pairs))*complex(length/2, 0)
		ink.opacity = c.uniform(dimmest, 1)
		c.draw(stroke{at - reach, at + reach, half, half, false}, ink)
	}
	if c.chance(0.7) {
		c.noise(contrast * c.logUniform(0.02, 0.5))
	}
	if c.chance(0.3) {
		c.add(c.mottle(3, 2*long, 6*long), c.logUniform(3, 30))
	}
	if c.chance(0.3) {
		c.faultyLine()
	}
	return c.pixels()
}

// Unaligned have structure, but no orientation: fibres that run every way, rough ground, spots, or a disc.
var Unaligned = Kind{angle: noAngle, draw: func(r *rand.Rand, _ float64) *Image {
	if start := uniform(r, 0, 180); chance(r, 0.5) {
		return straightFibres(r, func(i, n int) float64 { return start + 180*float64(i)/float64(n) })
	}
	c := newCanvas(r, 48, 200)
	ground := c.colour()
	c.fill(ground)
	disc := func(at complex128, radius float64, ink colour) {
		c.draw(stroke{at, at, radius, radius, false}, flat(ink))
	}
	switch ink, short := c.against(ground, 30), float64(min(c.width, c.height)); c.IntN(4) {
	case 0:
		disc(c.place(0.2), short*c.uniform(0.1, 0.38), ink)
	case 1:
		radius := max(1, short*c.logUniform(0.01, 0.05))
		for range int(c.logUniform(40, 200)) {
			disc(c.place(1), radius*c.uniform(0.7, 1.3), ink)
		}
	default:
		square := greyCanvas(max(c.width, c.height), max(c.width, c.height), r)
		field := square.smoothNoise(c.logUniform(0.5, max(1, short/40)))
		c.add(square.part(field, c.width, c.height), c.logUniform(4, 40))
	}
	return c.photograph()
}}

// part returns the top left of a field that has the canvas's size.
func (c *canvas) part(field []float32, width, height int) (part []float32) {
	for y := range height {
		part = append(part, field[y*c.width:][:width]...)
	}
	return part
}

// Strips are up to a hundred times as long as wide, and hold stripes, grain, a line, or only noise.
var Strips = Kind{
	angle: func(r *rand.Rand, i int) float64 { return pick(r, anyAngle, noAngle)(r, i) },
	draw: func(r *rand.Rand, angle float64) *Image {
		short := logUniform(r, 12, 90)
		c := canvasOf(r, int(min(short*logUniform(r, 3, 100), 2100)), int(short), pick(r, 1, 1, 3))
		if c.chance(0.5) {
			c.width, c.height = c.height, c.width
		}
		level, contrast := float32(c.uniform(80, 175)), c.logUniform(8, 50)
		c.fill(colour{level, level, level})
		switch kind := c.Float64(); {
		case math.IsNaN(angle):
			c.noise(contrast)
			return c.pixels()
		case kind < 0.3:
			c.add(c.waves([]complex128{turn(angle+90) * complex(2*math.Pi/c.logUniform(3, short), 0)}), contrast)
		case kind < 0.7:
			vectors := make([]complex128, 16)
			for i := range vectors {
				k := complex(0.1*c.NormFloat64(), 1) * complex(2*math.Pi/c.logUniform(3, short), 0)
				vectors[i] = turn(angle) * k
			}
			c.add(c.waves(vectors), contrast)
		default:
			half := c.logUniform(0.5, short/6)
			line := form{parts: []stroke{{-1e4, 1e4, half, half, true}}}
			c.add(c.cover(line, pose{turn(angle), c.place(0.5)}, 1), c.sign()*2*contrast)
		}
		c.noise(contrast * c.logUniform(0.01, 0.4))
		return c.pixels()
	},
}
