package lissom

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/striate/striate/data"
)

// A Pinwheel is a point round which every orientation is preferred once.
type Pinwheel struct {
	X, Y int // the unit above it and to its left
	Sign int // 1 if the preference turns the way that one goes round it, and -1 if against
}

// Pinwheels finds the squares of four units round which the preference turns by 180 degrees.
func (m *Map) Pinwheels() (found []Pinwheel) {
	for y := range m.Side - 1 {
		for x := range m.Side - 1 {
			i, turn := y*m.Side+x, 0.0
			round := [5]int{i, i + m.Side, i + m.Side + 1, i + 1, i} // counter-clockwise
			for k := range 4 {
				turn += data.WrapAngle(float64(m.Preference[round[k+1]])-float64(m.Preference[round[k]])+90) - 90
			}
			if sign := int(math.Round(turn / 180)); sign == 1 || sign == -1 {
				found = append(found, Pinwheel{x, y, sign})
			}
		}
	}
	return found
}

// PinwheelDensity is the number of pinwheels in a square whose side is the
// column spacing. In mammals it is close to π. It is 0 where there is no spacing.
func (m *Map) PinwheelDensity() float64 {
	share := m.Spectrum().Spacing() / float64(m.Side-1)
	return float64(len(m.Pinwheels())) * share * share
}

// padding is the side of a spectrum over that of its map.
const padding = 4

// A Spectrum is a map's power at each spatial frequency.
type Spectrum struct {
	Side  int       // several times the map's, which is padded with zeros
	Power []float32 // [side, side], with frequency 0 in the middle, in steps of 1/side cycles a unit
}

// Spectrum is that of exp(2i preference).
func (m *Map) Spectrum() Spectrum {
	return spectrum(m.Side, func(i int) complex128 { return doubled(float64(m.Preference[i])) })
}

// DominanceSpectrum is that of the ocular dominance.
func (m *Map) DominanceSpectrum() Spectrum {
	return spectrum(m.Side, func(i int) complex128 { return complex(float64(m.Dominance[i]), 0) })
}

func spectrum(side int, value func(i int) complex128) Spectrum {
	n := padding * side
	var mean complex128
	for i := range side * side {
		mean += value(i) / complex(float64(side*side), 0)
	}
	fft, rows, line := fourier.NewCmplxFFT(n), make([][]complex128, side), make([]complex128, n)
	for y := range rows {
		for x := range side {
			line[x] = value(y*side+x) - mean
		}
		rows[y] = fft.Coefficients(nil, line)
	}
	s, column := Spectrum{n, make([]float32, n*n)}, make([]complex128, n)
	for x := range n {
		for y, row := range rows {
			line[y] = row[x]
		}
		for y, c := range fft.Coefficients(column, line) {
			s.Power[(y+n/2)%n*n+(x+n/2)%n] = float32(real(c*cmplx.Conj(c))) / float32(side*side)
		}
	}
	return s
}

// rings is the mean power at each distance from the middle.
func (s Spectrum) rings() []float64 {
	power, counts := make([]float64, s.Side/2), make([]float64, s.Side/2)
	for i, p := range s.Power {
		if k := int(math.Round(math.Hypot(float64(i%s.Side-s.Side/2), float64(i/s.Side-s.Side/2)))); k < len(power) {
			power[k] += float64(p)
			counts[k]++
		}
	}
	floats.Div(power, counts)
	return power
}

// Spacing is the distance, in units, at which the map repeats. It comes from the
// centroid of what the rings' power has above half its peak, and is 0 for a map
// that does not repeat twice across itself.
func (s Spectrum) Spacing() float64 {
	rings := s.rings()
	half := slices.Max(rings) / 2
	var mass, moment float64
	for k, power := range rings {
		mass, moment = mass+max(power-half, 0), moment+max(power-half, 0)*float64(k)
	}
	if half < 1e-12 || moment < 2*padding*mass {
		return 0
	}
	return float64(s.Side) * mass / moment
}
