package stimuli

import (
	"maps"
	"math/rand/v2"
	"slices"
)

// outlines are the shapes, each as lines through points in the unit square about 0.
var outlines = map[string][][]complex128{
	"arrow":    {{-1, 1}, {0.3 + 0.6i, 1, 0.3 - 0.6i}},
	"chair":    {{-0.6 + 1i, -0.6 - 1i}, {-0.6 - 0.1i, 0.6 - 0.1i, 0.6 - 1i}},
	"fish":     {{1, 0.6 + 0.4i, 0.5i, -1 - 0.45i, -1 + 0.45i, -0.5i, 0.6 - 0.4i, 1}},
	"house":    {{-0.8 + 0.2i, -0.8 - 1i, 0.8 - 1i, 0.8 + 0.2i, 1i, -0.8 + 0.2i, 0.8 + 0.2i}},
	"key":      {append(polygon(12, 1, 0.35, -0.65), 1, 1-0.4i), {0.65, 0.65 - 0.3i}},
	"ring":     {polygon(24, 1, 0.9, 0)},
	"star":     {polygon(5, 2, 1i, 0)},
	"triangle": {polygon(3, 1, 1.1i, -0.2i)},
}

// polygon goes once through n corners, so many at a step, from centre + first.
func polygon(n, step int, first, centre complex128) (corners []complex128) {
	for i := range n + 1 {
		corners = append(corners, centre+first*turn(360*float64(i*step)/float64(n)))
	}
	return corners
}

// ShapeNames lists the shapes.
func ShapeNames() []string { return slices.Sorted(maps.Keys(outlines)) }

// A Pose places a shape, from the centre of the picture.
type Pose struct {
	X, Y  float64 // pixels right and up
	Size  float64 // pixels across
	Angle float64 // degrees counter-clockwise
}

// trace draws a shape with a pen whose width is a share of its size, and moves each corner by about wobble.
func (c *canvas) trace(name string, p Pose, pen, wobble float64, ink paint) {
	moved := map[complex128]complex128{}
	for _, line := range outlines[name] {
		for i, corner := range line {
			if _, ok := moved[corner]; !ok {
				if moved[corner] = corner; wobble > 0 {
					moved[corner] += complex(wobble*c.NormFloat64(), wobble*c.NormFloat64())
				}
			}
			if i > 0 {
				side := stroke{moved[line[i-1]], moved[corner], pen, pen, false}
				c.draw(side.moved(turn(p.Angle)*complex(p.Size/2, 0), complex(p.X, p.Y)), ink)
			}
		}
	}
}

func greyCanvas(width, height int, r *rand.Rand) *canvas { return canvasOf(r, width, height, 1) }

// Shape draws one of the [ShapeNames] cleanly, dark on a light square.
func Shape(name string, side int, p Pose) *Image {
	c := greyCanvas(side, side, nil)
	c.fill(colour{200})
	c.trace(name, p, 0.06, 0, flat(colour{40}))
	return c.pixels()
}

// ShapePhoto draws a shape in any place, size, tilt and pen, on any ground.
func ShapePhoto(r *rand.Rand, name string) *Image {
	c := greyCanvas(120+r.IntN(60), 120+r.IntN(30), r)
	ground, share := c.background(), c.uniform(0.45, 0.8)
	at := c.place(0.9 - share)
	pose := Pose{real(at), imag(at), share * float64(min(c.width, c.height)), c.uniform(-15, 15)}
	c.trace(name, pose, c.uniform(0.04, 0.09), 0.03, flat(c.against(ground, 80)))
	return c.photograph()
}
