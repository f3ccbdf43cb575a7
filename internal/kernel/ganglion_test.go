package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// patchy returns floats of which a third are unknown, and many equal.
func patchy(r *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = []float32{float32(math.NaN()), 1, float32(r.NormFloat64())}[r.IntN(3)]
	}
	return x
}

func TestBlocks(t *testing.T) {
	for _, measure := range []func(dst, upper, lower []float32){BlockMean, BlockContrast} {
		agree(t, 0, func(r *rand.Rand, n int) []float32 {
			out := make([]float32, n+spare)
			measure(out[:n], patchy(r, n+1), patchy(r, n+1))
			for i, v := range out {
				if v != v {
					out[i] = -1e6
				}
			}
			return out
		})
	}
	mean := make([]float32, 1)
	if BlockMean(mean, []float32{1, float32(math.NaN())}, []float32{2, 6}); mean[0] != 3 {
		t.Errorf("the mean of 1, 2 and 6 is %v", mean[0])
	}
}

func TestSignedCodes(t *testing.T) {
	agree(t, 0, func(r *rand.Rand, n int) (out []float32) {
		codes := make([]uint8, 4*(n+3))
		SignedCodes(codes, n+3, patchy(r, 3*(n+2)), n+2, patchy(r, n), []float32{0.1, 0.7})
		for _, code := range codes {
			out = append(out, float32(code))
		}
		return out
	})
	codes := make([]uint8, 2)
	SignedCodes(codes, 1, []float32{5, 9, 5, 1, 5, 9, 5, 5, 5.5}, 3, []float32{1}, []float32{1})
	if want := []uint8{1<<0 | 1<<2, 1 << 4}; !slices.Equal(codes, want) {
		t.Errorf("brighter right and above, and darker left, give %08b", codes)
	}
}

func TestPooling(t *testing.T) {
	for _, move := range []func(Pooling){Pooling.Sum, Pooling.Spread} {
		agree(t, 1e-5, func(r *rand.Rand, n int) []float32 {
			p := Pooling{N: n, Banks: 1 + r.IntN(3), CellStride: 32, Plane: 4*n + 5}
			p.Cells, p.Table = randomFloats(r, 32*n), randomFloats(r, p.Banks*256*ResponseGroup)
			p.Codes = pixels(r, p.Banks*p.Plane)
			move(p)
			return append(p.Cells, p.Table[:1024]...)
		})
	}
}
