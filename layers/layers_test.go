package layers_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// A rig makes a layer's inputs, and remembers all that it should be differentiated by.
type rig struct {
	*rand.Rand
	g   *G.ExprGraph
	wrt G.Nodes
}

func newRig() *rig { return &rig{Rand: rand.New(rand.NewPCG(3, 4)), g: G.NewGraph()} }

func (r *rig) input(low, high float32, shape ...int) *G.Node {
	r.wrt = append(r.wrt, gradcheck.Random(r.g, r.Rand, "x"+string(rune('a'+len(r.wrt))), low, high, shape...))
	return r.wrt[len(r.wrt)-1]
}

// learn also shakes the weights, since some start at 0.
func (r *rig) learn(params []*layers.Param) {
	for _, p := range params {
		for i := range p.Data() {
			p.Data()[i] += 0.1 * float32(r.NormFloat64())
		}
	}
	r.wrt = append(r.wrt, layers.Nodes(r.g, params)...)
}

func (r *rig) dendrite() *layers.Dendrite {
	d := layers.NewDendrite("d", r.Rand, 4, 2, 9)
	d.Soften()
	r.learn(d.Params())
	return d
}

func joined(x layers.Oriented) *G.Node { return op.Concat(x.S, x.A, x.B) }

func TestGradients(t *testing.T) {
	rows := map[string]func(r *rig) *G.Node{
		"synapse":  func(r *rig) *G.Node { return r.dendrite().Synapse.Apply(r.input(0, 1, 3, 9)) },
		"branch":   func(r *rig) *G.Node { return layers.Branch(r.input(0.3, 1, 3, 2, 4)) },
		"membrane": func(r *rig) *G.Node { return layers.Membrane(r.input(0, 1, 3, 6), 2) },
		"soma":     func(r *rig) *G.Node { return layers.Soma{Gain: 7, Threshold: 0.4}.Apply(r.input(0, 1, 3, 4)) },
		"dendrite": func(r *rig) *G.Node { return r.dendrite().Apply(r.input(0, 1, 5, 9)) },
		"one row":  func(r *rig) *G.Node { return r.dendrite().Apply(r.input(0, 1, 1, 9)) },
		"tabulate": func(r *rig) *G.Node { return r.dendrite().Tabulate(r.g, layers.OnOff{Levels: 3}.Distinct()) },
		"pool":     func(r *rig) *G.Node { return layers.SumPool(r.input(0, 3, 2, 3, 7), r.input(0, 1, 7, 4)) },
		"cone":     func(r *rig) *G.Node { return op.Times(layers.Cone(r.input(0, 2, 2, 3, 4)), 64) },
		"column":   func(r *rig) *G.Node { return joined(layers.Column(r.input(0, 1, layers.Codes, 2))) },
		"network": func(r *rig) *G.Node {
			n := layers.NewNetwork("n", r.Rand, 4, 9, 3)
			r.learn(n.Params())
			return n.Apply(r.input(-1, 1, 5, 4))
		},
		"orientation": func(r *rig) *G.Node {
			o := layers.NewOrientation("o", r.Rand, layers.Widths{S: 3, Vectors: 4}, layers.Widths{S: 5, Vectors: 2})
			r.learn(o.Params())
			return joined(o.Apply(layers.Oriented{
				S: r.input(-1, 1, 2, 3, 3), A: r.input(-1, 1, 2, 3, 4), B: r.input(-1, 1, 2, 3, 4),
			}).Unit())
		},
		"softmax": func(r *rig) *G.Node { return op.Softmax(r.input(-2, 2, 3, 5)) },
		"weigh": func(r *rig) *G.Node {
			return op.Weigh(op.Softmax(r.input(-4, 4, 2, 70)), r.input(-9, 9, 2, 70, 3))
		},
		"bias for each image": func(r *rig) *G.Node {
			x, w := r.input(-1, 1, 2, 5, 3), r.input(-1, 1, 3, 9)
			return op.Linear(G.Nodes{x}, G.Nodes{w}, r.input(-1, 1, 2, 9), true)
		},
		"lookup": func(r *rig) *G.Node {
			codes := make([]uint8, 2*(64+4))
			for i := range codes {
				codes[i] = uint8(r.Uint32())
			}
			return op.Lookup(r.input(-1, 1, layers.Codes, 48),
				op.Input(r.g, "codes", tensor.New(tensor.WithShape(2, 68), tensor.WithBacking(codes))), 2, []int{4, 1})
		},
	}
	maps.Copy(rows, imageLayers())
	maps.Copy(rows, linkedLayers())
	for name, build := range rows {
		t.Run(name, func(t *testing.T) {
			r := newRig()
			y := build(r)
			gradcheck.Check(t, y, r.wrt...)
		})
	}
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func TestDendriteFollowsItsEquations(t *testing.T) {
	r := newRig()
	d, table := r.dendrite(), layers.OnOff{Levels: 3}.Distinct()
	got := gradcheck.Values(t, d.Apply(op.Input(r.g, "x", table)), d.Tabulate(r.g, table))
	w, q, x := d.Synapse.W.Data(), d.Synapse.Q.Data(), table.Float32s()
	for i := range got[0] {
		row, soma, membrane := i/4, i%4, 0.0
		for branch := 2 * soma; branch < 2*soma+2; branch++ {
			product := 1.0
			for j := range 9 {
				product *= sigmoid(5 * float64(w[branch*9+j]*x[row*9+j]-q[branch*9+j]))
			}
			membrane += product
		}
		if want := sigmoid(10 * (membrane - 0.5)); math.Abs(float64(got[0][i])-want) > 1e-5 ||
			math.Abs(float64(got[1][i])-want) > 1e-5 {
			t.Fatalf("row %d, soma %d: Apply gives %v and Tabulate %v, want %v", row, soma, got[0][i], got[1][i], want)
		}
	}
}

func TestOnOff(t *testing.T) {
	pixels := []uint8{
		200, 0, 133,
		126, 130, 134,
		127, 255, 130,
	}
	x := layers.OnOff{Threshold: 3, Levels: 3}.Apply(op.Input(G.NewGraph(), "windows", layers.Windows(pixels, 3, 3)))
	got := gradcheck.Values(t, x, layers.Contrast(x, 1))
	for i, want := range []float32{0.5, 0, 1, 0, 0, 0, 1, 0, 1} {
		if got[0][i] != want || got[1][0] != 1 {
			t.Fatalf("cells %v with contrast %v; want %v at %d, with contrast", got[0], got[1], want, i)
		}
	}
}

func TestConeAbstainsAndVetoes(t *testing.T) {
	pooled := []float32{
		96, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, // two channels see nothing
		9, 5, 0, 0, 9, 5, 0, 0, 0, 96, 0, 0, // the third disagrees
	}
	got := gradcheck.Values(t, layers.Cone(op.Constant(G.NewGraph(), pooled, 2, 3, 4)))[0]
	if !gradcheck.Near(float64(got[0]), 0.97/16, 1e-5) || got[5] < 30*got[4] {
		t.Errorf("cone outputs %v", got)
	}
}

func TestParamsWithOnePathAreNotMerged(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("the second parameter was taken for the first")
		}
	}()
	r := newRig()
	layers.NewParam("w", r.Rand, 1, 2).Node(r.g)
	layers.NewParam("w", r.Rand, 1, 2).Node(r.g)
}
