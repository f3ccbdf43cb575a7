package stimuli

import "math/rand/v2"

// marks are the shapes of [Layout], each as lines through points in the unit square about 0.
var marks = []struct {
	name  string
	lines [][]complex128
}{
	{"crosses", [][]complex128{{-0.85 - 0.85i, 0.85 + 0.85i}, {-0.85 + 0.85i, 0.85 - 0.85i}}},
	{"pluses", [][]complex128{{-1, 1}, {-1i, 1i}}},
	{"rings", [][]complex128{polygon(8, 1, 1, 0)}},
}

// hook fills the corners that have no mark.
var hook = [][]complex128{{-0.9 - 0.4i, 0.6i, 0.9 - 0.4i}}

// pairings say where the second mark is, as the factors of the first's x and y.
var pairings = []struct {
	name string
	x, y float64
}{{"column", 1, -1}, {"diagonal", -1, -1}, {"row", -1, 1}}

// LayoutNames lists the classes of [Layout]: each mark in each pairing.
func LayoutNames() (names []string) {
	for _, m := range marks {
		for _, p := range pairings {
			names = append(names, m.name+"-"+p.name)
		}
	}
	return names
}

// Layout draws like marks in two corners, and hooks in the others.
func Layout(r *rand.Rand, class int) *Image {
	const side, corner, jitter = 32, 10, 1.5
	c := greyCanvas(side, side, r)
	mark, pairing := marks[class/len(pairings)], pairings[class%len(pairings)]
	ground := c.uniform(60, 130)
	c.fill(colour{float32(ground)})
	draw := func(lines [][]complex128, x, y, tilt float64) {
		centre := complex(x+c.uniform(-jitter, jitter), y+c.uniform(-jitter, jitter))
		by, pen := turn(c.uniform(-tilt, tilt))*complex(c.uniform(2.8, 3.8), 0), c.uniform(0.15, 0.22)
		ink := flat(colour{float32(ground + c.uniform(60, 120))})
		for _, line := range lines {
			for j := 1; j < len(line); j++ {
				c.draw(stroke{line[j-1], line[j], pen, pen, false}.moved(by, centre), ink)
			}
		}
	}
	x, y := c.sign()*corner, c.sign()*corner
	draw(mark.lines, x, y, 10)
	for _, p := range pairings {
		if p == pairing {
			draw(mark.lines, x*p.x, y*p.y, 10)
		} else {
			draw(hook, x*p.x, y*p.y, 180)
		}
	}
	for j := range c.planes[0] {
		c.planes[0][j] += float32(8 * c.NormFloat64())
	}
	return c.pixels()
}
