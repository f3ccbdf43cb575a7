package orientation

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/parallel"
)

// fieldStep is the side, in pixels, of the squares in which defects are sought.
const fieldStep = 2

// A field has a value in each square of a grid.
type field struct {
	width, height int
	step          float64 // the squares' side, in pixels
	z             []complex64
}

func newField(img *data.Image, step int) field {
	width, height := img.Width/step, img.Height/step
	return field{width, height, float64(step), make([]complex64, width*height)}
}

// detail is an image in grey, less its mean under a Gaussian. Its slopes are those of the fibres. The image's own are
// ruled by broad changes of density, and run along the rim of a dark core whichever way the fibres do.
func detail(img *data.Image, sigma float64) *data.Image {
	grey, row := make([]float32, img.Width*img.Height), make([]float32, img.Width)
	for y := range img.Height {
		for c := range img.Channels {
			img.Row(row, c, y, 0)
			vek32.Add_Inplace(grey[y*img.Width:][:img.Width], row)
		}
	}
	sums := newField(img, 1) // of the valid pixels' values, and as the imaginary part, of their weights
	for i, v := range grey {
		if v == v {
			sums.z[i] = complex(v, 1)
		}
	}
	for i, sum := range sums.smoothed(sigma).z {
		const rounding = 1e-6 // of a float32 sum, which would give flat ground a texture
		mean := real(sum) / imag(sum)
		if grey[i] -= mean; math.Abs(float64(grey[i])) < rounding*math.Abs(float64(mean)) {
			grey[i] = 0
		}
	}
	out := data.FromFloats(img.Width, img.Height, 1, grey)
	out.PixelSize = img.PixelSize
	return out
}

// slopeField is the product of the slopes that has the phase 2θ, over their energy close by. So a faint fibre
// counts as much as the edge of a dark core.
func slopeField(img *data.Image) field {
	const closeBy = 1.5 // pixels
	f, energy, slopes := newField(img, fieldStep), newField(img, fieldStep), newGradients(img, 0, img.Width)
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

// coherence is the mean of |z| in a wide window. For smoothed slopes it is about 0.1 in noise, and 0.6 in clean fibres.
func (f field) coherence() field {
	const wide = 16 // pixels, which is several times a core
	f.z = slices.Clone(f.z)
	for i, z := range f.z {
		f.z[i] = complex(float32(cmplx.Abs(complex128(z))), 0)
	}
	return f.smoothed(wide)
}

// mappedField is exp(2iθ) times the confidence.
func mappedField(m *Map) field {
	f := newField(m.Image, fieldStep)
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
func (f field) smoothed(sigma float64) field {
	if sigma > 0 {
		return f.smoothedAndTransposed(sigma / f.step).smoothedAndTransposed(sigma / f.step)
	}
	return f
}

// smoothedAndTransposed filters each row by a Gaussian, mirrored at its ends, and makes it a column.
func (f field) smoothedAndTransposed(sigma float64) field {
	reach := int(math.Ceil(3 * sigma))
	weights, total := make([]float32, 2*reach+1), float32(0)
	for i := range weights {
		weights[i] = float32(math.Exp(-math.Pow(float64(i-reach)/sigma, 2) / 2))
		total += weights[i]
	}
	out := field{f.height, f.width, f.step, make([]complex64, len(f.z))}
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
func (f field) at(x, y float64) (complex64, bool) {
	column, row := int(math.Floor(x/f.step)), int(math.Floor(y/f.step))
	if column < 0 || column >= f.width || row < 0 || row >= f.height {
		return 0, false
	}
	return f.z[row*f.width+column], true
}
