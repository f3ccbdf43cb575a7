package conv

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/striate/striate/internal/kernel"
	_ "github.com/striate/striate/internal/seeded"
)

func floats(r *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = 2*r.Float32() - 1
	}
	return x
}

// plain gives y, dx and dw by the definition.
func plain(s Shape, x, w, dy []float32) [3][]float64 {
	y, dx, dw := make([]float64, len(dy)), make([]float64, len(x)), make([]float64, len(w))
	pixel := func(a Axis, i, tap int) (int, bool) {
		if i = i*a.Stride + tap*a.Dilation - a.Pad; a.Wrap {
			i = (i + 9*a.In) % a.In
		}
		return i, 0 <= i && i < a.In
	}
	in, height, width := s.In/s.Groups, s.Y.Out(), s.X.Out()
	for p := range s.Images * height * width {
		for tap := range s.taps() {
			row, okY := pixel(s.Y, p/width%height, tap/s.X.Size)
			column, okX := pixel(s.X, p%width, tap%s.X.Size)
			for o := 0; okY && okX && o < s.Out; o++ {
				from := ((p/width/height*s.Y.In+row)*s.X.In+column)*s.In + o/(s.Out/s.Groups)*in
				for c := range in {
					i, j, k := from+c, (tap*in+c)*s.Out+o, p*s.Out+o
					y[k] += float64(x[i] * w[j])
					dx[i] += float64(dy[k] * w[j])
					dw[j] += float64(x[i] * dy[k])
				}
			}
		}
	}
	return [3][]float64{y, dx, dw}
}

// compute gives y, dx and dw, in buffers that start dirty.
func compute(s Shape, r *rand.Rand, x, w, dy []float32, f kernel.Finish) [3][]float32 {
	y, dx, dw := floats(r, len(dy)), floats(r, len(x)), floats(r, len(w))
	s.Forward()(y, x, w, f)
	s.InputGradient()(dx, dy, w)
	s.WeightGradient()(dw, x, dy)
	return [3][]float32{y, dx, dw}
}

func check(t rapid.TB, s Shape, r *rand.Rand) {
	x, w, dy := floats(r, s.inputs()), floats(r, s.weights()), floats(r, s.outputs())
	f := kernel.Finish{Scale: floats(r, s.Out), Bias: floats(r, s.Out), Addend: floats(r, len(dy)), Rectify: true}
	want := plain(s, x, w, dy)
	for i, y := range want[0] {
		want[0][i] = max(0, y*float64(f.Scale[i%s.Out])+float64(f.Bias[i%s.Out]+f.Addend[i]))
	}
	kernel.EachBody(func(body string) {
		for k, got := range compute(s, r, x, w, dy, f) {
			tolerance := 1e-5 * max(1, slices.Max(want[k]))
			for i := range got {
				if !(math.Abs(float64(got[i])-want[k][i]) < tolerance) {
					t.Fatalf("%s, %T%+v: %s[%d] = %v, want %v", body, s.method(), s, []string{"y", "dx", "dw"}[k], i,
						got[i], want[k][i])
				}
			}
		}
	})
}

func TestAnyShape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		axis := func() Axis {
			return Axis{1 + r.IntN(14), 1 + r.IntN(4), 1 + r.IntN(3), r.IntN(4), 1 + r.IntN(2), r.IntN(3) == 0}
		}
		for kind := range 5 {
			var s Shape
			for s.Check() != nil {
				g := 1 + r.IntN(3)
				s = Shape{1 + r.IntN(3), axis(), axis(), g * (1 + r.IntN(9)), g * (1 + r.IntN(12)), g, false}
				switch kind {
				case 1:
					s.In = 2 + r.IntN(80)
					s.Out, s.Groups = s.In, s.In
				case 2:
					s.In, s.Out, s.Groups = 16+r.IntN(8), 16+r.IntN(8), 1
					s.Y.Size, s.Y.Stride, s.X.Size, s.X.Stride = 3, 1, 3, 1
				case 4:
					s.X.In, s.Y.Dilation, s.X.Dilation, s.Out, s.Groups = 25+r.IntN(60), 1, 1, 1+r.IntN(8), 1
				case 3:
					s.Y.Size, s.Y.Pad, s.X.Size, s.X.Pad = 1, 0, 1, 0
				}
			}
			check(t, s, r)
		}
	})
}

func TestPooledGradientIsTheWeightsGradientOfWhatIsRouted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		s := square(1+r.IntN(3), 3+r.IntN(22), 1+r.IntN(7), 1+r.IntN(2), 1+r.IntN(8), 1+r.IntN(20), 1)
		pool := square(s.Images, s.Y.Out(), 2+r.IntN(2), 1+r.IntN(3), s.Out, s.Out, s.Out)
		x, z := floats(r, s.inputs()), floats(r, s.outputs())
		y, dy := floats(r, pool.outputs()), floats(r, pool.outputs())
		dz, got, want := floats(r, len(z)), floats(r, s.weights()), floats(r, s.weights())
		forward, backward := pool.MaxPool()
		forward(y, z)
		backward(dz, z, y, dy)
		s.WeightGradient()(want, x, dz)
		s.PooledGradient(pool)(got, x, z, y, dy)
		if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }) {
			t.Fatalf("%+v under %+v: got %v, want %v", s, pool, got, want)
		}
	})
}

func square(images, side, size, stride, in, out, groups int) Shape {
	a := Axis{side, size, stride, size / 2, 1, false}
	return Shape{images, a, a, in, out, groups, false}
}

// large shapes span several blocks of each method.
var large = []Shape{
	square(9, 15, 3, 1, 70, 67, 1), square(2, 25, 3, 2, 90, 70, 1), square(3, 90, 5, 1, 3, 6, 1),
	square(9, 25, 5, 1, 70, 70, 70), Dense(300, 300, 270),
}

func TestLargeShapes(t *testing.T) {
	for _, s := range large {
		check(t, s, rand.New(rand.NewPCG(1, 2)))
	}
}

// rounded is x with 8 significant bits, ties going to the even.
func rounded(x []float32) (y []float32) {
	for _, v := range x {
		fraction, exponent := math.Frexp(float64(v))
		y = append(y, float32(math.Ldexp(math.RoundToEven(256*fraction)/256, exponent)))
	}
	return y
}

// relativeError is the length of got - want, over want's.
func relativeError(got []float32, want []float64) float64 {
	var wrong, whole float64
	for i, v := range want {
		wrong, whole = wrong+math.Pow(float64(got[i])-v, 2), whole+v*v
	}
	return math.Sqrt(wrong / whole)
}

func TestBFloat16RoundsTheFactorsAndNothingElse(t *testing.T) {
	if !kernel.HasBFloat16() {
		t.Skip("the processor has no quick bfloat16")
	}
	r := rand.New(rand.NewPCG(3, 4))
	shapes := []Shape{large[0], large[1], large[4], Dense(20, 601, 33), square(2, 20, 7, 2, 3, 64, 1)}
	for range 30 {
		groups := 1 + r.IntN(4)/3
		in, out := groups*(32+r.IntN(40)), groups*(32+r.IntN(40))
		s := square(1+r.IntN(4), 3+r.IntN(10), 1+2*r.IntN(2), 1+r.IntN(3)/2, in, out, groups)
		s.Y.Wrap, s.X.Dilation = r.IntN(2) == 0, 1+r.IntN(2)
		shapes = append(shapes, s)
	}
	for _, s := range shapes {
		s.BFloat16 = true
		x, w, dy := floats(r, s.inputs()), floats(r, s.weights()), floats(r, s.outputs())
		want, limit := plain(s, rounded(x), rounded(w), rounded(dy)), 1e-6
		if _, ok := s.method().(winograd); ok { // which rounds after its transforms, and magnifies that
			want, limit = plain(s, x, w, dy), 0.02
		}
		for k, got := range compute(s, r, x, w, dy, kernel.Finish{}) {
			if e := relativeError(got, want[k]); !(e < limit) {
				t.Errorf("%T%+v: %s is off by %.2g", s.method(), s, []string{"y", "dx", "dw"}[k], e)
			}
		}
	}
}

func TestCoresDoNotChangeTheBits(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for i, s := range slices.Concat(large, large) {
		s.BFloat16 = i >= len(large)
		var results [][]float32
		for _, cores := range []int{1, 2, 7} {
			runtime.GOMAXPROCS(cores)
			r := rand.New(rand.NewPCG(1, 2))
			all := compute(s, r, floats(r, s.inputs()), floats(r, s.weights()), floats(r, s.outputs()), kernel.Finish{})
			if results = append(results, slices.Concat(all[:]...)); !slices.Equal(results[0], results[len(results)-1]) {
				t.Errorf("%+v differs on %d cores", s, cores)
			}
		}
	}
}

// BenchmarkLayers counts the operations of the definition, so Winograd's rate can pass the peak.
func BenchmarkLayers(b *testing.B) {
	for _, s := range []Shape{
		square(8, 128, 5, 1, 3, 6, 1), square(8, 128, 3, 1, 3, 16, 1), square(8, 64, 3, 1, 16, 32, 1),
		square(32, 128, 7, 2, 3, 64, 1), square(32, 32, 3, 1, 64, 64, 1), square(32, 16, 3, 1, 128, 128, 1),
		square(32, 8, 3, 1, 256, 256, 1), square(32, 4, 3, 1, 512, 512, 1), square(32, 16, 3, 2, 128, 256, 1),
		square(32, 32, 1, 1, 64, 256, 1), square(32, 32, 1, 1, 256, 64, 1), square(32, 8, 1, 1, 1024, 256, 1),
		square(32, 4, 1, 1, 512, 2048, 1), square(32, 32, 3, 1, 144, 144, 144), square(32, 8, 5, 1, 672, 672, 672),
	} {
		r := rand.New(rand.NewPCG(1, 2))
		x, w, y := floats(r, s.inputs()), floats(r, s.weights()), floats(r, s.outputs())
		forward, input, weight := s.Forward(), s.InputGradient(), s.WeightGradient()
		out := make([]float32, max(len(x), len(w), len(y)))
		b.Run(fmt.Sprintf("%dx%d/%dx%d-by%d/%dto%d-in%d", s.Y.In, s.X.In, s.Y.Size, s.X.Size, s.Y.Stride, s.In, s.Out,
			s.Groups), func(b *testing.B) {
			rate := func(run func()) float64 { return best(b.N, float64(2*s.Images*s.pixels()*s.weights()), run) }
			b.ReportMetric(rate(func() { forward(out, x, w, kernel.Finish{}) }), "y-GFLOP/s")
			b.ReportMetric(rate(func() { input(out, y, w) }), "dx-GFLOP/s")
			b.ReportMetric(rate(func() { weight(out, x, y) }), "dw-GFLOP/s")
		})
	}
}

// best returns the GFLOP/s of the fastest of n runs.
func best(n int, operations float64, run func()) (rate float64) {
	for range n {
		start := time.Now()
		run()
		rate = max(rate, operations/float64(time.Since(start)))
	}
	return rate
}

// BenchmarkPeak runs the register tile on one core, with its operands in the first cache.
func BenchmarkPeak(b *testing.B) {
	kernel.EachBody(func(body string) {
		const m, k = 48, 1024
		n := kernel.Panel()
		p := kernel.Product{
			Out: make([]float32, m*n), A: make([]float32, k), B: make([]float32, 1<<14), N: n,
			OutRows: grid(loop{m, n}), ARows: make([]int32, m), ACols: grid(loop{k, 1}),
		}
		b.Run(body, func(b *testing.B) { b.ReportMetric(best(b.N, float64(2*m*n*k), p.Run), "GFLOP/s") })
	})
}
