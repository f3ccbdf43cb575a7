package stimuli

import (
	"image"
	"math"
	"math/cmplx"
	"math/rand/v2"
)

const sceneSide = 128

// ScenePose places a target wholly in a scene, with its centre at least 20 pixels from the scene's.
func ScenePose(r *rand.Rand) Pose {
	p := Pose{Size: uniform(r, 24, 40), Angle: uniform(r, -20, 20)}
	for reach := sceneSide/2 - 0.7*p.Size; math.Hypot(p.X, p.Y) < 20; {
		p.X, p.Y = uniform(r, -reach, reach), uniform(r, -reach, reach)
	}
	return p
}

// SceneBox is the box, in a scene, of a target in this pose.
func SceneBox(p Pose) image.Rectangle {
	corner := func(side float64) image.Point {
		x, y := sceneSide/2+p.X+side*p.Size/2, sceneSide/2-p.Y+side*p.Size/2
		return image.Pt(int(math.Round(x)), int(math.Round(y)))
	}
	return image.Rectangle{corner(-1), corner(1)}
}

// Scene draws a whole shape among pieces of shapes in the same pens and inks.
func Scene(r *rand.Rand, name string, target Pose) *Image {
	c, names := greyCanvas(sceneSide, sceneSide, r), ShapeNames()
	c.planes = append(c.planes, make([]float32, sceneSide*sceneSide), make([]float32, sceneSide*sceneSide))
	ground := c.colour()
	c.fill(ground)
	c.add(c.mottle(8, 16, 256), c.uniform(3, 15))
	for pieces := 12 + c.IntN(9); pieces > 0; {
		if at := c.place(1); cmplx.Abs(at-complex(target.X, target.Y)) > 0.7*target.Size {
			c.piece(names[c.IntN(len(names))], at, flat(c.against(ground, 80)))
			pieces--
		}
	}
	c.trace(name, target, c.uniform(0.06, 0.1), 0.03, flat(c.against(ground, 80)))
	c.noise(c.uniform(1, 8))
	return c.pixels()
}

// piece draws a third of a shape's longest line, but at least one stroke, about a point.
func (c *canvas) piece(name string, at complex128, ink paint) {
	line := outlines[name][len(outlines[name])-1]
	if first := outlines[name][0]; len(first) > len(line) {
		line = first
	}
	strokes := (len(line) + 1) / 3
	line = line[c.IntN(len(line)-strokes):][:strokes+1]
	by, pen := turn(c.uniform(0, 360))*complex(c.uniform(12, 20), 0), c.uniform(0.06, 0.1)
	for i := range strokes {
		c.draw(stroke{line[i], line[i+1], pen, pen, false}.moved(by, at-by*(line[0]+line[strokes])/2), ink)
	}
}
