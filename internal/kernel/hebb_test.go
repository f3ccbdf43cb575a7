package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestFieldsOfWeights(t *testing.T) {
	property(t, func(t *rapid.T, r *rand.Rand) {
		f := &Fields{Rows: 1 + r.IntN(5), Width: 1 + r.IntN(100), Corners: []int32{int32(r.IntN(3))}}
		for range r.IntN(9) {
			f.Corners = append(f.Corners, slices.Max(f.Corners)+int32(r.IntN(3)))
		}
		n := len(f.Corners)
		f.Stride, f.Size = f.Width+20, r.IntN(2)*(f.Rows*f.Width+r.IntN(9))
		weights := randomFloats(r, (n-1)*f.Size+f.Rows*f.Width)
		source, got := randomFloats(r, f.Rows*f.Stride+Slack), randomFloats(r, n+3)
		want, floor := slices.Clone(got), []float32{0, -9}[r.IntN(2)]
		Weigh(got, weights, source, f, -0.7, floor)
		weigh(want, weights, source, f, -0.7, floor)
		if !slices.EqualFunc(got, want, near) {
			t.Fatalf("Weigh = %v, want %v", got, want)
		}

		side := 1 + r.IntN(20)
		n, source = side*side, randomFloats(r, side*(side+3)+Slack)
		x, plain := make([]float32, n+Slack+4), make([]float32, n+Slack+4)
		Patch(x, source, side, side+3)
		patch(plain, source, side, side+3)
		if !slices.Equal(x[:n], plain[:n]) || !slices.Equal(x[n+Slack:], plain[n+Slack:]) {
			t.Fatalf("Patch = %v, want %v", x, plain)
		}

		n, got = 1+r.IntN(n), randomFloats(r, n+9)
		for i := range n {
			x[i] *= x[i]
		}
		want = slices.Clone(got)
		hebb(want[:n], slices.Clone(x), 0.3)
		Hebb(got[:n], x, 0.3)
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return near(100*a, 100*b) && (a == 0) == (b == 0) }) {
			t.Fatalf("Hebb = %v, want %v", got, want)
		}
	})
}

func TestLinksNeverFadeToNothing(t *testing.T) {
	weights := slices.Repeat([]float32{0.1}, 10)
	for range 300 {
		x := make([]float32, 10+Slack)
		x[0] = 1
		Hebb(weights, x, 1)
	}
	if weights[1] != Faintest || weights[9] != Faintest {
		t.Errorf("weights are %v", weights)
	}
}
