package orientation

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/striate/striate/data/region"
	"github.com/striate/striate/internal/parallel"
)

// A Defect is a point round which the angle turns by half a turn. Near it, θ = Charge φ + θ0 in the direction φ.
type Defect struct {
	region.Point
	Charge float64 // 0.5 for a comet, or -0.5 for a trefoil
	// Direction is that in which structure runs straight out from the point, in degrees in the specimen: a comet's
	// tail, in [0, 360), or the first of a trefoil's three arms, in [0, 120). It is NaN for two of a charge that
	// touch, as in an aster or a vortex.
	Direction float64
}

// A DefectFinder finds the zeros of z, the smoothed product of the confidence and exp(2iθ). It keeps those that
// structure surrounds, and round which a ring turns the same way.
type DefectFinder struct {
	Smoothing float64 // the standard deviation of a Gaussian, in pixels
	Radius    float64 // of the ring, in pixels. Opposite charges that are closer than this cancel
	Strength  float64 // the least mean of |z| on the ring, from 0 to 1
}

// DefaultDefectFinder has settings from the middle of those that did best on generated director fields:
// see TestTuneDefects in graph/avs/survey.
func DefaultDefectFinder() DefectFinder {
	return DefectFinder{Smoothing: 5, Radius: 4, Strength: 0.1}
}

// Find lists the defects of a map that has [Angles], in reading order.
func (f DefectFinder) Find(m *Map) []Defect {
	field := newDirectorField(m, f.Smoothing)
	rows := make([][]Defect, max(field.height-1, 0))
	parallel.For(len(rows), func(y int) {
		for x := range field.width - 1 {
			i, w := y*field.width+x, field.width
			square := [4]complex64{field.z[i], field.z[i+w], field.z[i+w+1], field.z[i+1]} // counter-clockwise
			if turns := winding(square[:]); turns != 0 {
				at := region.Point{X: float64(x+1) * fieldStep, Y: float64(y+1) * fieldStep}
				if d, ok := f.examine(field, at, turns, m.Image.PixelSize.Aspect()); ok {
					rows[y] = append(rows[y], d)
				}
			}
		}
	})
	return slices.Concat(rows...)
}

// examine tests the ring round a zero at which z makes one turn, or minus one.
func (f DefectFinder) examine(field directorField, at region.Point, turn int, aspect float64) (_ Defect, ok bool) {
	var ring [32]complex64
	phi := func(k int) float64 { return 2 * math.Pi * float64(k) / float64(len(ring)) }
	for k := range ring {
		sin, cos := math.Sincos(phi(k)) // The ring is round in the specimen, and has the same area in pixels.
		x, y := at.X+f.Radius*cos*math.Sqrt(aspect), at.Y-f.Radius*sin/math.Sqrt(aspect)
		if ring[k], ok = field.at(x, y); !ok {
			return Defect{}, false
		}
	}
	turns := winding(ring[:])
	var ideal complex128 // the amount of exp(i turns φ), whose phase is 2 θ0
	var total float64
	for k, z := range ring {
		ideal += complex128(z) * cmplx.Rect(1, -float64(turns)*phi(k))
		total += cmplx.Abs(complex128(z))
	}
	d := Defect{Point: at, Charge: float64(turn) / 2, Direction: math.NaN()}
	if arms := float64(2 - turn); turns == turn { // θ = φ, give or take half turns
		d.Direction = math.Mod(cmplx.Phase(ideal)*180/math.Pi+360, 360) / arms
	}
	return d, turns*turn > 0 && total >= f.Strength*float64(len(ring))
}

// winding counts the turns that a closed path makes about 0, by its crossings of the positive real axis.
func winding(path []complex64) (turns int) {
	a := path[len(path)-1]
	for _, b := range path {
		cross := float64(real(a))*float64(imag(b)) - float64(imag(a))*float64(real(b))
		if imag(a) <= 0 && imag(b) > 0 && cross > 0 {
			turns++
		} else if imag(a) > 0 && imag(b) <= 0 && cross < 0 {
			turns--
		}
		a = b
	}
	return turns
}

// fieldStep is the side, in pixels, of the squares in which a directorField has a value.
const fieldStep = 2

type directorField struct {
	width, height int
	z             []complex64
}

func newDirectorField(m *Map, sigma float64) directorField {
	f := directorField{width: m.Width / fieldStep, height: m.Height / fieldStep}
	f.z = make([]complex64, f.width*f.height)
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
