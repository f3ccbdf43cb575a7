package conv

import (
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// A Pass is one of the methods of [kernel.Rows].
type Pass func(s kernel.Rows, out []float32)

// stretchOf returns the rows of s that hold floats from to to.
func stretchOf(s kernel.Rows, from, to int) kernel.Rows {
	s.X = s.X[from:to]
	if s.Y != nil {
		s.Y = s.Y[from:to]
	}
	return s
}

// Map runs Affine or Slope on all cores.
func Map(pass Pass, s kernel.Rows, out []float32) {
	floats := split(len(s.X), parallel.Stretch, s.N)
	parallel.For(floats.count(), func(i int) {
		from, to := floats.bounds(i)
		pass(stretchOf(s, from, to), out[from:to])
	})
}

// Total runs Sums or Moments on all cores, and writes their two rows to totals.
func Total(pass Pass, s kernel.Rows, totals []float32) {
	floats := split(len(s.X), max(parallel.Stretch, 64*s.N), s.N) // short sums also round less
	sumParts(totals[:2*s.N], floats.count(), 1, func(totals []float32, part, _ int) {
		// Neighbouring parts would share cache lines between cores.
		buffer := panels.get(len(totals))
		defer panels.put(buffer)
		clear(*buffer)
		from, to := floats.bounds(part)
		pass(stretchOf(s, from, to), *buffer)
		copy(totals, *buffer)
	})
}
