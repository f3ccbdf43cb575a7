package stimuli

import (
	"encoding/binary"
	"image"
	"math"
	"math/rand/v2"
)

// Bars are those of Chen et al., at each of the four orientations in turn. Their areas, in pixels, are log-uniform.
func Bars(least, most float64) Kind {
	return Kind{
		angle: func(_ *rand.Rand, i int) float64 { return float64(45 * (i % 4)) },
		draw:  func(r *rand.Rand, angle float64) *Image { return bar(r, angle, logUniform(r, least, most)) },
	}
}

func bar(r *rand.Rand, angle, area float64) *Image {
	const side = 128
	points := barShape(r, int(angle/45), area)
	var box image.Rectangle
	for _, p := range points {
		box = box.Union(image.Rectangle{p, p.Add(image.Pt(1, 1))})
	}
	at := image.Pt(1+r.IntN(side-1-box.Dx()), 1+r.IntN(side-1-box.Dy())).Sub(box.Min)

	img, colouring := newImage(side, side, 3), r.IntN(3)
	for c := range img.Channels {
		plane, ground, ink := img.Plane(c), uint64(r.IntN(256))*0x0101010101010101, uint8(r.Uint32())
		for i := 0; i < len(plane); i += 8 {
			if colouring == 1 {
				ground = r.Uint64()
			}
			binary.LittleEndian.PutUint64(plane[i:], ground)
		}
		for _, p := range points {
			if colouring == 2 {
				ink = uint8(r.Uint32())
			}
			plane[(at.Y+p.Y)*side+at.X+p.X] = ink
		}
	}
	return img
}

// SpeckledBars are [Bars] of every size, most of them in salt and pepper.
var SpeckledBars = Kind{
	angle: func(r *rand.Rand, _ int) float64 { return float64(45 * r.IntN(4)) },
	draw: func(r *rand.Rand, angle float64) *Image {
		img := bar(r, angle, logUniform(r, 3, 512))
		Speckle(img, SomeNoise(r), r)
		return img
	},
}

// barShape returns a bar's pixels. A diagonal bar is width adjacent diagonals,
// each length pixels long, with square ends.
func barShape(r *rand.Rand, class int, area float64) (points []image.Point) {
	width := 1 + r.IntN(int(math.Sqrt(area/2.5)))
	length := func() int { return max(3, int(math.Round(area/float64(width)))) }
	for length() > 80 {
		width++
	}
	for across := range width {
		for along := range length() {
			x := along + (across+1)/2
			byClass := [4]image.Point{{along, across}, {x, across - x}, {across, along}, {x, x - across}}
			points = append(points, byClass[class])
		}
	}
	return points
}
