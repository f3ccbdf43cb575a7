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

// A DefectFinder finds the zeros of a smoothed field,
//
//	z = confidence exp(2iθ) + Slopes c² s
//
// The first term is the map's, which stands up to noise. s is exp(2iθ) from the slopes of the image's fine detail,
// which place a core more sharply, and c is their coherence, so that they count only where they are clean.
// It keeps the zeros that structure surrounds, and round which a ring turns the same way.
type DefectFinder struct {
	Smoothing float64 // the standard deviation of a Gaussian, in pixels
	Detail    float64 // that of the blur which is taken from the image to leave its detail; 0 takes nothing
	Slopes    float64 // the weight of the slopes' part of z
	Radius    float64 // of the ring, in pixels. Opposite charges that are closer than this cancel
	Strength  float64 // the least mean size of the map's part of z on the ring, from 0 to 1
}

// DefaultDefectFinder has settings that were chosen on generated director fields.
func DefaultDefectFinder() DefectFinder {
	return DefectFinder{Smoothing: 3, Detail: 1.5, Slopes: 30, Radius: 4, Strength: 0.1}
}

// Find lists the defects of a map that has [Angles], in reading order.
func (f DefectFinder) Find(m *Map) []Defect {
	img := m.Image
	if f.Detail > 0 {
		img = detail(img, f.Detail)
	}
	mapped, joined := mappedField(m).smoothed(f.Smoothing), slopeField(img).smoothed(f.Smoothing)
	for i, c := range joined.coherence().z {
		joined.z[i] = mapped.z[i] + complex(float32(f.Slopes), 0)*c*c*joined.z[i]
	}
	rows := make([][]Defect, max(joined.height-1, 0))
	parallel.For(len(rows), func(y int) {
		for x := range joined.width - 1 {
			i, w := y*joined.width+x, joined.width
			square := [4]complex64{joined.z[i], joined.z[i+w], joined.z[i+w+1], joined.z[i+1]} // counter-clockwise
			if turns := winding(square[:]); turns != 0 {
				at := region.Point{X: float64(x+1) * fieldStep, Y: float64(y+1) * fieldStep}
				if d, ok := f.examine(joined, mapped, at, turns, m.Image.PixelSize.Aspect()); ok {
					rows[y] = append(rows[y], d)
				}
			}
		}
	})
	return slices.Concat(rows...)
}

// examine tests the ring round a zero at which z makes one turn, or minus one.
func (f DefectFinder) examine(joined, mapped field, at region.Point, turn int, aspect float64) (_ Defect, ok bool) {
	var ring [32]complex64
	var total float64
	phi := func(k int) float64 { return 2 * math.Pi * float64(k) / float64(len(ring)) }
	for k := range ring {
		sin, cos := math.Sincos(phi(k)) // The ring is round in the specimen, and has the same area in pixels.
		x, y := at.X+f.Radius*cos*math.Sqrt(aspect), at.Y-f.Radius*sin/math.Sqrt(aspect)
		if ring[k], ok = joined.at(x, y); !ok {
			return Defect{}, false
		}
		z, _ := mapped.at(x, y)
		total += cmplx.Abs(complex128(z))
	}
	turns := winding(ring[:])
	var ideal complex128 // the amount of exp(i turns φ), whose phase is 2 θ0
	for k, z := range ring {
		ideal += complex128(z) * cmplx.Rect(1, -float64(turns)*phi(k))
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
