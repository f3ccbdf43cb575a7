package layers_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

func ExampleDendrite_Circuit() {
	d := layers.NewDendrite("xor", rand.New(rand.NewPCG(1, 1)), 1, 3, 3)
	copy(d.Synapse.W.Data(), []float32{2, -2, 0, -2, 2, 4, 2, 2, 1})
	copy(d.Synapse.Q.Data(), []float32{1, -1, -1, -1, 1, 1, 1, 1, 2})
	neuron := d.Circuit(layers.Input{Name: "a"}, layers.Input{Name: "b"}, layers.Input{Name: "light", Graded: true})[0]
	fmt.Println(neuron.Formula())
	fmt.Println(neuron.Branches[0][2].State(), "/", neuron.Branches[2][2].State())
	// Output:
	// (a AND NOT b) OR (NOT a AND b AND light > 0.25)
	// constant 1 / constant 0
}

func TestStatesFollowThePapersTable(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 1000 {
		w, q := 2*r.Float32()-1, 2*r.Float32()-1
		holds := map[layers.State]bool{
			layers.Excitatory: 0 < q && q < w, layers.Inhibitory: w < q && q < 0,
			layers.Constant1: q < 0 && q < w, layers.Constant0: q > 0 && q > w,
		}
		if state := (layers.Contact{W: w, Q: q}).State(); !holds[state] {
			t.Fatalf("w = %v and q = %v are not %s", w, q, state)
		}
	}
}

func TestPrunedAndHardenedMatchPlainLoops(t *testing.T) {
	const somas, branches, inputs = 20, 3, 3
	d := layers.NewDendrite("d", rand.New(rand.NewPCG(3, 3)), somas, branches, inputs)
	before, neurons := slices.Clone(d.Synapse.W.Data()), d.Circuit()
	for code := range 1 << inputs {
		x := []float32{float32(code & 1), float32(code >> 1 & 1), float32(code >> 2)}
		respond := func(d *layers.Dendrite) []float32 {
			o := d.Apply(op.Constant(G.NewGraph(), slices.Concat(x, x), 2, inputs))
			m, err := op.Compile(G.Nodes{o}, nil)
			if err != nil {
				t.Fatal(err)
			}
			return m.Floats(o)
		}
		pruned, hard := respond(d.Pruned()), respond(d.Hardened())
		for soma, n := range neurons {
			membrane := 0.0
			for _, gate := range n.Branches {
				z := 1.0
				for _, i := range gate.Kept() {
					z /= 1 + math.Exp(-5*float64(gate[i].W*x[i]-gate[i].Q))
				}
				if !gate.Pruned() {
					membrane += z
				}
			}
			if want := 1 / (1 + math.Exp(5-10*membrane)); math.Abs(float64(pruned[soma])-want) > 1e-4 {
				t.Errorf("pruned soma %d gives %v for %v, want %v", soma, pruned[soma], x, want)
			}
			if fires := n.Fires(x); fires && hard[soma] < 0.99 || !fires && hard[soma] > 0.01 {
				t.Errorf("hardened soma %d gives %v for %v, but its logic gives %v", soma, hard[soma], x, fires)
			}
		}
	}
	if !slices.Equal(before, d.Synapse.W.Data()) {
		t.Error("pruning changed the original")
	}
}
