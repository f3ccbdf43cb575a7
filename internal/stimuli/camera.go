package stimuli

import (
	"bytes"
	"image"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/viterin/vek/vek32"
)

// photograph turns the canvas into pixels, with the faults of real pictures:
// blur, sensor noise, low contrast, a scanner's frame, JPEG artefacts, enlargement,
// and salt and pepper. Each is often absent.
func (c *canvas) photograph() *Image {
	if c.chance(0.5) {
		c.blur(c.uniform(0.03, 0.3))
	}
	if c.chance(0.55) {
		c.noise(c.logUniform(0.5, 14))
	}
	if c.chance(0.12) {
		c.fade(c.logUniform(0.08, 0.5))
	}
	if c.chance(0.08) && c.size() < 300 {
		c.enlarge(c.uniform(1.4, 640/c.size()))
	}
	if c.chance(0.1) {
		c.border()
	}
	img := c.pixels()
	if c.chance(0.2) {
		img = compress(img, 35+c.IntN(60))
	}
	if c.chance(0.1) {
		Speckle(img, c.logUniform(0.01, 0.2), c.Rand)
	}
	return img
}

// blur applies the kernel (w, 1-2w, w) along both axes.
func (c *canvas) blur(weight float64) {
	w := float32(weight)
	for _, plane := range c.planes {
		for _, axis := range [2][3]int{{1, c.width, c.width}, {c.width, len(plane), len(plane)}} {
			step := axis[0]
			for line := range slices.Chunk(plane, axis[1]) {
				flow := vek32.Sub(line[step:], line[:len(line)-step])
				vek32.MulNumber_Inplace(flow, w)
				vek32.Add_Inplace(line[:len(line)-step], flow)
				vek32.Sub_Inplace(line[step:], flow)
			}
		}
	}
}

// normals are evenly spaced quantiles of the normal distribution.
var normals = sync.OnceValue(func() (table *[4096]float32) {
	table = new([4096]float32)
	for i := range table {
		table[i] = float32(math.Sqrt2 * math.Erfinv((2*float64(i)+1)/4096-1))
	}
	return table
})

// noise adds independent Gaussian noise, the same in every channel or not.
func (c *canvas) noise(sigma float64) {
	table, seed, grey := normals(), c.Uint64(), c.chance(0.3)
	for i, plane := range c.planes {
		if !grey {
			seed += uint64(i) << 32
		}
		source := rand.NewPCG(seed, seed)
		for five := range slices.Chunk(plane, 5) {
			for j, bits := 0, source.Uint64(); j < len(five); j, bits = j+1, bits>>12 {
				five[j] += float32(sigma) * table[bits&4095]
			}
		}
	}
}

func (c *canvas) fade(contrast float64) {
	lift := float32(c.uniform(0, 255*(1-contrast)))
	for _, plane := range c.planes {
		clip(plane)
		vek32.MulNumber_Inplace(plane, float32(contrast))
		vek32.AddNumber_Inplace(plane, lift)
	}
}

func clip(plane []float32) {
	vek32.MinimumNumber_Inplace(plane, 255)
	vek32.MaximumNumber_Inplace(plane, 0)
}

// enlarge interpolates linearly.
func (c *canvas) enlarge(factor float64) {
	for range 2 { // down the columns, transposing each time
		height := int(float64(c.height) * factor)
		for i, plane := range c.planes {
			out := make([]float32, height*c.width)
			for y := range height {
				at := (float64(y)-float64(height-1)/2)/factor + float64(c.height-1)/2
				at = max(0, min(at, float64(c.height)-1.001))
				above, share := plane[int(at)*c.width:], float32(at-math.Floor(at))
				for x, v := range above[:c.width] {
					out[x*height+y] = v + share*(above[c.width+x]-v)
				}
			}
			c.planes[i] = out
		}
		c.width, c.height = height, c.width
	}
}

// border frames some sides of the picture, as a scanner or a slide does.
func (c *canvas) border() {
	ink, thick, all := flat(c.colour()), max(1, c.size()*c.logUniform(0.005, 0.055)), c.chance(0.6)
	if c.chance(0.7) {
		v := float32(255 * c.IntN(2))
		ink.colour = colour{v, v, v}
	}
	for side, out := range []complex128{1, 1i, -1, -1i} {
		if all || c.chance(0.4) {
			edge := complex(float64([]int{c.width, c.height}[side%2])/2, 0)
			c.draw(stroke{edge - 1e4i, edge + 1e4i, math.Round(thick), math.Round(thick), true}.moved(out, 0), ink)
		}
	}
}

func (c *canvas) pixels() *Image {
	img := newImage(c.width, c.height, len(c.planes))
	for i, plane := range c.planes {
		clip(plane)
		for j, out := 0, img.Plane(i); j < len(out); j++ {
			out[j] = uint8(plane[j] + 0.5)
		}
	}
	return img
}

// compress returns the image as it comes back from a JPEG file.
func compress(img *Image, quality int) *Image {
	bounds := image.Rect(0, 0, img.Width, img.Height)
	rgba := image.NewRGBA(bounds)
	var source image.Image = &image.Gray{Pix: img.Pix, Stride: img.Width, Rect: bounds}
	if img.Channels == 3 {
		source = rgba
		for c := range img.Channels {
			for i, v := range img.Plane(c) {
				rgba.Pix[4*i+c] = v
			}
		}
	}
	var file bytes.Buffer
	_ = jpeg.Encode(&file, source, &jpeg.Options{Quality: quality}) // memory cannot fail
	decoded, _ := jpeg.Decode(&file)
	draw.Draw(rgba, bounds, decoded, image.Point{}, draw.Src)
	for c := range img.Channels {
		plane := img.Plane(c)
		for i := range plane {
			plane[i] = rgba.Pix[4*i+c]
		}
	}
	return img
}

// SomeNoise draws a share of pixels for [Speckle]: none three times in ten, and otherwise up to 0.14.
func SomeNoise(r *rand.Rand) float64 { return max(0, uniform(r, -0.06, 0.14)) }

// Speckle turns each pixel black or white, with probability p/2 each.
func Speckle(img *Image, p float64, r *rand.Rand) {
	n := img.Width * img.Height
	if !(p > 0) {
		return
	}
	// The gaps between hits are geometric.
	gap := func() int { return int(min(r.ExpFloat64()/-math.Log1p(-min(p, 1)), float64(n))) }
	for i := gap(); i < n; i += 1 + gap() {
		v := uint8(255 * r.IntN(2))
		for c := range img.Channels {
			img.Pix[c*n+i] = v
		}
	}
}
