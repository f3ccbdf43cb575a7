package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The reference sums a tent function over every pixel.
func TestBilinearIsASumOfTents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, upTo := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.IntRange(1, 9)
		p := &Picture{Width: upTo.Draw(t, "width"), Height: upTo.Draw(t, "height"), Channels: 1 + 2*r.IntN(2)}
		for range p.Width * p.Height * p.Channels {
			p.Pix = append(p.Pix, r.Float32())
		}
		at, points := Placement{2, 3, 1.5, -2}, []float32{1e6, 0, float32(math.NaN()), 0}
		for range 2 * r.IntN(30) {
			points = append(points, float32(r.IntN(33)-12)/4)
		}
		n := len(points) / 2 * p.Channels
		got := slices.Repeat([]float32{7}, n+1)
		Bilinear(got[:n], p, at, points)
		for i, value := range got[:n] {
			x, y, want := at.X+at.ScaleX*points[i/p.Channels*2], at.Y+at.ScaleY*points[i/p.Channels*2+1], 0.0
			for j := i % p.Channels; j < len(p.Pix) && !math.IsNaN(float64(x)); j += p.Channels {
				column, row := float32(j/p.Channels%p.Width), float32(j/p.Channels/p.Width)
				want += float64(p.Pix[j]) * max(0, 1-math.Abs(float64(x-column))) * max(0, 1-math.Abs(float64(y-row)))
			}
			if !(math.Abs(float64(value)-want) < 1e-5) || got[n] != 7 {
				t.Fatalf("at (%v, %v): got %v, want %v; the guard is %v", x, y, value, want, got[n])
			}
		}
	})
}

func TestAddBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.SliceOfN(rapid.Uint8(), 1, 40).Draw(t, "bytes")
		sums := slices.Repeat([]float32{3}, len(x))
		AddBytes(sums[:len(x)-1], x, 0.25)
		for i, v := range append(x[:len(x)-1], 0) {
			if sums[i] != 3+float32(v)/4 {
				t.Fatalf("sum %d is %v", i, sums[i])
			}
		}
	})
}
