package kernel

import "math"

// A Picture is an image of floats: [Height, Width, Channels].
type Picture struct {
	Pix                     []float32
	Width, Height, Channels int
}

// A Placement takes a point (u, v) to (X + u ScaleX, Y + v ScaleY), where pixels' centres are whole numbers.
type Placement struct{ X, Y, ScaleX, ScaleY float32 }

// Round returns where in Pix the four pixels round a point start, row by row, or -1 for those
// that are outside the picture; and how far the point is from the first, across and down.
func (p *Picture) Round(at Placement, u, v float32) (pixels [4]int, across, down float32) {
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

// Shares are the bilinear weights of the four pixels round a point.
func Shares(across, down float32) [4]float32 {
	return [4]float32{(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down}
}

// Bilinear interpolates the picture, which is 0 outside, at each pair (u, v): out is [points, Channels].
var Bilinear = bilinear

func bilinear(out []float32, p *Picture, at Placement, points []float32) {
	for n := p.Channels; len(points) > 0; out, points = out[n:], points[2:] {
		pixels, across, down := p.Round(at, points[0], points[1])
		clear(out[:n])
		for i, share := range Shares(across, down) {
			for c := 0; pixels[i] >= 0 && c < n; c++ {
				out[c] += share * p.Pix[pixels[i]+c]
			}
		}
	}
}

// AddBytes adds weight times x to sums. It is a bilinear resize's pass down the columns.
var AddBytes = addBytes

func addBytes(sums []float32, x []uint8, weight float32) {
	for i, v := range x[:len(sums)] {
		sums[i] += weight * float32(v)
	}
}
