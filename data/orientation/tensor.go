package orientation

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// windowReach is that of tensorWindow, which holds all but 0.0003 of its weight within it.
const windowReach = 7

// tensorWindow is OrientationJ's window at a sigma of 1, for each of the four floats that kernel.Convolve takes.
// That is nine two-sided exponentials in turn, each with a variance of a third, so its standard deviation is √3.
var tensorWindow = func() (weights []float32) {
	pole, window := 4-math.Sqrt(15), []float64{1}
	for range 9 {
		next := make([]float64, len(window)+2*windowReach)
		for i := range 2*windowReach + 1 {
			floats.AddScaled(next[i:i+len(window)], math.Pow(pole, math.Abs(float64(i-windowReach))), window)
		}
		window = next
	}
	window = window[len(window)/2-windowReach:][:2*windowReach+1]
	for _, w := range window {
		w := float32(w / floats.Sum(window))
		weights = append(weights, w, w, w, w)
	}
	return weights
}()

// StructureTensor returns the coherency and the energy at each pixel, as OrientationJ gives them with its cubic spline
// gradient and a sigma of 1. With J the mean in a window of the products of the slopes:
//
//	energy = Jxx + Jyy,  coherency = √((Jyy - Jxx)² + 4 Jxy²) / energy
func StructureTensor(img *data.Image) (coherency, energy []float32) {
	const band = 128 // rows
	coherency, energy = make([]float32, img.Width*img.Height), make([]float32, img.Width*img.Height)
	parallel.For((img.Height+band-1)/band, func(i int) {
		top, bottom := i*band, min((i+1)*band, img.Height)
		tensorRows(img, top, coherency[top*img.Width:bottom*img.Width], energy[top*img.Width:])
	})
	return coherency, energy
}

// tensorRows fills the rows from top on. Each pixel is four floats on the way: Jyy - Jxx, 2 Jxy, Jxx + Jyy, and the
// share of the window that is valid. The rows that a window spans are kept in a ring, already summed sideways.
func tensorRows(img *data.Image, top int, coherency, energy []float32) {
	const taps = 2*windowReach + 1
	width, slopes := img.Width, newGradients(img, 0, img.Width)
	products, sums := make([]float32, 4*(width+2*windowReach)), make([]float32, 4*width)
	ring, weights, values := make([]float32, taps*4*width), make([]float32, 4*taps), make([]float32, width)
	for i := range len(coherency)/width + taps - 1 {
		_, dx, dy := slopes.at(mirrored(top+i-windowReach, img.Height))
		for x := range width {
			p := products[4*(x+windowReach):][:4]
			xx, yy := dx[x]*dx[x], dy[x]*dy[x]
			if p[0], p[1], p[2], p[3] = yy-xx, 2*dx[x]*dy[x], xx+yy, 1; p[2] != p[2] {
				clear(p)
			}
		}
		for k := range windowReach {
			for _, x := range [2]int{-1 - k, width + k} {
				copy(products[4*(x+windowReach):][:4], products[4*(mirrored(x, width)+windowReach):])
			}
		}
		kernel.Convolve(ring[i%taps*4*width:][:4*width], products, tensorWindow, 4)
		y := i - (taps - 1)
		if y < 0 {
			continue
		}
		turned := copy(weights[y%taps*4:], tensorWindow)
		copy(weights, tensorWindow[turned:])
		kernel.Convolve(sums, ring, weights, 4*width)
		c, e := coherency[y*width:][:width], energy[y*width:][:width]
		img.Row(values, 0, top+y, 0)
		for x, v := range values { // 0 v is NaN at an invalid pixel
			sum := sums[4*x:][:4]
			c[x], e[x] = coherencyOf(sum[0], sum[1], sum[2])+0*v, sum[2]/sum[3]+0*v
		}
	}
}

// coherencyOf squares in float64, since a slope's fourth power leaves float32's range for heights in metres.
func coherencyOf(difference, cross, energy float32) float32 {
	if energy == 0 {
		return 0
	}
	a, b := float64(difference), float64(cross)
	return min(float32(math.Sqrt(a*a+b*b))/energy, 1)
}
