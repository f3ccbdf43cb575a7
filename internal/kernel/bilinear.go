package kernel

import (
	"math"

	"github.com/viterin/vek/vek32"
)

// A Picture is an image of floats: [Height, Width, Channels].
type Picture struct {
	Pix                     []float32
	Width, Height, Channels int
}

// A Placement takes a point (u, v) to (X + u ScaleX, Y + v ScaleY), where pixels' centres are whole numbers.
type Placement struct{ X, Y, ScaleX, ScaleY float32 }

// Corners returns where in Pix the four pixels round a point start, row by row, or -1 for those
// that are outside the picture; and how far the point is from the first, across and down.
func (p *Picture) Corners(at Placement, u, v float32) (pixels [4]int, across, down float32) {
	x, y := at.X+u*at.ScaleX, at.Y+v*at.ScaleY
	pixels = [4]int{-1, -1, -1, -1}
	if !(x > -1 && y > -1 && x < float32(p.Width) && y < float32(p.Height)) {
		return pixels, 0, 0
	}
	left, top := int(math.Floor(float64(x))), int(math.Floor(float64(y)))
	for i := range pixels {
		if column, row := left+i&1, top+i>>1; uint(column) < uint(p.Width) && uint(row) < uint(p.Height) {
			pixels[i] = (row*p.Width + column) * p.Channels
		}
	}
	return pixels, x - float32(left), y - float32(top)
}

// CornerWeights are the bilinear weights of the four pixels round a point.
func CornerWeights(across, down float32) [4]float32 {
	return [4]float32{(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down}
}

// Bilinear interpolates the picture, which is 0 outside, at each pair (u, v): out is [points, Channels].
func Bilinear(out []float32, p *Picture, at Placement, points []float32) {
	if !hasSIMD() {
		bilinear(out, p, at, points)
		return
	}
	if len(points) >= p.Width*p.Height {
		// Rings would fetch most of the picture a line at a time. Reading it in order is quicker.
		vek32.Sum(p.Pix)
	}
	// The last point, and those near an edge, are left to the plain loop.
	var offsets [512]int32
	var fractions [len(offsets)]float32
	const pixel = 3 * 4 // bytes
	// The last column and row at which a point is blended, then the bytes from each to the next.
	limits := [4]int32{int32(p.Width - 3), int32(p.Height - 2), pixel, int32(pixel * p.Width)}
	for len(points) > 8 && p.Channels == 3 && p.Width >= 3 && p.Height >= 2 && len(p.Pix) < 1<<29 {
		n := min(len(points)-1, len(offsets)) &^ 7 / 2
		_, _ = out[3*n], p.Pix[3*p.Width*p.Height-1]
		locateSIMD(&offsets[0], &fractions[0], points[:2*n], &at.X, &limits[0])
		for i := 0; i < n; i++ {
			i += blendSIMD(&out[3*i], &p.Pix[0], &offsets[2*i], &fractions[2*i], n-i, pixel*p.Width)
			if i < n {
				bilinear(out[3*i:], p, at, points[2*i:][:2])
			}
		}
		out, points = out[3*n:], points[2*n:]
	}
	bilinear(out, p, at, points)
}

func bilinear(out []float32, p *Picture, at Placement, points []float32) {
	for n := p.Channels; len(points) > 0; out, points = out[n:], points[2:] {
		pixels, across, down := p.Corners(at, points[0], points[1])
		clear(out[:n])
		for i, share := range CornerWeights(across, down) {
			for c := 0; pixels[i] >= 0 && c < n; c++ {
				out[c] += share * p.Pix[pixels[i]+c]
			}
		}
	}
}

// AddBytes adds weight times x to sums. It is a bilinear resize's pass down the columns.
func AddBytes(sums []float32, x []uint8, weight float32) {
	n := len(sums) &^ 7
	if hasSIMD() && n > 0 {
		addBytesSIMD(sums[:n], x[:n], weight)
		sums, x = sums[n:], x[n:]
	}
	addBytes(sums, x, weight)
}

func addBytes(sums []float32, x []uint8, weight float32) {
	for i, v := range x[:len(sums)] {
		sums[i] += weight * float32(v)
	}
}
