package kernel

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/striate/striate/internal/seeded"
)

func floats(r *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = 2*r.Float32() - 1
	}
	return x
}

func maybe(r *rand.Rand, n int) []float32 {
	if r.IntN(2) == 0 {
		return nil
	}
	return floats(r, n)
}

func anyFinish(r *rand.Rand, n, size int) Finish {
	return Finish{maybe(r, n), maybe(r, n), maybe(r, size), r.IntN(2) == 0}
}

// ascending returns n offsets that are at least gap apart.
func ascending(r *rand.Rand, n, gap int) []int32 {
	table := []int32{r.Int32N(3)}
	for len(table) < n {
		table = append(table, table[len(table)-1]+int32(gap)+r.Int32N(3))
	}
	return table
}

// agree runs each body on the same seeded cases. Outputs are compared whole,
// gaps and spare ends included, so a kernel that writes too much fails.
func agree(t *testing.T, tolerance float64, run func(r *rand.Rand, n int) []float32) {
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64().Draw(t, "seed")
		var want []float32
		EachBody(func(name string) {
			r := rand.New(rand.NewPCG(seed, 0))
			got := run(r, []int{1 + r.IntN(150), 8 + 8*r.IntN(10)}[r.IntN(2)])
			if want == nil {
				want = got
			}
			for i := range want {
				if !(math.Abs(float64(got[i]-want[i])) <= tolerance*max(1, math.Abs(float64(want[i])))) {
					t.Fatalf("%s: element %d is %v, want %v", name, i, got[i], want[i])
				}
			}
		})
	})
}

const spare = 70

func TestProduct(t *testing.T) {
	agree(t, 1e-5, func(r *rand.Rand, n int) []float32 {
		m, k := 1+r.IntN(22), 1+r.IntN(20)
		p := Product{
			OutRows: ascending(r, m, n), ARows: ascending(r, m, 1), ACols: ascending(r, k, 1),
			BRow: n + r.IntN(3), N: n,
		}
		p.Out, p.A, p.B = floats(r, m*(n+3)+spare), floats(r, 3*(m+k)), floats(r, k*p.BRow)
		if p.Finish = anyFinish(r, n, len(p.Out)); r.IntN(3) == 0 {
			p.Addend = p.Out
		}
		p.Run()
		return p.Out
	})
}

func TestCopies(t *testing.T) {
	agree(t, 0, func(r *rand.Rand, n int) []float32 {
		rows := 1 + r.IntN(30)
		src, copied, turned := floats(r, rows*(n+1)), floats(r, rows*(n+2)+spare), floats(r, n*(rows+2)+spare)
		CopyRows(copied, src, rows, n, n+2, n+1)
		Transpose(turned, src, rows, n, rows+2, n+1)
		return append(copied, turned...)
	})
}

func TestPairs(t *testing.T) {
	property(t, func(t *rapid.T, r *rand.Rand) {
		n, which := r.IntN(100), r.IntN(4)
		x, y := floats(r, n+spare), floats(r, n)
		want := slices.Clone(x)
		for i := range n {
			want[i] = []float32{x[i] + y[i], x[i] - y[i], x[i] * y[i], max(x[i], y[i])}[which]
		}
		[]func(dst, x, y []float32){Add, Subtract, Multiply, Maximum}[which](x[:n], x, y)
		if !slices.Equal(x, want) {
			t.Fatalf("got %v, want %v", x, want)
		}
	})
}

func TestLists(t *testing.T) {
	agree(t, 1e-5, func(r *rand.Rand, n int) []float32 {
		const pixels = 7
		l := Lists{N: n}
		for i := range pixels {
			l.Heads = append(l.Heads, Head{int32(i * (n + 1)), int32(len(l.Links)), 1 + r.Int32N(4)})
			for _, from := range r.Perm(pixels)[:l.Heads[i].Count] {
				l.Links = append(l.Links, Link{int32(from * (n + 1)), r.Int32N(9)})
			}
		}
		array := func() []float32 { return floats(r, pixels*(n+1)+spare) }
		x, y, dx, sums := array(), array(), array(), array()
		for i := range x {
			x[i] = float32(math.Round(float64(2 * x[i]))) // so that there are ties
		}
		l.Maximum(y, x)
		l.Route(dx, x, y, array(), r.IntN(2) == 0)
		winners, patch := make([]int32, len(y)), array()
		l.Winners(winners, x, y)
		Patches{array(), array(), winners, 1 + r.IntN(5) + n/4, 1 + r.IntN(pixels), n, n + 1}.Add(patch)
		l.Heads[r.IntN(pixels)].Count = 0
		l.Weigh(sums, x, array(), anyFinish(r, n, len(sums)))
		return slices.Concat(y, dx, sums, patch)
	})
}

func TestSparse(t *testing.T) {
	agree(t, 1e-5, func(r *rand.Rand, _ int) []float32 {
		const units = 7
		s := Sparse{Links: []Link{{}}} // which no head has
		for i := range int32(units) {
			s.Heads = append(s.Heads, Head{i * (SparseBatch + 1), int32(len(s.Links)), r.Int32N(11)})
			for range s.Heads[i].Count {
				s.Links = append(s.Links, Link{r.Int32N(units) * (SparseBatch + 1), int32(len(s.Links))})
			}
		}
		array := func() []float32 { return floats(r, units*(SparseBatch+1)+spare) }
		y, dw := array(), array()
		s.Converge(y, array(), array())
		s.Correlate(dw, array(), array())
		return append(y, dw...)
	})
}

func TestRows(t *testing.T) {
	agree(t, 2e-5, func(r *rand.Rand, n int) (all []float32) {
		size := n * (1 + r.IntN(5))
		s := Rows{
			floats(r, size), floats(r, size), floats(r, n), floats(r, n), floats(r, n), floats(r, n), n,
			Activation(r.IntN(4)),
		}
		for j := range s.B {
			s.B[j] *= []float32{1, 10, 1000}[j%3]
		}
		for _, method := range []func(Rows, []float32){Rows.Slope, Rows.Sums, Rows.Moments, Rows.Affine} {
			out := floats(r, size+2*n+spare)
			method(s, out)
			all = append(all, out...)
		}
		s.Y = nil
		s.Affine(s.X)
		return append(all, s.X...)
	})
}

func TestWinograd(t *testing.T) {
	agree(t, 5e-5, func(r *rand.Rand, n int) []float32 {
		kind, tiles := Transform(r.IntN(3)), 1+r.IntN(3)
		table := ascending(r, tiles*kind.Side()*kind.Side(), n)
		x := floats(r, len(table)*(n+3)+spare)
		table[r.IntN(len(table))] = -1
		p := Planes{floats(r, 36*(tiles*(n+1)+2)+spare), tiles*(n+1) + 2, n + 1, n, NoPairs}
		if kind != Input {
			kind.Contract(x, p, table, anyFinish(r, n, len(x)))
			x = append(x, floats(r, len(x))...)
		}
		kind.Expand(p, floats(r, len(x)), table)
		return append(x, p.Data...)
	})
}

func TestUpdateGivesTheSameBits(t *testing.T) {
	agree(t, 0, func(r *rand.Rand, n int) []float32 {
		c, w, m, v := floats(r, 4), floats(r, n+spare), floats(r, n+spare), make([]float32, n+spare)
		rule := Rule{c[0], c[1], c[2], c[3], 0.9, 0.1 * float32(r.IntN(2)), 1.5, 1e-8, 0.01}
		for range 2 {
			Update(&rule, w[:n], floats(r, n), m, v)
		}
		return slices.Concat(w, m, v)
	})
}

func TestAddScaled(t *testing.T) {
	agree(t, 1e-6, func(r *rand.Rand, n int) []float32 {
		sums := floats(r, n+spare)
		AddScaled(sums[:n], r.Float32(), floats(r, n))
		return sums
	})
}

func TestPhasedPower(t *testing.T) {
	agree(t, 1e-3, func(r *rand.Rand, n int) []float32 {
		terms, frequencies := 1+r.IntN(16), 1+r.IntN(20)
		out, spectra := floats(r, 2*n+spare), floats(r, 2*terms*frequencies)
		cos, sin, phase := make([]float32, n), make([]float32, n), 0.0
		for j := range n {
			phase = r.NormFloat64()
			cos[j], sin[j] = float32(math.Cos(phase)), float32(math.Sin(phase))
		}
		PhasedPower(out[:n], out[n:], cos, sin, spectra, terms)

		var want float64 // the last step's first measure, term by term
		for f := range frequencies {
			var p complex128
			for s := range terms {
				c := spectra[2*(s*frequencies+f):]
				p += complex128(complex(c[0], c[1])) * cmplx.Rect(1, phase*float64(s*(f+1)))
			}
			want += real(p * cmplx.Conj(p))
		}
		if got := float64(out[n-1]); math.Abs(got-want) > 1e-3*max(1, want) {
			t.Errorf("the power is %v, want %v", got, want)
		}
		return out
	})
}

func TestFirstNotFinite(t *testing.T) {
	x := slices.Repeat([]float32{math.MaxFloat32}, 100)
	if !Finite(x) || !Finite(nil) {
		t.Error("numbers whose sum overflows are finite, as are none")
	}
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		clear(x)
		if x[37] = float32(v); FirstNotFinite(x) != 37 {
			t.Errorf("%v is found at %d", v, FirstNotFinite(x))
		}
	}
}

func TestAddLogs(t *testing.T) {
	agree(t, 1e-6, func(r *rand.Rand, n int) []float32 {
		rows := 1 + r.IntN(4)
		sums, x := floats(r, rows*n+spare), floats(r, rows*n)
		AddLogs(sums[:rows*n], x, floats(r, rows), 1.001+float32(r.ExpFloat64()))
		return sums
	})
}

func TestExp(t *testing.T) {
	agree(t, 1e-6, func(r *rand.Rand, n int) []float32 {
		x := floats(r, n+spare)
		x[0] *= 100
		Exp(x, x[:n], r.Float32())
		return x
	})
	EachBody(func(name string) {
		x, sums := slices.Repeat([]float32{float32(math.NaN())}, 8), make([]float32, 8)
		AddLogs(sums, x, []float32{1}, 1)
		if Exp(sums, sums, 0); Finite(sums[:1]) {
			t.Errorf("%s: NaN becomes %v", name, sums[0])
		}
	})
}
