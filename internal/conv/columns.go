package conv

import (
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// A Pass is one of the methods of [kernel.Sheet].
type Pass func(s kernel.Sheet, out []float32)

// stretchOf returns the rows of s that hold floats from to to.
func stretchOf(s kernel.Sheet, from, to int) kernel.Sheet {
	if s.X = s.X[from:to]; s.Y != nil {
		s.Y = s.Y[from:to]
	}
	return s
}

// Map runs Affine or Slope on all cores.
func Map(pass Pass, s kernel.Sheet, out []float32) {
	floats := even(len(s.X), 1<<16, s.N)
	parallel.For(floats.count(), func(i int) {
		from, to := floats.stretch(i)
		pass(stretchOf(s, from, to), out[from:to])
	})
}

// Total runs Sums or Moments on all cores, and writes their two rows to totals.
func Total(pass Pass, s kernel.Sheet, totals []float32) {
	floats := even(len(s.X), max(1<<16, 64*s.N), s.N) // short sums also round less
	sumParts(totals[:2*s.N], floats.count(), 1, func(totals []float32, part, _ int) {
		// Neighbouring parts would share cache lines between cores.
		room := panels.get(len(totals))
		defer panels.put(room)
		clear(*room)
		from, to := floats.stretch(part)
		pass(stretchOf(s, from, to), *room)
		copy(totals, *room)
	})
}
