package optim_test

import (
	"math"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/train/optim"
)

// The figures are PyTorch 2.10's, after eight steps on sum(sin(w * [1, 2, 3]))
// from w = [1, -2, 0.5], at the rate 0.1/(1 + step). A decay of 0 is its default.
func TestAgainstPyTorch(t *testing.T) {
	for _, c := range []struct {
		name  string
		decay float64
		want  [3]float64
	}{
		{"sgd", 0, [3]float64{0.839712, -1.552806, 0.350170}},
		{"sgd", 0.3, [3]float64{0.759127, -1.396559, 0.257330}},
		{"momentum", 0, [3]float64{0.582970, -0.909988, -0.001854}},
		{"momentum", 0.3, [3]float64{0.386526, -0.647043, -0.251359}},
		{"adagrad", 0, [3]float64{0.800987, -1.799315, 0.274700}},
		{"adagrad", 0.3, [3]float64{0.804584, -1.802129, 0.277440}},
		{"rmsprop", 0, [3]float64{-0.987538, -0.785086, -0.523598}},
		{"rmsprop", 0.3, [3]float64{-0.842486, -0.731024, -0.506729}},
		{"adam", 0, [3]float64{0.727177, -1.727191, 0.240655}},
		{"adam", 0.3, [3]float64{0.727618, -1.727339, 0.236533}},
		{"adamw", 0, [3]float64{0.724753, -1.722058, 0.239607}},
		{"adamw", 0.3, [3]float64{0.656852, -1.578194, 0.210234}},
	} {
		for _, backing := range [][2]any{{[]float32{1, -2, 0.5}, []float32{1, 2, 3}}, {[]float64{1, -2, 0.5}, []float64{
			1, 2, 3}},
		} {
			g := G.NewGraph()
			w := G.NodeFromAny(g, tensor.New(tensor.WithBacking(backing[0])), G.WithName("w"))
			k := G.NodeFromAny(g, tensor.New(tensor.WithBacking(backing[1])), G.WithName("k"))
			if _, err := G.Grad(G.Must(G.Sum(G.Must(G.Sin(G.Must(G.HadamardProd(w, k)))))), w); err != nil {
				t.Fatal(err)
			}
			o, err := optim.New(c.name, 0)
			if err != nil {
				t.Fatal(err)
			}
			if c.decay != 0 {
				o.Decay = c.decay
			}
			descend(t, g, w, o, 8, func(step int) float64 { return 0.1 / float64(1+step) })
			for i, want := range c.want {
				got, _ := w.Value().(*tensor.Dense).At(i)
				if x, ok := got.(float32); ok {
					got = float64(x)
				}
				if math.Abs(got.(float64)-want) > 2e-5 {
					t.Errorf("%s, decay %v, %v: w[%d] = %v, want %v", c.name, c.decay, w.Dtype(), i, got, want)
				}
			}
		}
	}
}

// descend runs gorgonia's own machine, on which gradients add up unless the solver zeroes them.
func descend(t *testing.T, g *G.ExprGraph, w *G.Node, o *optim.Optimizer, steps int, rate func(int) float64) {
	t.Helper()
	vm := G.NewTapeMachine(g, G.BindDualValues(w))
	defer vm.Close()
	for step := range steps {
		vm.Reset()
		if err := vm.RunAll(); err != nil {
			t.Fatal(err)
		}
		o.Rate = rate(step)
		if err := o.Step(G.NodesToValueGrads(G.Nodes{w})); err != nil {
			t.Fatal(err)
		}
	}
}

func TestScalarParameter(t *testing.T) {
	g := G.NewGraph()
	w := G.NewScalar(g, tensor.Float32, G.WithName("w"), G.WithValue(float32(1)))
	if _, err := G.Grad(G.Must(G.Square(w)), w); err != nil {
		t.Fatal(err)
	}
	o, _ := optim.New("sgd", 0)
	descend(t, g, w, o, 2, func(int) float64 { return 0.25 })
	if got := w.Value().Data().(float32); got != 0.25 { // each step halves it
		t.Errorf("w = %v, want 0.25", got)
	}
}

func TestUnknownNameListsTheOthers(t *testing.T) {
	if _, err := optim.New("lion", 1); err == nil || !strings.Contains(err.Error(), "adamw") {
		t.Errorf("got %v", err)
	}
}
