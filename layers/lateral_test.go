package layers_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	"pgregory.net/rapid"

	"github.com/striate/striate/internal/gradcheck"
	_ "github.com/striate/striate/internal/seeded"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

func (r *rig) lateral(side, links int, act layers.Activation) *layers.Lateral {
	l := layers.NewLateral("l", r.Rand, side,
		layers.Scatter{Side: side, Links: links, Long: 0.7, Reach: 1.5}.Draw(r.Rand))
	l.Activation = act
	r.learn(layers.Trainable(l.Params()))
	return l
}

// linkedLayers are the rows of the finite-difference table for the long-range models.
func linkedLayers() map[string]func(r *rig) *G.Node {
	return map[string]func(r *rig) *G.Node{
		"lateral": func(r *rig) *G.Node {
			return r.lateral(4, 90, layers.SiLU).Apply(r.input(-1, 1, 35, 16))
		},
		"lateral with one link": func(r *rig) *G.Node { return r.lateral(4, 1, 0).Apply(r.input(-1, 1, 1, 16)) },
		"lateral with no links": func(r *rig) *G.Node {
			return r.lateral(4, 0, layers.SiLU).Apply(r.input(-1, 1, 2, 16))
		},
		"lateral, rectified": func(r *rig) *G.Node {
			l := r.lateral(4, 40, layers.ReLU)
			for i := range l.B.Data() {
				l.B.Data()[i] = float32(i%2*10 - 5) // it decides each sign
			}
			return l.Apply(r.input(-1, 1, 3, 16))
		},
		"convergent": func(r *rig) *G.Node {
			c := layers.NewConvergent("c", r.Rand, 3, 2, 2)
			r.learn(c.Params())
			return c.Apply(r.input(-1, 1, 2, 4, 5, 2))
		},
		"long range": func(r *rig) *G.Node {
			l := layers.NewLongRange("skip", r.Rand,
				r.conv(2, 4, 1, layers.Window{Size: 3, Pad: 1, Stride: 2}, layers.SiLU, false), 3, 2)
			r.learn(l.Skip.Params())
			return l.Apply(r.input(-1, 1, 2, 5, 4, 2), true)
		},
	}
}

func TestLateralFollowsItsEquation(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		r := &rig{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0)), g: G.NewGraph()}
		side, images := 4+r.IntN(10), 1+r.IntN(70)
		units := side * side
		l, x := r.lateral(side, r.IntN(6*units), layers.ReLU), r.input(-1, 1, images, units)
		got, in := gradcheck.Values(t, l.Apply(x))[0], x.Value().Data().([]float32)
		want := slices.Clone(in)
		for i, link := range l.Links() {
			for n := range images {
				want[n*units+link.To] += l.W.Data()[i] * in[n*units+link.From]
			}
		}
		for i := range want {
			if want := max(0, want[i]+l.B.Data()[i%units]); math.Abs(float64(got[i]-want)) > 1e-5 {
				rt.Fatalf("element %d is %v, want %v", i, got[i], want)
			}
		}
	})
}

func TestConvergentWithTiedWeightsIsAConvolution(t *testing.T) {
	const side = 6
	r := newRig()
	x, conv := r.input(-1, 1, 1, side, side, 2), r.conv(2, 1, 1, layers.Window{Size: 3}, 0, false)
	c := layers.NewConvergent("sheet", r.Rand, side, 3, 2)
	conv.B = nil
	copy(c.W.Data(), slices.Repeat(conv.W.Data(), side*side))
	values := gradcheck.Values(t, c.Apply(x), conv.Apply(x, false))
	inside := func(i int) int { return max(0, min(i-1, side-3)) }
	for i, got := range values[0] {
		if want := values[1][inside(i/side)*(side-2)+inside(i%side)]; math.Abs(float64(got-want)) > 1e-5 {
			t.Errorf("unit %d is %v, want %v", i, got, want)
		}
	}
}

func TestScatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		s := layers.Scatter{
			Side: 2 + r.IntN(12), Links: r.IntN(900), Long: float64(r.IntN(11)) / 10, Reach: 1 + 4*r.Float64(),
		}
		if s.Check() != nil {
			return
		}
		links, seen, reaching := s.Draw(r), map[layers.Link]bool{}, make([]int, s.Side*s.Side)
		for _, link := range links {
			if seen[link] || link.From == link.To {
				t.Fatalf("%+v has the link %v twice, or it is a loop", s, link)
			}
			seen[link] = true
			reaching[link.To]++
		}
		c := layers.NewLateral("l", r, s.Side, links).Census(s.Reach)
		if c.Links != s.Links || c.Long != int(s.Long*float64(s.Links)) ||
			slices.Max(reaching)-slices.Min(reaching) > 1 {
			t.Fatalf("%+v gave %+v, and units have %v", s, c, reaching)
		}
	})
}

func TestCensus(t *testing.T) {
	l := layers.NewLateral("l", newRig().Rand, 5, []layers.Link{{From: 0, To: 23}, {From: 7, To: 6}})
	if c := l.Census(1); c.Links != 2 || c.Long != 1 || c.Length != 6 ||
		!slices.Equal(c.Histogram, []int{1, 0, 0, 0, 1, 0, 0, 0}) {
		t.Errorf("got %+v", c)
	}
}

// The field of the centre unit is measured, as the pixels that can move it.
func TestSkipStartsSilentAndReachesPastTheField(t *testing.T) {
	const width = 41
	r, same, pool := newRig(), layers.Window{Size: 3, Pad: 1}, layers.Window{Size: 2, Stride: 2}
	first, local := layers.NewConv("first", r.Rand, 1, 1, 1, same), layers.NewConv("local", r.Rand, 1, 1, 1, same)
	l := layers.NewLongRange("skip", r.Rand, local,
		layers.Field{Side: 1, Step: 1}.After(same).After(pool).Beyond(same), 1)
	pixels := make([]float32, width*2*width) // image i has column i lit
	for i := range width {
		pixels[i*2*width+i] = 1
	}
	x := layers.AveragePool(first.Apply(op.Constant(r.g, pixels, width, 2, width, 1), false), pool)
	if values := gradcheck.Values(t, l.Apply(x, false), local.Apply(x, false)); !slices.Equal(values[0], values[1]) {
		t.Error("a new skip changes the answers")
	}
	l.Skip.W.Data()[5] = 1 // the tap to the right
	field := func(c *layers.Conv) (columns []int) {
		values := gradcheck.Values(t, c.Apply(x, false))[0]
		for i := range width {
			if values[i*(width/2)+10] != 0 {
				columns = append(columns, i)
			}
		}
		return columns
	}
	if near, far := field(local), field(l.Skip); len(near) != 8 || slices.Min(far) != slices.Max(near)+1 {
		t.Errorf("the convolution sees columns %v, and the skip %v", near, far)
	}
}

// BenchmarkLateral is forward and backward, for the input and the weights, of the sum of the squared outputs.
func BenchmarkLateral(b *testing.B) {
	const side, links, batch = 64, 131072, 128
	r := newRig()
	var anywhere []layers.Link
	for range links {
		anywhere = append(anywhere, layers.Link{From: r.IntN(side * side), To: r.IntN(side * side)})
	}
	l, x := layers.NewLateral("l", r.Rand, side, anywhere), r.input(-1, 1, batch, side*side)
	y, wrt := l.Apply(x), append(layers.Nodes(r.g, layers.Trainable(l.Params())), x)
	grads, err := G.Backpropagate(G.Nodes{y}, G.Nodes{op.Add(y, y)}, wrt)
	if err != nil {
		b.Fatal(err)
	}
	m, err := op.Compile(append(grads, op.Mul(y, y)), wrt)
	for err == nil && b.Loop() {
		err = m.Run()
	}
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(b.N*batch)/b.Elapsed().Seconds(), "images/s")
}
