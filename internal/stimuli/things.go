package stimuli

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/viterin/vek/vek32"
)

// Things are one main object, which is the most central and prominent. The angle is its silhouette's principal axis.
var Things = Kind{Outlined: true, angle: anyAngle, draw: func(r *rand.Rand, angle float64) *Image {
	heading, setting := turn(angle+180*float64(r.IntN(2))), r.Float64()
	if setting < 0.13 {
		return plainThing(r, heading)
	}
	f, crowded := newForm(r, 1.6), setting > 0.45
	c, p := framing(r, f, heading, !crowded)
	var ground colour
	if crowded {
		ground = c.scene(f, p)
	} else {
		ground = c.background()
	}
	look := r.Uint64()
	if c.chance(0.3) {
		c.neighbours(f, p, ground, look)
	}
	cover := c.thing(f, p, ground, look)
	if c.chance(0.08) { // something lies across it
		at, half := p.to+p.by*complex(c.uniform(-0.6, 0.6), 0), c.size()*c.logUniform(0.01, 0.06)
		reach := turn(c.uniform(0, 360)) * complex(c.size()*c.logUniform(0.03, 0.4), 0)
		c.draw(stroke{at - reach/3, at + reach, half, half, false}, flat(c.colour()))
	}
	return c.snapshot(cover)
}}

// plainThing is flat, on flat ground, and may be nearly round.
func plainThing(r *rand.Rand, heading complex128) *Image {
	f := newForm(r, 1.3)
	if chance(r, 0.4) {
		half := 0.5 / logUniform(r, 1.08, 1.6)
		f = pick(r, ellipse(half), ellipse(half), box(half, half*uniform(r, 0, 1)))
	}
	c, p := framing(r, f, heading, true)
	ground, cover := c.colour(), c.cover(f, p, pick(r, 1, 1, 0.01, c.logUniform(1, 5)))
	c.fill(ground)
	c.lay(c.blank(c.against(ground, 30)), cover)
	if c.chance(0.4) {
		return c.snapshot(cover)
	}
	img := c.pixels()
	img.Silhouette = c.silhouette(cover)
	return img
}

// SmallThings are alone in a large frame, and only a few pixels of a detector's view. The ground is only noise.
var SmallThings = Kind{Outlined: true, angle: anyAngle, draw: func(r *rand.Rand, angle float64) *Image {
	long, aspect := logUniform(r, 200, 660), pick(r, 1, logUniform(r, 0.6, 1.7))
	c := canvasOf(r, int(long*min(1, aspect)), int(long/max(1, aspect)), pick(r, 1, 1, 1, 3))
	half := 0.5 / c.logUniform(2.5, 12)
	f, length := pick(r, newForm(r, 2.5), ellipse(half), box(half, 0)), c.logUniform(max(16, 0.03*long), 0.14*long)
	heading := turn(angle + 180*float64(r.IntN(2)))
	cover := c.cover(f, pose{heading * complex(length, 0), c.place(pick(r, 0.2, 0.8))}, pick(r, 1, c.logUniform(1, 3)))
	ground := c.colour()
	c.fill(ground)
	c.lay(c.blank(c.against(ground, 50)), cover)
	c.noise(c.logUniform(0.5, 10))
	img := c.pixels()
	img.Silhouette = c.silhouette(cover)
	return img
}}

// framing returns a canvas for a form, and its pose there. A thing that is alone may be small, and anywhere.
func framing(r *rand.Rand, f form, heading complex128, alone bool) (*canvas, pose) {
	cos, sin := math.Abs(real(heading)), math.Abs(imag(heading))
	wide, high := cos+2*f.half*sin, sin+2*f.half*cos // the box round it
	aspect := pick(r, 1, 1, logUniform(r, 0.6, 1.7), logUniform(r, 0.45, 2.2))
	if chance(r, 0.3) { // cropped to that box, with a margin
		margin := uniform(r, 0.1, 0.7)
		aspect = (wide + margin) / (high + margin)
	}
	long := logUniform(r, 36, 170)
	if chance(r, 0.18) {
		long = uniform(r, 170, 270)
	}
	c := canvasOf(r, int(long*min(1, aspect)), int(long/max(1, aspect)), 1+2*r.IntN(2))
	room := min(float64(c.width)/wide, float64(c.height)/high) // the length that just fits
	share := c.uniform(0.5, 1.05)
	centre := c.place(min(c.uniform(0.1, 0.35), 1.15-share))
	if alone && c.chance(0.3) {
		share = c.logUniform(max(0.12, min(0.5, 16/room)), 0.65)
		centre = c.place(0.95 - share)
	}
	return c, pose{heading * complex(share*room, 0), centre}
}

// blank returns a canvas like c, in one colour.
func (c *canvas) blank(k colour) *canvas {
	layer := canvasOf(c.Rand, c.width, c.height, len(c.planes))
	layer.fill(k)
	return layer
}

// lay puts a layer on the canvas, so far as it covers each pixel. It spoils the layer.
func (c *canvas) lay(layer *canvas, cover []float32) {
	for i, plane := range c.planes {
		vek32.Sub_Inplace(layer.planes[i], plane)
		vek32.Mul_Inplace(layer.planes[i], cover)
		vek32.Add_Inplace(plane, layer.planes[i])
	}
}

// thing draws a form with its shadow and surface, and returns its cover. Things of one look are of a kind.
func (c *canvas) thing(f form, p pose, ground colour, look uint64) []float32 {
	c = &canvas{c.width, c.height, c.planes, rand.New(rand.NewPCG(look, look))}
	cover, length := c.cover(f, p, pick(c.Rand, 1, 1, 1, c.logUniform(1, 1+c.size()/25))), cmplx.Abs(p.by)
	if f.parts != nil && c.chance(0.55) {
		c.solid(f.posed(p), ground)
		return cover
	}
	if c.chance(0.45) {
		fall := turn(c.uniform(0, 360)) * complex(length*c.logUniform(0.01, 0.12), 0)
		shadow := c.cover(f, pose{p.by, p.to + fall}, c.logUniform(1, 1+c.size()/10))
		c.lay(c.blank(colour{}), vek32.MulNumber(shadow, float32(c.uniform(0.2, 0.8))))
	}
	body, inner := c.against(ground, float32(c.logUniform(12, 90))), cover
	if f.depth != nil && c.chance(0.3) { // a rim, inside which it may be like the ground
		c.lay(c.blank(c.against(ground, 40)), cover)
		rim := min(f.half/2, c.logUniform(0.7, 3)/length)
		inner = c.cover(form{half: f.half, depth: func(x, y float64) float64 { return f.depth(x, y) - rim }}, p, 1)
		body = pick(c.Rand, body, ground, c.colour())
	}
	surface := c.blank(body)
	for range pick(c.Rand, 0, 1, 1, 2, 2, 3) {
		surface.mark(f, p, body)
	}
	c.lay(surface, inner)
	return cover
}

// mark adds one kind of marking to a thing's surface. Many run across it.
func (c *canvas) mark(f form, p pose, body colour) {
	length, heading := cmplx.Abs(p.by), p.by/complex(cmplx.Abs(p.by), 0)
	ink := paint{colour: c.against(body, 25), soft: c.logUniform(1, 3), opacity: c.uniform(0.3, 1)}
	bar := func(from, to complex128, half float64) {
		c.draw(stroke{from, to, half, half, true}.moved(p.by, p.to), ink)
	}
	switch kind := c.Float64(); {
	case kind < 0.2: // windows, labels and caps
		for range 1 + c.IntN(3) {
			x, reach := c.uniform(-0.5, 0.5), f.half*pick(c.Rand, 2, c.uniform(0.5, 0.9))
			bar(complex(x, -reach), complex(x, reach), c.logUniform(0.02, 0.2))
		}
	case kind < 0.42: // ribs, threads, bands or a grid of panes
		pitch := max(2.5/length, c.logUniform(0.04, 0.25))
		half := pitch * pick(c.Rand, c.uniform(0.04, 0.12), c.uniform(0.04, 0.3))
		for x := -0.5 + pitch*c.Float64(); x < 0.5; x += pitch {
			bar(complex(x, -1.5*f.half), complex(x, 1.5*f.half), half)
		}
		for y, rows := -f.half, float64(c.IntN(5)); rows > 1 && y < f.half; y += 2 * f.half / rows {
			bar(complex(-0.6, y), complex(0.6, y), half)
		}
	case kind < 0.57: // a glint, a seam or a shaded side
		y := f.half * c.uniform(-1, 1)
		bar(complex(c.uniform(-0.9, 0), y), complex(c.uniform(0.1, 0.9), y), f.half*c.logUniform(0.08, 0.7))
	case kind < 0.72: // a machine's many parts
		for i := range int(c.logUniform(8, 50)) {
			at := complex(c.uniform(-0.5, 0.5), 1.3*f.half*c.uniform(-1, 1))
			size := c.logUniform(0.05, 0.4) / math.Sqrt(float64(1+i/3))
			reach, half := turn(c.uniform(0, 360))*complex(size/2, 0), size*c.logUniform(0.05, 0.6)
			c.draw(stroke{at - reach, at + reach, half, half, c.chance(0.5)}.moved(p.by, p.to), flat(c.colour()))
		}
	case kind < 0.8: // spots and lettering
		for range int(c.logUniform(1, 25)) {
			at, half := complex(c.uniform(-0.5, 0.5), f.half*c.uniform(-1, 1)), f.half*c.logUniform(0.08, 0.5)
			reach := complex(half*c.NormFloat64(), half*c.NormFloat64())
			c.draw(stroke{at, at + reach, half, half, false}.moved(p.by, p.to), ink)
		}
	case kind < 0.85:
		c.add(c.streaks(heading*turn(c.uniform(0, 180)), 12), c.logUniform(4, 30))
	default:
		period := c.logUniform(3, max(4, length))
		c.add(c.mottle(12, period, 3*period), c.logUniform(5, 40))
	}
}

// neighbours draws other things, further from the centre: side by side, as if parked, or any way, as in a heap.
func (c *canvas) neighbours(f form, p pose, ground colour, look uint64) {
	parked, alike := c.chance(0.4), c.chance(0.6)
	for range 1 + c.IntN(3) {
		g, style, q := f, look, p
		if !alike {
			g, style = newForm(c.Rand, 1), c.Uint64()
			q.by *= complex(c.uniform(0.3, 1), 0)
		}
		if parked {
			q.to += p.by * complex(0.2*c.NormFloat64(), c.sign()*(f.half+g.half)*c.uniform(1.1, 2.2))
			q.by *= turn(4 * c.NormFloat64())
		} else {
			q.to = turn(c.uniform(0, 360)) * complex(c.size()*c.uniform(0.4, 0.8), 0)
			q.by *= turn(c.uniform(0, 360))
		}
		// No part of its axis comes as near to the centre as the main thing's middle is.
		along := max(-0.5, min(real(-q.to/q.by), 0.5))
		if cmplx.Abs(q.to+q.by*complex(along, 0)) > cmplx.Abs(p.to)+0.14*c.size() {
			c.thing(g, q, ground, style)
		}
	}
}

func (c *canvas) silhouette(cover []float32) *Image {
	return (&canvas{width: c.width, height: c.height, planes: [][]float32{vek32.MulNumber(cover, 255)}}).pixels()
}

// snapshot is a photograph with more faults: soft focus, sharpening, a faulty sensor, the black corners of a turned
// picture, and the enlargement of a small crop. Its silhouette is the main object's cover.
func (c *canvas) snapshot(cover []float32) *Image {
	silhouette := c.silhouette(cover)
	if c.chance(0.3) {
		c.wear()
	}
	if c.chance(0.18) {
		c.gaussian(c.logUniform(0.5, 1.6))
	} else if c.chance(0.15) {
		c.blur(-c.uniform(0.05, 0.3))
	}
	if c.chance(0.04) {
		c.faultyLine()
	}
	if c.chance(0.04) {
		c.corners(turn(c.uniform(-45, 45)), 0.5*float64(c.height)/float64(c.width), c.uniform(1, 1.2), 0)
	}
	if c.size() < 70 && c.chance(0.3) {
		c.enlarge(c.uniform(1.3, 3))
	}
	img := c.photograph()
	img.Silhouette = silhouette
	return img
}

// corners fills what lies outside a turned box, which is some times as long as the picture is wide.
func (c *canvas) corners(heading complex128, half, length float64, level float32) {
	outside := c.cover(box(half, 0), pose{by: heading * complex(float64(c.width)*length, 0)}, 1)
	vek32.Neg_Inplace(outside)
	vek32.AddNumber_Inplace(outside, 1)
	c.lay(c.blank(colour{level, level, level}), outside)
}

// faultyLine makes some columns or rows of the sensor hot or dead.
func (c *canvas) faultyLine() {
	level, column := pick[float32](c.Rand, 0, 255, 255), c.chance(0.7)
	for range pick(c.Rand, 1, 1, 1, 2, 3) {
		c.sensorLine(column, level)
	}
}

// sensorLine sets some column or row to a level.
func (c *canvas) sensorLine(column bool, level float32) {
	first, step, n := c.width*c.IntN(c.height), 1, c.width
	if column {
		first, step, n = c.IntN(c.width), c.width, c.height
	}
	for _, plane := range c.planes {
		for i := range n {
			plane[first+i*step] = level
		}
	}
}
