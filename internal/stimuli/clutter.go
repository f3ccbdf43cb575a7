package stimuli

import (
	"math"
	"math/cmplx"
)

// scene paints a busy ground for a thing in a pose, and returns its main colour.
func (c *canvas) scene(f form, p pose) colour {
	ground, heading := c.colour(), p.by/complex(cmplx.Abs(p.by), 0)
	c.fill(ground)
	// What is built, parked or laid out often lies square with what is around it.
	grid := pick(c.Rand, heading, heading, c.heading())
	if c.chance(0.55) {
		c.leaves(ground, pick(c.Rand, grid, grid, 0))
	}
	if c.chance(0.4) {
		c.rough(c.logUniform(3, 32))
	}
	if c.chance(0.3) { // planks, paving or straw, which would be the answer if nothing lay on them
		c.layer(grid*pick(c.Rand, 1, 1i, turn(c.uniform(0, 180)), turn(c.uniform(0, 180))), ground, c.logUniform(8, 45))
	}
	for range pick(c.Rand, 0, 0, 1, 1, 2, 3) { // a wall, a kerb, a cable or a horizon, which runs out of the picture
		along := grid * pick(c.Rand, 1, 1i, turn(c.uniform(0, 180)))
		half := c.size() * pick(c.Rand, 1, c.logUniform(0.005, 0.1), c.logUniform(0.005, 0.1))
		clearance := c.size() * c.uniform(0.12, 0.5)
		if along == heading && c.chance(0.5) { // hard by it
			clearance = cmplx.Abs(p.by) * f.half * c.uniform(1, 2)
		}
		offset := complex(0, c.sign()*(half+clearance))
		ink := paint{c.against(ground, 30), pick(c.Rand, 1, c.logUniform(1, c.size()/10)), c.uniform(0.4, 1), nil}
		c.draw(stroke{offset - 1e3, offset + 1e3, half, half, true}.moved(along, p.to), ink)
	}
	if c.chance(0.4) {
		c.add(c.mottle(4, c.size(), 4*c.size()), c.logUniform(5, 40))
	}
	return ground
}

// leaves scatters patches of all sizes, small over large, as in the dead leaves model of natural scenes (Lee, Mumford
// and Huang 2001). They are square with a grid, unless that is 0. The strongest keep away from the centre.
func (c *canvas) leaves(ground colour, grid complex128) {
	count, strength := int(c.logUniform(5, 45)), c.logUniform(0.25, 1)
	for i := range count {
		size := c.size() * 0.35 * math.Pow(c.uniform(0.05, 0.15), float64(i)/float64(count))
		at, heading := c.place(1.1), grid*pick(c.Rand, 1, 1i)
		if grid == 0 || c.chance(0.1) {
			heading = turn(c.uniform(0, 360))
		}
		long := c.logUniform(1, 3)
		reach, half := heading*complex(size*long/2, 0), size/long/2
		ink := paint{pick(c.Rand, c.colour(), c.colour(), colour{}), pick(c.Rand, 1.0, 1, 3), strength, nil}
		ink.opacity *= c.uniform(0.3, 1) * min(1, 0.35+2*cmplx.Abs(at)/c.size())
		if c.chance(0.2) {
			ink.colour, ink.opacity = ground, 1
		}
		c.draw(stroke{at - reach, at + reach, half, half, grid != 0 || c.chance(0.3)}, ink)
	}
}

// rough adds the grain of asphalt, soil, grass or water, which has no orientation.
func (c *canvas) rough(strength float64) {
	fine := c.logUniform(2.5, max(3, c.size()/8))
	field := c.mottle(48, fine, fine*c.logUniform(1.5, 12))
	if c.chance(0.3) { // pebbles or pits
		level := float32(c.uniform(0, 1.3))
		for i := range field {
			field[i] -= level
		}
		harden(field, 3)
	}
	c.add(field, c.sign()*strength)
}

// wear adds the fine detail of real surfaces, which is often drawn out one way, and stronger in some parts.
func (c *canvas) wear() {
	field := c.streaks(turn(c.uniform(0, 180)), 16)
	fine := greyCanvas(c.width, c.height, c.Rand)
	fine.noise(c.uniform(0.5, 2))
	fine.blur(c.uniform(0, 0.25))
	for i, patch := range c.mottle(4, c.size()/3, 2*c.size()) {
		field[i] = (0.6*field[i] + fine.planes[0][i]) * max(0.2, 1+0.6*patch)
	}
	c.add(field, c.logUniform(2, 16))
}
