package stimuli

import (
	"math"
	"math/rand/v2"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/internal/kernel"
)

// A canvas is a picture being painted, in planes of grey levels from 0 to 255.
type canvas struct {
	width, height int
	planes        [][]float32
	*rand.Rand
}

type colour [3]float32

// newCanvas returns a grey or colour canvas whose long side is between the
// limits, or now and then a grey one up to three times as large.
func newCanvas(r *rand.Rand, least, most float64) *canvas {
	long, channels := logUniform(r, least, most), 1+2*r.IntN(2)
	if chance(r, 0.08) {
		long, channels = uniform(r, most, min(3*most, 800)), 1
	}
	width, height := int(long), int(long)
	if chance(r, 0.5) {
		height = int(long / logUniform(r, 1, []float64{1.5, 1.5, 1.5, 3}[r.IntN(4)]))
	}
	if chance(r, 0.4) {
		width, height = height, width
	}
	return canvasOf(r, width, height, channels)
}

// canvasOf returns a black canvas.
func canvasOf(r *rand.Rand, width, height, channels int) *canvas {
	c := &canvas{width: width, height: height, Rand: r}
	for range channels {
		c.planes = append(c.planes, make([]float32, width*height))
	}
	return c
}

func (c *canvas) uniform(low, high float64) float64    { return uniform(c.Rand, low, high) }
func (c *canvas) logUniform(low, high float64) float64 { return logUniform(c.Rand, low, high) }
func (c *canvas) chance(p float64) bool                { return chance(c.Rand, p) }
func (c *canvas) sign() float64                        { return float64(2*c.IntN(2) - 1) }
func (c *canvas) size() float64                        { return math.Sqrt(float64(c.width * c.height)) }

// place is a point in pixels from the centre, with y up, within the given share of the picture.
func (c *canvas) place(share float64) complex128 {
	return complex(float64(c.width)*c.uniform(-share, share)/2, float64(c.height)*c.uniform(-share, share)/2)
}

// heading is a unit vector. Man-made things in a scene are often level or upright.
func (c *canvas) heading() complex128 {
	if c.chance(0.4) {
		return turn(90*float64(c.IntN(2)) + 3*c.NormFloat64())
	}
	return turn(c.uniform(0, 360))
}

func turn(degrees float64) complex128 {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return complex(cos, sin)
}

// colour is usually near grey, as most things are.
func (c *canvas) colour() (k colour) {
	grey, saturation := c.uniform(5, 250), c.uniform(0, 15)
	if len(c.planes) > 1 && c.chance(0.4) {
		saturation = 110
	}
	for i := range k {
		k[i] = float32(max(0, min(grey+saturation*c.uniform(-1, 1), 255)))
	}
	return k
}

// against returns a colour at least gap from another in some channel.
func (c *canvas) against(ground colour, gap float32) colour {
	for {
		k := c.colour()
		for i := range c.planes {
			if max(k[i]-ground[i], ground[i]-k[i]) >= gap {
				return k
			}
		}
	}
}

func (c *canvas) fill(k colour) {
	for i, plane := range c.planes {
		vek32.Repeat_Into(plane, k[i], len(plane))
	}
}

// add adds a field, of the canvas's size, in a colour of about the given strength.
func (c *canvas) add(field []float32, strength float64) {
	for _, plane := range c.planes {
		k := []float32{float32(strength * c.uniform(0.85, 1.15))}
		kernel.MulAdd(kernel.Matrix{Data: plane}, kernel.Matrix{Data: k}, kernel.Matrix{Data: field}, 1, len(plane), 1)
	}
}

// waves returns the sum of plane waves with random phases and a variance of 1.
// Each is given as its wave vector, in radians a pixel with y up.
func (c *canvas) waves(vectors []complex128) []float32 {
	// cos(u + v) = cos u cos v - sin u sin v makes the sum a matrix product.
	n := 2 * len(vectors)
	rows, columns := make([]float32, n*c.height), make([]float32, n*c.width)
	sweep := func(out []float32, length int, z complex128, step float64) {
		for i, by := 0, turn(step*180/math.Pi); i < length; i, z = i+1, z*by {
			out[i], out[length+i] = float32(real(z)), float32(imag(z))
		}
	}
	for i, k := range vectors {
		sweep(rows[2*i*c.height:], c.height, turn(c.uniform(0, 360))*complex(2/math.Sqrt(float64(n)), 0), imag(k))
		sweep(columns[2*i*c.width:], c.width, 1, real(k))
	}
	field := make([]float32, c.width*c.height)
	kernel.MulAdd(kernel.Matrix{Data: field, Row: c.width, Col: 1}, kernel.Matrix{Data: rows, Row: 1, Col: c.height},
		kernel.Matrix{Data: columns, Row: c.width, Col: 1}, c.height, c.width, n)
	return field
}

// mottle is isotropic noise with periods between the limits, in pixels.
func (c *canvas) mottle(waves int, least, most float64) []float32 {
	vectors := make([]complex128, waves)
	for i := range vectors {
		vectors[i] = turn(c.uniform(0, 360)) * complex(2*math.Pi/c.logUniform(least, max(least, most)), 0)
	}
	return c.waves(vectors)
}
