// Package stimuli draws the pictures of the generated datasets. Each depends only on the generator that is passed in.
//
// The ranges that sizes, colours and faults are drawn from are our own, and are meant to be wider than those of real
// pictures. Saved runs depend on the order of the draws.
package stimuli

import (
	"math"
	"math/rand/v2"
)

// An Image is an 8-bit picture, grey or RGB.
type Image struct {
	Width, Height, Channels int
	Pix                     []uint8 // [Channels, Height, Width]
	// Silhouette is white on the main object, if its kind is outlined. It has the picture's shape, and may be smaller.
	Silhouette *Image
}

func newImage(width, height, channels int) *Image {
	return &Image{Width: width, Height: height, Channels: channels, Pix: make([]uint8, width*height*channels)}
}

// Plane returns the pixels of channel c, row by row.
func (m *Image) Plane(c int) []uint8 {
	n := m.Width * m.Height
	return m.Pix[c*n : (c+1)*n]
}

// A Kind is a family of pictures that have an orientation. Most are drawn at a chosen angle.
type Kind struct {
	Outlined bool // its pictures have a silhouette

	angle func(r *rand.Rand, i int) float64 // picks picture i's; NaN for none
	draw  func(r *rand.Rand, angle float64) *Image
	// measured stands in for both, where the angle is known only once the picture is made.
	measured func(r *rand.Rand) (*canvas, float64)
}

// Measured reports whether [Kind.Angle] has to paint the picture, and so is slow.
func (k Kind) Measured() bool { return k.measured != nil }

// Angle is the angle that [Kind.Draw] gives from the same generator.
func (k Kind) Angle(r *rand.Rand, i int) float64 {
	if k.Measured() {
		_, angle := k.measured(r)
		return angle
	}
	return k.angle(r, i)
}

// Draw returns picture i of a set, and its angle in degrees.
func (k Kind) Draw(r *rand.Rand, i int) (*Image, float64) {
	if k.Measured() {
		c, angle := k.measured(r)
		return c.photograph(), angle
	}
	angle := k.angle(r, i)
	return k.draw(r, angle), angle
}

func anyAngle(r *rand.Rand, _ int) float64 { return uniform(r, 0, 180) }
func noAngle(*rand.Rand, int) float64      { return math.NaN() }

func uniform(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

func logUniform(r *rand.Rand, low, high float64) float64 {
	return math.Exp(uniform(r, math.Log(low), math.Log(high)))
}

func chance(r *rand.Rand, p float64) bool { return r.Float64() < p }
