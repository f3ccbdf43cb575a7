package orientation

import (
	"image"
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/kernel"
)

// splineReach is how many pixels on each side the slope depends on. The next would weigh 0.0001.
const splineReach = 7

// splineTaps give the slope, at a pixel, of the cubic spline through a line of pixels f (Unser 1999), which is
// OrientationJ's default gradient: the sum over k from 1 of -3 (√3 - 2)^k (f[k] - f[-k]).
var splineTaps = func() (taps [splineReach]float32) {
	for k := range taps {
		taps[k] = float32(-3 * math.Pow(math.Sqrt(3)-2, float64(k+1)))
	}
	return taps
}()

// gradients go down some columns of an image, a row at a time. A colour image is taken as the mean of its channels.
// Slopes are in the specimen's directions, with y up, and are NaN at and beside an invalid pixel.
type gradients struct {
	image       *data.Image
	left, right int
	rows        [2*splineReach + 1][]float32 // around the present one, each with splineReach more on both sides
	last        int                          // the present row
	differences []float32                    // [splineReach, columns]
	x, y        []float32
}

func newGradients(img *data.Image, left, right int) *gradients {
	n := right - left
	g := &gradients{image: img, left: left, right: right, last: math.MinInt}
	g.x, g.y = make([]float32, n), make([]float32, n)
	g.differences = make([]float32, splineReach*(n+2))
	memory := make([]float32, len(g.rows)*(n+2*splineReach))
	copy(g.rows[:], slices.Collect(slices.Chunk(memory, n+2*splineReach)))
	return g
}

// mirrored reflects a place about the first and last of n pixels.
func mirrored(i, n int) int {
	period := max(2*n-2, 1)
	i = (i%period + period) % period
	return min(i, period-i)
}

func (g *gradients) read(dst []float32, y int) {
	img, first := g.image, g.left-splineReach
	part := image.Rect(first, 0, first+len(dst), 1).Intersect(img.Bounds())
	inside, y := dst[part.Min.X-first:part.Max.X-first], mirrored(y, img.Height)
	img.Row(inside, 0, y, part.Min.X)
	for c := 1; c < img.Channels; c++ {
		img.Row(g.differences[:len(inside)], c, y, part.Min.X)
		kernel.Add(inside, inside, g.differences)
	}
	if img.Channels > 1 {
		vek32.MulNumber_Inplace(inside, 1/float32(img.Channels))
	}
	for i := range splineReach {
		for _, x := range [2]int{first + i, first + len(dst) - 1 - i} {
			if x < 0 || x >= img.Width {
				dst[x-first] = dst[mirrored(x, img.Width)-first]
			}
		}
	}
}

// at returns the values of row y and their slopes, which hold until the next call. The row after the last is quickest.
func (g *gradients) at(y int) (values, dx, dy []float32) {
	if y == g.last+1 {
		oldest := g.rows[0]
		copy(g.rows[:], g.rows[1:])
		g.rows[len(g.rows)-1] = oldest
		g.read(oldest, y+splineReach)
	} else {
		for i, row := range g.rows {
			g.read(row, y-splineReach+i)
		}
	}
	g.last = y
	shifted := func(down, right int) []float32 { return g.rows[splineReach+down][splineReach+right:][:len(g.x)] }
	g.slope(g.x, func(k int) []float32 { return shifted(0, k) })
	g.slope(g.y, func(k int) []float32 { return shifted(-k, 0) })
	if aspect := g.image.PixelSize.Aspect(); aspect != 1 {
		vek32.MulNumber_Inplace(g.y, float32(1/aspect))
	}
	return shifted(0, 0), g.x, g.y
}

// slope writes that of lines of pixels, given those that are k further along.
func (g *gradients) slope(dst []float32, along func(k int) []float32) {
	n := len(dst)
	for k := range splineReach {
		kernel.Subtract(g.differences[k*n:][:n], along(k+1), along(-k-1))
	}
	clear(dst)
	kernel.MulAdd(kernel.Matrix{Data: dst}, kernel.Matrix{Data: splineTaps[:], Col: 1},
		kernel.Matrix{Data: g.differences, Row: n}, 1, n, splineReach)
	if centres := along(0); hasNaN(dst) || hasNaN(centres) {
		for i, v := range dst {
			if v != v || centres[i] != centres[i] { // near an invalid pixel, a central difference has to do
				dst[i] = g.differences[i]/2 + 0*centres[i]
			}
		}
	}
}

func hasNaN(x []float32) bool { return math.IsNaN(float64(vek32.Sum(x))) }
