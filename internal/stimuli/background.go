package stimuli

// background paints what a thing may lie on, and returns its main colour.
func (c *canvas) background() colour {
	ground, size := c.colour(), c.size()
	if c.chance(0.2) {
		ground = colour{255, 255, 255}
	}
	c.fill(ground)
	if c.chance(0.75) {
		c.surface(ground)
	}
	if c.chance(0.25) { // specks, screws and scratches
		for range int(c.logUniform(1, 30)) {
			at, width := c.place(1), c.logUniform(0.4, max(0.5, size/40))
			p := flat(c.colour())
			p.opacity = c.uniform(0.3, 1)
			reach := turn(c.uniform(0, 360)) * complex(size*c.logUniform(0.005, 0.16), 0)
			c.draw(stroke{at, at + reach, width, width, c.chance(0.3)}, p)
		}
	}
	if c.chance(0.12) {
		c.lettering(ground)
	}
	return ground
}

// surface adds uneven light, texture, reflections and the edge of a table.
func (c *canvas) surface(ground colour) {
	size := c.size()
	c.add(c.mottle(4, size, 4*size), c.logUniform(2, 30))
	switch kind := c.Float64(); {
	case kind < 0.35:
		fine := c.logUniform(2.5, size/6)
		c.add(c.mottle(32, fine, fine*c.logUniform(2, 12)), c.logUniform(1.5, 25))
	case kind < 0.53: // grain
		c.add(c.streaks(c.heading(), 32), c.logUniform(2, 36))
	case kind < 0.58: // tiles or a weave
		across, strength := c.heading()*complex(c.logUniform(15, 150)/size, 0), c.logUniform(2, 15)
		c.add(harden(c.waves([]complex128{across, across * 1i}), 3), strength)
	}
	if c.chance(0.3) { // lamps reflected in a glossy surface
		heading, at := c.heading(), c.place(0.7)
		for range 1 + c.IntN(3) {
			reach, width := heading*complex(size*c.uniform(0.02, 0.3), 0), size*c.uniform(0.03, 0.12)
			halo := paint{colour: colour{255, 255, 255}, soft: 4 * width, opacity: c.uniform(0.1, 0.5)}
			c.draw(stroke{at - reach, at + reach, 1.6 * width, 1.6 * width, false}, halo)
			core := paint{colour: colour{290, 290, 290}, soft: width * c.uniform(0.5, 1.5), opacity: c.uniform(0.4, 1)}
			c.draw(stroke{at - reach, at + reach, width / 2, width / 2, false}, core)
			at += heading*complex(c.sign()*size*c.uniform(0.2, 0.6), 0) + c.place(0.15)
		}
	}
	for i := 0; i < 2 && c.chance(0.25); i++ { // an edge, or a joint
		heading, width := c.heading(), []float64{size / 2, c.logUniform(0.5, size/20)}[c.IntN(2)]
		p := paint{c.against(ground, 20), c.logUniform(1, size/10), c.logUniform(0.15, 1), nil}
		offset := complex(0, c.sign()*(width+size*c.uniform(0.1, 0.5)))
		if width < size/2 {
			p.opacity /= 2
		}
		c.draw(stroke{offset - 1e3, offset + 1e3, width, width, true}.moved(heading, 0), p)
	}
}

// lettering writes rows of marks like a caption or a watermark.
func (c *canvas) lettering(ground colour) {
	size, heading := c.size(), c.heading()
	ink, high, at := flat(c.against(ground, 40)), size*c.uniform(0.03, 0.09), c.place(1)
	ink.opacity = c.uniform(0.3, 1)
	for row := range 1 + c.IntN(3) {
		for i := range 2 * (3 + c.IntN(6)) {
			letter := complex(float64(i/2)*0.8*high, -1.5*high*float64(row)) - complex(size/5, 0)
			corner := func() complex128 {
				return letter + complex(0.55*high*float64(c.IntN(2)), high*float64(c.IntN(3))/2)
			}
			c.draw(stroke{corner(), corner(), high / 10, high / 10, false}.moved(heading, at), ink)
		}
	}
}
