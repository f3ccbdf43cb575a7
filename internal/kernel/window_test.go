package kernel

import (
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/striate/striate/internal/seeded"
)

// property runs check with each body on seeded cases. Buffers are compared whole, spare ends
// included, so a kernel that writes too far fails.
func property(t *testing.T, check func(t *rapid.T, r *rand.Rand)) {
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64().Draw(t, "seed")
		EachBody(func(string) { check(t, rand.New(rand.NewPCG(seed, 0))) })
	})
}

// pixels favours the extremes and near misses.
func pixels(r *rand.Rand, n int) []uint8 {
	pix := make([]uint8, n)
	for i := range pix {
		pix[i] = []uint8{0, 255, 127, 128, uint8(r.Uint32()), uint8(r.Uint32())}[r.IntN(6)]
	}
	return pix
}

func randomFloats(r *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = 2*r.Float32() - 1
	}
	return x
}

func near(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }

func TestWindowKernels(t *testing.T) {
	property(t, func(t *rapid.T, r *rand.Rand) {
		width, height, channels := 3+r.IntN(70), 3+r.IntN(6), 1+2*r.IntN(2)
		w := Windows{pixels(r, width*height*channels), width*(height-2) - 2, width, width * height, channels}
		thresholds, mask := pixels(r, 1+r.IntN(4)), make([]uint8, w.N)
		for i := range mask {
			mask[i] = uint8(-min(r.IntN(4), 1))
		}

		got, want := make([]uint8, w.N*len(thresholds)+40), make([]uint8, w.N*len(thresholds)+40)
		OnOff(got, w, thresholds)
		onOff(want, w, thresholds)
		if !slices.Equal(got, want) {
			t.Fatalf("OnOff = %v, want %v", got, want)
		}

		levels := 1 + r.IntN(5)
		counts, plain := make([]uint32, 256*6), make([]uint32, 256*6)
		Count(counts, got[:w.N], mask, w.Pix, levels)
		count(plain, got[:w.N], mask, w.Pix, levels)
		if !slices.Equal(counts, plain) {
			t.Fatalf("Count = %v, want %v", counts, plain)
		}

		sum, squares := Steps(w, mask)
		if s, q := steps(w, mask); s != sum || q != squares {
			t.Fatalf("Steps = %d, %d, want %d, %d", sum, squares, s, q)
		}

		low, high := Span(got[:w.N])
		if l, h := span(got[:w.N]); l != low || h != high {
			t.Fatalf("Span = %d, %d, want %d, %d", low, high, l, h)
		}

		w.Channels = 1
		if gap := uint8(r.IntN(130)); NextSpike(w, gap) != nextSpike(w, gap) {
			t.Fatalf("NextSpike = %d, want %d", NextSpike(w, gap), nextSpike(w, gap))
		}
	})
}

func TestSpan16(t *testing.T) {
	property(t, func(t *rapid.T, r *rand.Rand) {
		pix := make([]uint16, 1+r.IntN(70))
		for i := range pix {
			pix[i] = uint16(r.Uint32())
		}
		if low, high := Span16(pix); low != slices.Min(pix) || high != slices.Max(pix) {
			t.Fatalf("Span16(%v) = %d, %d", pix, low, high)
		}
	})
}

func TestRGBIsTheStandardLibrarys(t *testing.T) {
	property(t, func(t *rapid.T, r *rand.Rand) {
		n := 1 + r.IntN(40)
		luma, cb, cr, got := pixels(r, n), pixels(r, n), pixels(r, n), pixels(r, 3*(n+9))
		want := slices.Clone(got)
		for i := range n {
			want[i], want[n+9+i], want[2*(n+9)+i] = color.YCbCrToRGB(luma[i], cb[i], cr[i])
		}
		if RGB(got, got[n+9:], got[2*(n+9):], luma, cb, cr); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestStepsDoNotOverflow(t *testing.T) {
	const width, height = 1001, 600
	board := make([]uint8, width*height)
	for i := range board {
		board[i] = uint8(-(i & 1))
	}
	n := width*(height-2) - 2
	if _, squares := Steps(Windows{board, n, width, 0, 1}, slices.Repeat([]uint8{255}, n)); squares != 4*n*255*255 {
		t.Errorf("squares = %d, want %d", squares, 4*n*255*255)
	}
}

func randomFilter(r *rand.Rand, from, to int) Taps {
	f := Taps{make([]int32, to), make([]int16, to*MaxTaps), 1 + r.IntN(min(from, MaxTaps))}
	for i := range f.First {
		f.First[i] = int32(i * (from - f.Taps + 1) / to)
		for range 128 {
			f.Weights[i*MaxTaps+r.IntN(f.Taps)]++
		}
	}
	return f
}

func TestBlend(t *testing.T) {
	property(t, func(t *rapid.T, r *rand.Rand) {
		width, height, columns, rows := 1+r.IntN(90), 1+r.IntN(12), 1+r.IntN(40), 1+r.IntN(6)
		src, gain, black := pixels(r, width*height), 1+r.IntN(4), r.IntN(100)
		for i, v := range src {
			src[i] = uint8(black + int(v)*min(255/gain, 255-black)/255)
		}
		down, across := randomFilter(r, height, rows), randomFilter(r, width, columns)
		tall, plainTall := make([]int16, rows*width+40), make([]int16, rows*width+40)
		got, want := make([]uint8, rows*columns+40), make([]uint8, rows*columns+40)
		BlendRows(tall, src, width, down)
		blendRows(plainTall, src, width, down)
		BlendColumns(got, tall, rows, width, across, black, gain)
		blendColumns(want, tall, rows, width, across, black, gain)
		if !slices.Equal(tall, plainTall) || !slices.Equal(got, want) {
			t.Fatalf("got %v then %v, want %v then %v", tall, got, plainTall, want)
		}
	})
}

func TestPatches(t *testing.T) {
	property(t, func(t *rapid.T, r *rand.Rand) {
		p := Cells{1 + r.IntN(5), 1 + r.IntN(4), 24, 24 + r.IntN(30)}
		codes := pixels(r, p.Side*p.Side*p.Block*p.Block)
		cells, table := randomFloats(r, p.Side*p.Side*24+9), randomFloats(r, 256*p.Stride)
		plainCells, plainTable := slices.Clone(cells), slices.Clone(table)
		Gather(p, cells, table, codes)
		gather(p, plainCells, plainTable, codes)
		Scatter(p, cells, table, codes)
		scatter(p, plainCells, plainTable, codes)
		if !slices.EqualFunc(cells, plainCells, near) || !slices.EqualFunc(table, plainTable, near) {
			t.Fatal("the kernels disagree with the plain loops")
		}
	})
}

func TestFieldKernels(t *testing.T) {
	property(t, func(t *rapid.T, r *rand.Rand) {
		n, rungs := 1+r.IntN(60), 1+r.IntN(5)
		tables, weights := randomFloats(r, rungs*1024), randomFloats(r, 4*rungs)
		got := randomFloats(r, 4*n+9)
		want := slices.Clone(got)
		Convolve(got[:4*n], tables, weights, n)
		convolve(want[:4*n], tables, weights, n)
		if !slices.EqualFunc(got, want, near) {
			t.Fatalf("Convolve = %v, want %v", got, want)
		}
	})
}

func TestPolar(t *testing.T) {
	property(t, func(t *rapid.T, r *rand.Rand) {
		n := 1 + r.IntN(40)
		sums := randomFloats(r, 4*n)
		for i := range n {
			sums[4*i+2]++
			clear(sums[4*i:][:r.IntN(8)/2*r.IntN(2)])
		}
		got, want := make([]float32, 3*n), make([]float32, 3*n)
		Polar(got, got[n:], got[2*n:], sums)
		polar(want, want[n:], want[2*n:], sums)
		for i, w := range want {
			if !near(got[i], w) && !near(got[i]+180, w) && !(math.IsNaN(float64(w)) && math.IsNaN(float64(got[i]))) ||
				got[i] >= 180 {
				t.Fatalf("at %d of %d: got %v, want %v", i, n, got[i], w)
			}
		}
	})
}

func TestMulAdd(t *testing.T) {
	property(t, func(t *rapid.T, r *rand.Rand) {
		m, n, k := 1+r.IntN(14), 1+r.IntN(70), 1+r.IntN(20)
		a, b := Matrix{randomFloats(r, m*k), k, 1}, Matrix{randomFloats(r, k*(n+2)), n + 2, 1}
		if r.IntN(2) == 0 {
			a.Row, a.Col = 1, m
		}
		got := randomFloats(r, m*(n+3)+9)
		want := slices.Clone(got)
		MulAdd(Matrix{got, n + 3, 1}, a, b, m, n, k)
		mulAdd(Matrix{want, n + 3, 1}, a, b, m, n, k)
		if !slices.EqualFunc(got, want, near) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
