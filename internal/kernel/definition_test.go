package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestProductMatchesItsDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		m, n, k := 1+r.IntN(7), 1+r.IntN(150), 1+r.IntN(300)
		p := Product{
			OutRows: ascending(r, m, n), ARows: ascending(r, m, 1), ACols: ascending(r, k, 1), BRow: n + 1, N: n,
		}
		p.Out, p.A, p.B = floats(r, m*(n+3)), floats(r, 3*(m+k)), floats(r, k*p.BRow)
		EachBody(func(body string) {
			p.Run()
			for i := range m * n {
				var want float32
				for k, col := range p.ACols {
					want += p.A[p.ARows[i/n]+col] * p.B[k*p.BRow+i%n]
				}
				if got := p.Out[int(p.OutRows[i/n])+i%n]; !(math.Abs(float64(got-want)) < 1e-4) {
					t.Fatalf("%s, %d x %d x %d: element %d is %v, want %v", body, m, n, k, i, got, want)
				}
			}
		})
	}
}

func TestSigmoidMatchesItsDefinition(t *testing.T) {
	for z := float32(-60); z < 60; z += 0.01 {
		if got, want := float64(sigmoid(z)), 1/(1+math.Exp(-float64(z))); !(math.Abs(got/want-1) < 4e-6) {
			t.Fatalf("sigmoid(%v) = %v, want %v", z, got, want)
		}
	}
	if nan := float32(math.NaN()); !math.IsNaN(float64(sigmoid(nan))) {
		t.Error("NaN is lost, so a diverging run would go unseen")
	}
}

// Small whole numbers are exact in bfloat16, so the results must be equal.
func TestRoundedProductsReadAnyTablesAndNothingStale(t *testing.T) {
	if !HasBFloat16() {
		t.Skip("the processor has no quick bfloat16")
	}
	r := rand.New(rand.NewPCG(3, 4))
	whole := func(n int) []float32 {
		x := make([]float32, n)
		for i := range x {
			x[i] = float32(r.IntN(31) - 15)
		}
		return x
	}
	for range 200 {
		m, n, k := 1+r.IntN(40), 1+r.IntN(300), 1+r.IntN(70)
		p := Product{
			OutRows: ascending(r, m, n), ARows: ascending(r, m, 1), ACols: ascending(r, k, 1), BRow: n + 1, N: n,
		}
		p.Out, p.A, p.B = make([]float32, m*(n+3)), whole(3*(m+k)), whole(k*p.BRow)
		p.Run()
		want := slices.Clone(p.Out)
		p.Factors = Rounded

		spoilt := p
		spoilt.A = slices.Repeat([]float32{float32(math.NaN())}, len(p.A))
		if spoilt.Run(); Finite(p.Out) {
			t.Fatal("NaN is lost, so a diverging run would go unseen")
		}
		if p.Run(); !slices.Equal(p.Out, want) {
			t.Fatalf("%d x %d x %d: got %v, want %v", m, n, k, p.Out, want)
		}
	}
}
