//go:build !purego

package kernel

import (
	"github.com/viterin/vek/vek32"
	"golang.org/x/sys/cpu"
)

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		Bilinear, AddBytes = fastBilinear, fastAddBytes
	}
}

// fastBilinear leaves the last point, and those near an edge, to the plain loop.
func fastBilinear(out []float32, p *Picture, at Placement, points []float32) {
	if len(points) >= p.Width*p.Height { // Rings would fetch most of the picture a line at a time. Reading it in order is quicker.
		vek32.Sum(p.Pix)
	}
	var offsets [512]int32
	var fractions [len(offsets)]float32
	limits := [4]int32{int32(p.Width - 3), int32(p.Height - 2), 12, int32(12 * p.Width)}
	for len(points) > 8 && p.Channels == 3 && p.Width >= 3 && p.Height >= 2 && len(p.Pix) < 1<<29 {
		n := min(len(points)-1, len(offsets)) &^ 7 / 2
		_, _ = out[3*n], p.Pix[3*p.Width*p.Height-1]
		locateAVX2(&offsets[0], &fractions[0], points[:2*n], &at.X, &limits[0])
		for i := 0; i < n; i++ {
			if i += blendAVX2(&out[3*i], &p.Pix[0], &offsets[2*i], &fractions[2*i], n-i, 12*p.Width); i < n {
				bilinear(out[3*i:], p, at, points[2*i:][:2])
			}
		}
		out, points = out[3*n:], points[2*n:]
	}
	bilinear(out, p, at, points)
}

func fastAddBytes(sums []float32, x []uint8, weight float32) {
	n := len(sums) &^ 7
	if n > 0 {
		addBytesAVX2(sums[:n], x[:n], weight)
	}
	addBytes(sums[n:], x[n:], weight)
}
