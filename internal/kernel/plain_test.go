package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// These tests hold the kernels to loops that take one number at a time.

func TestWindowKernelsMatchTheirDefinitions(t *testing.T) {
	property(t, func(t *rapid.T, r *rand.Rand) {
		width, height, channels := 3+r.IntN(40), 3+r.IntN(4), 1+2*r.IntN(2)
		w := Windows{pixels(r, width*height*channels), width*(height-2) - 2, width, width * height, channels}
		difference := func(i, bit int) (d int) {
			for c := range w.Channels {
				centre := c*w.Plane + i + w.Width + 1
				a, b := int(w.Pix[centre]), int(w.Pix[centre+Ring[bit][1]*w.Width+Ring[bit][0]])
				d = max(d, a-b, b-a)
			}
			return d
		}
		thresholds, mask, levels := pixels(r, 2), make([]uint8, w.N), 1+r.IntN(3)
		codes, counts, sum, squares := make([]uint8, 2*w.N), make([]uint32, 256*levels), 0, 0
		for i := range w.N {
			mask[i] = uint8(-min(r.IntN(4), 1))
			for bit := range 8 {
				d := difference(i, bit)
				for k, limit := range thresholds {
					if d <= int(limit) {
						codes[k*w.N+i] |= 1 << bit
					}
				}
				if mask[i] != 0 && bit%2 == 0 {
					sum, squares = sum+d, squares+d*d
				}
			}
			if mask[i] != 0 && codes[i] != 0 && codes[i] != 255 {
				counts[int(w.Pix[i])*levels/256*256+int(codes[i])]++
			}
		}
		got, counted := make([]uint8, 2*w.N), make([]uint32, len(counts))
		OnOff(got, w, thresholds)
		Count(counted, codes[:w.N], mask, w.Pix, levels)
		if s, q := Steps(w, mask); !slices.Equal(got, codes) || !slices.Equal(counted, counts) || s != sum ||
			q != squares {
			t.Fatalf("codes %v, counts %v, steps %d and %d; want %v, %v, %d and %d", got, counted, s, q, codes, counts,
				sum, squares)
		}

		w.Channels = 1
		gap, first := r.IntN(130), w.N
		for i := w.N - 1; i >= 0; i-- {
			least := 255
			for k := range 8 {
				least = min(least, difference(i, k))
			}
			if w.Pix[i+width+1]%255 == 0 && least > gap {
				first = i
			}
		}
		if got := NextSpike(w, uint8(gap)); got != first {
			t.Fatalf("NextSpike = %d, want %d", got, first)
		}
	})
}

func TestSumsMatchTheirDefinitions(t *testing.T) {
	property(t, func(t *rapid.T, r *rand.Rand) {
		m, n, k := 1+r.IntN(5), 1+r.IntN(80), 1+r.IntN(80)
		a, b := randomFloats(r, 4*80*5), randomFloats(r, 5*1024+k*(n+1))
		check := func(name string, size, terms int, term func(i, p int) float32, run func(out []float32)) {
			got, want := make([]float32, size+9), make([]float32, size+9)
			for i := range size * terms {
				want[i/terms] += term(i/terms, i%terms)
			}
			if run(got[:size]); !slices.EqualFunc(got, want, near) {
				t.Fatalf("%s = %v, want %v", name, got, want)
			}
		}
		check("MulAdd", m*n, k, func(i, p int) float32 { return a[p*m+i/n] * b[p*(n+1)+i%n] },
			func(out []float32) { MulAdd(Matrix{out, n, 1}, Matrix{a, 1, m}, Matrix{b, n + 1, 1}, m, n, k) })
		check("Convolve", 4*n, k, func(i, p int) float32 { return a[4*p+i%4] * b[i+p*m] },
			func(out []float32) { Convolve(out, b, a[:4*k], m) })
		check("Weigh", 2, m*n, func(i, p int) float32 { return a[i*m*n+p] * b[3*i+p/n*90+p%n] },
			func(out []float32) { Weigh(out, a, b, &Fields{[]int32{0, 3}, m, n, 90, m * n}, 1, -1) })
	})
}
