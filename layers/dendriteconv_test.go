package layers_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/cputime"
	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

type convSettings = layers.DendriteConvSettings

func dendriteConv(tb testing.TB, path string, r *rand.Rand, inputs int, set func(*convSettings)) *layers.DendriteConv {
	tb.Helper()
	s := layers.DendriteConvDefaults()
	set(&s)
	c, err := layers.NewDendriteConv(path, r, inputs, s)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

// backward returns the gradients of a random weighting of y, which depends only on y's shape.
func backward(tb testing.TB, y *G.Node, wrt G.Nodes) G.Nodes {
	tb.Helper()
	seed := gradcheck.Random(y.Graph(), rand.New(rand.NewPCG(5, 6)), "seed", -1, 1, y.Shape()...)
	grads, err := G.Backpropagate(G.Nodes{y}, G.Nodes{seed}, wrt)
	if err != nil {
		tb.Fatal(err)
	}
	return grads
}

// assertClose allows an error in proportion to the largest element, as sums of many terms need.
func assertClose(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	scale := float64(max(slices.Max(want), -slices.Min(want), 0.1))
	if len(got) != len(want) {
		t.Fatalf("%s has %d elements, want %d", what, len(got), len(want))
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance*scale) {
			t.Fatalf("%s: element %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

// randomDendriteConv returns a layer of any kind, and the shape of an input.
func randomDendriteConv(t *testing.T, r *rand.Rand) (*layers.DendriteConv, []int) {
	chance := func() bool { return r.IntN(3) == 0 }
	channels := 1 + r.IntN(3)
	c := dendriteConv(t, "d", r, channels, func(s *convSettings) {
		s.Window, s.Stride, s.Pad = 1+r.IntN(5), 1+r.IntN(3)*r.IntN(2), r.IntN(3)*r.IntN(2)
		s.Somas, s.Branches, s.Tied = 1+r.IntN(3), 1+r.IntN(3), r.IntN(6) == 0
		s.K, s.SomaGain, s.SomaThreshold = 1+9*r.Float32(), 2+10*r.Float32(), 0.2+r.Float32()/2
		s.Distances, s.Prune = chance(), chance()
		if s.Window == 3 || s.Window == 5 {
			s.OnOff, s.Silence, s.Threshold = r.IntN(2) == 0, chance(), 0.5
		}
	})
	if c.Cells == nil {
		c.Window.Dilation, c.Window.Wrap = 1+r.IntN(2), layers.Wrap(r.IntN(4))
	}
	for _, p := range layers.Trainable(c.Params()) {
		for i := range p.Data() {
			p.Data()[i] += 0.1 * float32(r.NormFloat64())
		}
	}
	least := (c.Window.Size-1)*max(c.Window.Dilation, 1) + 1
	return c, []int{1 + r.IntN(3), least + r.IntN(9), least + r.IntN(9), channels}
}

// assertFastFormIsDefinition compares the outputs and every gradient, on each instruction set.
func assertFastFormIsDefinition(t *testing.T, c *layers.DendriteConv, shape []int, low, high float32) {
	t.Helper()
	results := func(form func(*G.Node) *G.Node) [][]float32 {
		g := G.NewGraph()
		x := gradcheck.Random(g, rand.New(rand.NewPCG(7, 8)), "x", low, high, shape...)
		y, wrt := form(x), append(G.Nodes{x}, layers.Nodes(g, layers.Trainable(c.Params()))...)
		return gradcheck.Values(t, append(G.Nodes{y}, backward(t, y, wrt)...)...)
	}
	want := results(c.Definition)
	kernel.EachBody(func(body string) {
		for i, got := range results(c.Apply) {
			assertClose(t, fmt.Sprintf("%s, %+v on %v, result %d", body, c.Window, shape, i), got, want[i], 5e-4)
		}
	})
}

func TestDendriteConvIsItsDefinition(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 1))
		c, shape := randomDendriteConv(t, r)
		if removed := c.Dendrite.Synapse.Removed; removed != nil {
			for i := range removed.Data() {
				removed.Data()[i] = float32(r.IntN(2))
			}
			removed.Data()[0] = -float32(r.IntN(2))
		}
		assertFastFormIsDefinition(t, c, shape, -0.5, 1.5)
	}
}

func TestDendriteConvOnManyBandsAndTasks(t *testing.T) {
	for window, shape := range map[int][]int{1: {700, 1, 2, 3}, 2: {1, 3, 1100, 1}, 3: {5, 61, 47, 2}} {
		c := dendriteConv(t, "d", rand.New(rand.NewPCG(1, 2)), shape[3], func(s *convSettings) {
			s.Window, s.Somas = window, 3
		})
		assertFastFormIsDefinition(t, c, shape, 0, 1)
	}
}

func TestDendriteConvWithSaturatedSynapses(t *testing.T) {
	for _, far := range []float32{3, 17, 40, 1e4} { // drives of 15 to 50,000, either side of where exp overflows
		c := dendriteConv(t, "d", rand.New(rand.NewPCG(1, 2)), 1, func(s *convSettings) { s.Somas = 4 })
		w, q := c.Dendrite.Synapse.W.Data(), c.Dendrite.Synapse.Q.Data()
		q[0], q[9+1] = -far, far                       // always on, and always off
		w[18], q[18] = min(far, 40), min(far, 40)/2    // a step
		copy(q[36:], slices.Repeat([]float32{far}, 9)) // a product that overflows
		assertFastFormIsDefinition(t, c, []int{2, 9, 9, 1}, 0, 1)
		assertFastFormIsDefinition(t, c, []int{2, 9, 9, 1}, -far, far)
	}
}

func TestDendriteConvPassesNaN(t *testing.T) {
	c := dendriteConv(t, "d", rand.New(rand.NewPCG(1, 2)), 1, func(s *convSettings) { s.Somas = 1 })
	pixels := make([]float32, 3*4)
	pixels[0] = float32(math.NaN())
	kernel.EachBody(func(body string) {
		y := gradcheck.Values(t, c.Apply(op.Constant(G.NewGraph(), pixels, 1, 3, 4, 1)))[0]
		if !math.IsNaN(float64(y[0])) || math.IsNaN(float64(y[1])) {
			t.Errorf("%s: %v, want NaN in the first window alone", body, y)
		}
	})
}

func TestDendriteConvFollowsItsEquations(t *testing.T) {
	r := newRig()
	c := dendriteConv(t, "d", r.Rand, 2, func(s *convSettings) {
		s.Window, s.Stride, s.Somas, s.Branches = 2, 2, 1, 3
		s.K, s.SomaGain, s.SomaThreshold, s.Distances = 3, 7, 0.8, true
	})
	r.learn(c.Params())
	input, s := r.input(-1, 1, 1, 2, 6, 2), c.Dendrite.Synapse
	x := input.Value().(*tensor.Dense).Float32s()
	for window, got := range gradcheck.Values(t, c.Apply(input))[0] {
		membrane := 0.0
		for branch := range 3 {
			z := 1.0
			for j := range 8 {
				i, pixel := branch*8+j, x[j/4*12+window*4+j%4]
				d := math.Exp(float64(s.LogDistance.Data()[i]))
				z *= sigmoid(3 * float64(s.W.Data()[i]*pixel-s.Q.Data()[i]) / d)
			}
			membrane += z
		}
		if want := sigmoid(7 * (membrane - 0.8)); math.Abs(float64(got)-want) > 2e-5 {
			t.Errorf("window %d gives %v, want %v", window, got, want)
		}
	}
}

// The gradients reach the thresholds, and a convolution before the cells.
func TestStackedDendriteConvGradients(t *testing.T) {
	r := newRig()
	conv := layers.NewConv("conv", r.Rand, 1, 2, 1, layers.Window{Size: 3, Pad: 1})
	first := dendriteConv(t, "first", r.Rand, 2, func(s *convSettings) {
		s.Somas, s.OnOff, s.Threshold, s.Sharpness, s.Tied, s.Silence = 1, true, 0.3, 1, true, true
	})
	second := dendriteConv(t, "second", r.Rand, 8, func(s *convSettings) {
		s.Window, s.Stride, s.Somas, s.Distances, s.SomaGain = 2, 2, 2, true, 4
	})
	r.learn(slices.Concat(conv.Params(), first.Params(), second.Params()))
	y := second.Apply(first.Apply(conv.Apply(r.input(0, 1, 2, 6, 6, 1), true)))
	gradcheck.Check(t, layers.GlobalAveragePool(y), r.wrt...)
}

func TestTiedDendriteConvsFollowTurnsAndMirrors(t *testing.T) {
	const side, outside = 8, 3
	for _, cells := range []bool{false, true} {
		r := newRig()
		first := dendriteConv(t, "first", r.Rand, 2, func(s *convSettings) {
			s.Window, s.Somas, s.Tied = 4, 2, true
		})
		second := dendriteConv(t, "second", r.Rand, 16, func(s *convSettings) {
			s.Somas, s.Tied, s.OnOff, s.SomaGain = 1, true, cells, 10
		})
		second.Channels = first.Outputs()
		respond := func(pixels []float32) []float32 {
			x := op.Constant(G.NewGraph(), pixels, 1, side, side, 2)
			return gradcheck.Values(t, second.Apply(first.Apply(x)))[0]
		}
		move := func(x []float32, places, channels []int) []float32 {
			moved := make([]float32, len(x))
			for i, v := range x {
				moved[places[i/len(channels)]*len(channels)+channels[i%len(channels)]] = v
			}
			return moved
		}
		pixels := r.input(-1, 2, side*side*2).Value().(*tensor.Dense).Float32s()
		y := respond(pixels)
		if slices.Max(y)-slices.Min(y) < 0.01 {
			t.Fatalf("the outputs are too alike to tell: %v", y)
		}
		for g := range layers.Symmetries() {
			got := respond(move(pixels, layers.Taps(side)[g], []int{0, 1}))
			assertClose(t, fmt.Sprint("symmetry ", g), got, move(y, layers.Taps(outside)[g], second.Outputs()[g]), 1e-4)
		}
	}
}

func TestSilenceNeedsContrast(t *testing.T) {
	// Of four windows, the first is blank, the next has a faint neighbour, and the last two a dark one.
	pixels := slices.Repeat([]float32{0.7}, 3*6)
	pixels[3], pixels[4] = 0.72, 0.3
	for cells, want := range map[bool][]bool{false: {true, false, false, false}, true: {true, true, false, false}} {
		c := dendriteConv(t, "d", newRig().Rand, 1, func(s *convSettings) {
			s.Somas, s.Silence, s.OnOff = 1, true, cells
		})
		for i, y := range gradcheck.Values(t, c.Apply(op.Constant(G.NewGraph(), pixels, 1, 3, 6, 1)))[0] {
			if silent := y == 0; silent != want[i] {
				t.Errorf("with cells %v, window %d gives %v", cells, i, y)
			}
		}
	}
}

func TestHardCellIsTheLimitOfSoftCells(t *testing.T) {
	const side, threshold = 12, 7
	r := newRig()
	levels, pixels := make([]uint8, side*side), make([]float32, side*side)
	for i := range levels {
		levels[i] = uint8(100 + r.IntN(20))
		pixels[i] = float32(levels[i]) / 255
	}
	windows := op.Input(r.g, "windows", layers.Windows(levels, side, side))
	hard := gradcheck.Values(t, layers.OnOff{Threshold: threshold, Levels: 1}.Apply(windows))[0]
	ring := []int{4, 3, 2, 5, 1, 6, 7, 8} // the hard cell's number for each neighbour, row by row

	last := math.Inf(1)
	for _, sharpness := range []float32{4, 40, 400} {
		cells := layers.NewSoftOnOff("onoff", layers.Window{Size: 3}, (threshold+0.5)/255, sharpness)
		soft := gradcheck.Values(t, cells.Apply(op.Constant(G.NewGraph(), pixels, 1, side, side, 1)))[0]
		worst := 0.0
		for window := range len(hard) / 9 {
			for i, cell := range ring {
				on, off := soft[window*16+i], soft[window*16+8+i]
				worst = max(worst, math.Abs(float64(1-on-off-hard[window*9+cell])))
			}
		}
		if worst >= last {
			t.Errorf("at sharpness %v the error has not fallen: %v, after %v", sharpness, worst, last)
		}
		last = worst
	}
	if last > 1e-6 {
		t.Errorf("sharp cells differ from the hard one by %v", last)
	}
}

func TestOnCellsAnswerABrightCentre(t *testing.T) {
	cells := layers.NewSoftOnOff("onoff", layers.Window{Size: 3}, 0.1, 4)
	spot := op.Constant(G.NewGraph(), []float32{0, 0, 0, 0, 1, 0, 0, 0, 0}, 1, 3, 3, 1)
	y := gradcheck.Values(t, cells.Apply(spot))[0]
	if slices.Min(y[:8]) < 0.99 || slices.Max(y[8:]) > 0.01 {
		t.Errorf("ON cells %v, OFF cells %v", y[:8], y[8:])
	}
}

func TestPoolSomas(t *testing.T) {
	// Over two rows of three windows, two somas sum to 3 and 0, and peak at 0.9 and 0.
	o := []float32{0.9, 0, 0.1, 0, 0.5, 0, 0.5, 0, 0.5, 0, 0.5, 0}
	got := gradcheck.Values(t, layers.PoolSomas(op.Constant(G.NewGraph(), o, 1, 2, 3, 2)))[0]
	assertClose(t, "the pooled somas", got, []float32{1, -1, 4.5, -4.5}, 1e-4)

	r := newRig()
	gradcheck.Check(t, layers.PoolSomas(r.input(0, 1, 2, 2, 3, 4)), r.wrt...)
}

// trainingStep compiles the outputs and all gradients of a layer with 8 somas of 2 branches.
func trainingStep(tb testing.TB, images, side, channels, window int) *op.Machine {
	r := newRig()
	c := dendriteConv(tb, "d", r.Rand, channels, func(s *convSettings) { s.Window = window })
	r.learn(c.Params())
	y := c.Apply(r.input(0, 1, images, side, side, channels))
	m, err := op.Compile(append(backward(tb, y, r.wrt), y), append(r.g.ByName("seed"), r.wrt...))
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func TestDendriteConvStoresNoSynapses(t *testing.T) {
	allocated := func(window int) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if err := trainingStep(t, 1, 127+window, 4, window).Run(); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	// The synapses' outputs would take 38 MB and 205 MB.
	if small, large := allocated(3), allocated(7); large > small+8<<20 {
		t.Errorf("a 3x3 window takes %d bytes, and a 7x7 one %d", small, large)
	}
}

func BenchmarkDendriteConv(b *testing.B) {
	const images = 32
	for _, s := range []struct{ side, channels, window int }{{16, 1, 5}, {64, 2, 3}, {32, 8, 3}} {
		b.Run(fmt.Sprintf("side=%d,channels=%d,window=%d", s.side, s.channels, s.window), func(b *testing.B) {
			m, start := trainingStep(b, images, s.side, s.channels, s.window), cputime.Used()
			for b.Loop() {
				if err := m.Run(); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(images*b.N)/b.Elapsed().Seconds(), "images/s")
			b.ReportMetric(float64(images*b.N)/(cputime.Used()-start).Seconds(), "images/cpu-s")
		})
	}
}
