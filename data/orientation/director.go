package orientation

import (
	"math"
	"math/cmplx"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/parallel"
)

// fieldStep is the side, in pixels, of the squares in which a directorField has a value.
const fieldStep = 2

type directorField struct {
	width, height int
	z             []complex64
}

func newDirectorField(img *data.Image) directorField {
	width, height := img.Width/fieldStep, img.Height/fieldStep
	return directorField{width, height, make([]complex64, width*height)}
}

// slopeField is the product of the slopes that has the phase 2θ, over their energy close by. So a faint fibre
// counts as much as the edge of a dark core.
func slopeField(img *data.Image) directorField {
	const closeBy = 1.5 // pixels
	f, energy, slopes := newDirectorField(img), newDirectorField(img), newGradients(img, 0, img.Width)
	for y := range f.height * fieldStep {
		_, dx, dy := slopes.at(y)
		for x := range f.width * fieldStep {
			if i, xx, yy := y/fieldStep*f.width+x/fieldStep, dx[x]*dx[x], dy[x]*dy[x]; xx+yy > 0 { // and so not NaN
				f.z[i] += complex(yy-xx, -2*dx[x]*dy[x])
				energy.z[i] += complex(xx+yy, 0)
			}
		}
	}
	for i, e := range energy.smoothed(closeBy).z {
		if real(e) > 0 {
			f.z[i] /= e
		}
	}
	return f
}

// mappedField is exp(2iθ) times the confidence.
func mappedField(m *Map) directorField {
	f := newDirectorField(m.Image)
	parallel.For(f.height, func(row int) {
		for y := row * fieldStep; y < (row+1)*fieldStep; y++ {
			for x := range f.width * fieldStep {
				if i := y*m.Width + x; m.Angle[i] >= 0 { // and so not NaN
					weight := float64(m.Confidence[i]) / (fieldStep * fieldStep)
					f.z[row*f.width+x/fieldStep] += complex64(cmplx.Rect(weight, float64(m.Angle[i])*math.Pi/90))
				}
			}
		}
	})
	return f
}

// smoothed filters the field by a Gaussian, whose standard deviation is in pixels.
func (f directorField) smoothed(sigma float64) directorField {
	if sigma > 0 {
		return f.smoothedAndTransposed(sigma / fieldStep).smoothedAndTransposed(sigma / fieldStep)
	}
	return f
}

// smoothedAndTransposed filters each row by a Gaussian, mirrored at its ends, and makes it a column.
func (f directorField) smoothedAndTransposed(sigma float64) directorField {
	reach := int(math.Ceil(3 * sigma))
	weights, total := make([]float32, 2*reach+1), float32(0)
	for i := range weights {
		weights[i] = float32(math.Exp(-math.Pow(float64(i-reach)/sigma, 2) / 2))
		total += weights[i]
	}
	out := directorField{f.height, f.width, make([]complex64, len(f.z))}
	parallel.For(f.height, func(y int) {
		padded := make([]complex64, f.width+2*reach)
		for i := 0; f.width > 0 && i < len(padded); i++ {
			padded[i] = f.z[y*f.width+mirrored(i-reach, f.width)]
		}
		for x := range f.width {
			var re, im float32
			for i, w := range weights {
				re, im = re+w*real(padded[x+i]), im+w*imag(padded[x+i])
			}
			out.z[x*out.width+y] = complex(re/total, im/total)
		}
	})
	return out
}

// at gives the value in the square that holds a place, if one does.
func (f directorField) at(x, y float64) (complex64, bool) {
	column, row := int(math.Floor(x/fieldStep)), int(math.Floor(y/fieldStep))
	if column < 0 || column >= f.width || row < 0 || row >= f.height {
		return 0, false
	}
	return f.z[row*f.width+column], true
}
