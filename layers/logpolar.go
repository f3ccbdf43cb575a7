package layers

import (
	"math"
	"math/cmplx"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// A Retina is a grid of points in the unit disc, at which it samples an image about a fixation.
type Retina struct {
	Rows, Columns int
	Points        []float32 // [Rows, Columns, 2]: rightwards and downwards
}

// blind is a point that no window brings into an image.
const blind = 1e6

func newRetina(rows, columns int, point func(row, column float64) complex128) Retina {
	r := Retina{rows, columns, make([]float32, 0, 2*rows*columns)}
	for i := range rows * columns {
		z := point(float64(i/columns), float64(i%columns))
		r.Points = append(r.Points, float32(real(z)), float32(imag(z)))
	}
	return r
}

// LogPolar returns the retina whose rows are rings, with radii from 1 down to fovea evenly in log,
// and whose columns are angles, counter-clockwise from the right. Turning an image about the
// fixation then shifts the columns, and enlarging it shifts the rows.
func LogPolar(rows, columns int, fovea float64) Retina {
	return newRetina(rows, columns, func(row, column float64) complex128 {
		return cmplx.Rect(math.Pow(fovea, row/float64(max(rows-1, 1))), -2*math.Pi*column/float64(columns))
	})
}

// Cartesian returns [LogPolar]'s twin, which sees the same disc as a square of pixels, with zeros in its corners.
func Cartesian(side int) Retina { return onDisc(side, func(z complex128) complex128 { return z }) }

// InverseLogPolar returns the retina that, at the fixation (0, 0, 1, 1), draws the output of a
// [LogPolar] as the disc that it saw. The innermost ring fills the fovea.
func InverseLogPolar(rows, columns int, fovea float64, side int) Retina {
	spanned := func(i float64, n int) float64 { return (2*max(0, min(i, float64(n-1)))+1)/float64(n) - 1 }
	return onDisc(side, func(z complex128) complex128 {
		radius, angle := cmplx.Polar(z)
		column := math.Mod((1-angle/(2*math.Pi))*float64(columns)+0.5, float64(columns)) - 0.5
		return complex(spanned(column, columns), spanned(math.Log(radius)/math.Log(fovea)*float64(rows-1), rows))
	})
}

// onDisc has a point for the centre of each pixel of a square that lies in its disc.
func onDisc(side int, point func(z complex128) complex128) Retina {
	return newRetina(side, side, func(row, column float64) complex128 {
		if z := complex(2*column+1, 2*row+1)/complex(float64(side), 0) - (1 + 1i); cmplx.Abs(z) <= 1 {
			return point(z)
		}
		return blind
	})
}

// Apply samples images, [N, H, W, C], bilinearly and with zeros outside, as PyTorch's grid_sample does.
// fixations are [N, 4], or [N, M, 4] for several an image, and the result is [N M, Rows, Columns, C].
//
// A fixation is the disc's centre, x and y, then half its width and height. The image spans -1 to 1,
// rightwards and downwards, and a centre outside that fails the run. Both inputs have gradients.
func (r Retina) Apply(images, fixations *G.Node) *G.Node {
	return op.Sample(images, fixations, op.Constant(images.Graph(), r.Points, r.Rows, r.Columns, 2))
}

// ApplySmoothly is Apply for a [LogPolar], with each cell the mean of so many samples along its arc.
// A single sample would skip whatever lies between the cells of an outer ring.
func (r Retina) ApplySmoothly(images, fixations *G.Node, samples int) *G.Node {
	if samples == 1 {
		return r.Apply(images, fixations)
	}
	var sum *G.Node
	for i := range samples {
		share := (float64(i)+0.5)/float64(samples) - 0.5 // of a column
		y := r.Turned(share).Apply(images, fixations)
		if i > 0 {
			y = op.Add(sum, y)
		}
		sum = y
	}
	return op.Times(sum, 1/float32(samples))
}

// Turned returns a [LogPolar] that is turned counter-clockwise by so many of its columns.
func (r Retina) Turned(columns float64) Retina {
	radians := -2 * math.Pi * columns / float64(r.Columns)
	return newRetina(r.Rows, r.Columns, func(row, column float64) complex128 {
		point := r.Points[2*(int(row)*r.Columns+int(column)):]
		return complex(float64(point[0]), float64(point[1])) * cmplx.Rect(1, radians)
	})
}
