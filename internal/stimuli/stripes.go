package stimuli

import (
	"math"
	"math/cmplx"
)

// The periods, in pixels, of stripes that count as structure. Finer ones alias, and coarser ones are shading.
const (
	finestPeriod   = 2.4
	coarsestPeriod = 130
)

// stripes draws gratings, rings, grain and ridges like a fingerprint's, sometimes one pattern over another.
func (s *specimen) stripes() {
	period := s.logUniform(2.8, 100)
	s.gauge, s.clean = period/2, s.chance(0.35)
	switch kind := s.Float64(); {
	case kind < 0.1: // a grid or a weave
		period = s.logUniform(5, 50)
		across, profile, join := s.bearing(), s.newProfile(period), pick(s.Rand, adding, greatest)
		s.addStripes(s.straightPhase(across, period), profile, 1, adding)
		s.addStripes(s.straightPhase(across*pick(s.Rand, 1i, turn(s.uniform(40, 140))), period), profile, 1, join)
		s.gauge = period / 4
	case kind < 0.35:
		fine := s.logUniform(3, 24)
		coarse := pick(s.Rand, fine*s.logUniform(1, 3), s.logUniform(30, 100), s.logUniform(30, 100))
		s.addStripes(s.newPhase(fine), s.newProfile(fine), 1, adding)
		s.addStripes(s.newPhase(coarse), s.newProfile(coarse), s.logUniform(0.5, 2), adding)
		s.gauge = fine / 4
	default:
		s.addStripes(s.newPhase(period), s.newProfile(period), 1, adding)
	}
}

// addStripes adds a function of a phase, whose level lines are the stripes.
func (s *specimen) addStripes(phase []float32, profile func(float32) float32, contrast float64, join blend) {
	for i, cycles := range phase {
		if value := float32(contrast) * profile(cycles); join == greatest {
			s.signal[i] = max(s.signal[i], value)
		} else {
			s.signal[i] += value
		}
	}
	s.traceTexture(func(i int) (complex128, float64) {
		slope := s.slope(phase, i)
		if period := 1 / cmplx.Abs(slope); finestPeriod < period && period < coarsestPeriod {
			return slope * 1i, period
		}
		return 0, 0
	})
}

// straightPhase returns a field that rises by 1 in each period along a direction.
func (s *specimen) straightPhase(across complex128, period float64) []float32 {
	phase := make([]float32, len(s.signal))
	for i := range phase {
		phase[i] = float32(real(s.at(i%s.width, i/s.width)*across) / period)
	}
	return phase
}

// newPhase returns a field, in cycles, whose level lines are straight, round or wandering.
func (s *specimen) newPhase(period float64) []float32 {
	across, centre := s.bearing(), s.place(pick(s.Rand, 0.8, 2, 5))
	rings, chirp := s.chance(0.4), 0.0
	if s.chance(0.4) && period > 5 {
		chirp = s.uniform(-0.3, 0.3) / (s.size() + cmplx.Abs(centre))
	}
	phase := make([]float32, len(s.signal))
	for i := range phase {
		z := s.at(i%s.width, i/s.width) - centre
		distance := real(z * across)
		if rings {
			distance = math.Sqrt(real(z)*real(z) + imag(z)*imag(z))
		}
		phase[i] = float32(distance * (1 + chirp*distance) / period)
	}
	if s.chance(0.4) && period > 4 {
		scale := max(s.logUniform(30, 300), 5*period)
		depth := float32(scale / period * s.logUniform(0.01, 0.12))
		for i, v := range s.mottle(8, scale, 2*scale) {
			phase[i] += depth * v
		}
	}
	return phase
}

// newProfile returns the brightness at each phase: a sine, hard stripes of any width, or irregular grain.
func (s *specimen) newProfile(period float64) func(cycles float32) float32 {
	const cycles, samples = 16, 128 // in the table, and in each cycle
	var table [cycles*samples + 1]float32
	harmonics := []float64{cycles}
	if period > 6 && s.chance(0.3) {
		for range 5 {
			harmonics = append(harmonics, math.Round(cycles*s.logUniform(0.3, 1.8)))
		}
	}
	for _, k := range harmonics {
		start := s.uniform(0, 2*math.Pi)
		z, by := cmplx.Rect(1/math.Sqrt(float64(len(harmonics))), start), turn(360*k/(cycles*samples))
		for i := range table {
			table[i] += float32(real(z))
			z *= by
		}
	}
	if s.chance(0.35) {
		level := float32(pick(s.Rand, 0, s.uniform(-0.85, 0.85)))
		for i := range table {
			table[i] += level
		}
		harden(table[:], float32(max(1, period*s.logUniform(0.1, 1))))
	}
	return func(phase float32) float32 {
		at := (float64(phase) + 1000*cycles) * samples // made positive
		i, share := int(at)%(cycles*samples), float32(at-math.Floor(at))
		return (table[i] + share*(table[i+1]-table[i])) / 2
	}
}
