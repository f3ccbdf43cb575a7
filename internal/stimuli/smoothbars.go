package stimuli

import "math/rand/v2"

// SmoothBar is a grey 32 x 32 picture of one anti-aliased bar at an angle in degrees, in sensor noise.
// The bar lies anywhere inside it, and is darker or lighter than the ground.
func SmoothBar(r *rand.Rand, angle float64) *Image {
	const side = 32
	c := greyCanvas(side, side, r)
	ground := c.colour()
	c.fill(ground)

	length, width := c.uniform(10, 24), c.uniform(1, 3)
	half := turn(angle) * complex(length/2, 0)
	centre := c.place((side - length - width) / side)
	bar := stroke{from: centre - half, to: centre + half, start: width / 2, end: width / 2, square: true}
	c.draw(bar, flat(c.against(ground, 40)))
	c.noise(c.uniform(0, 6))
	return c.pixels()
}
