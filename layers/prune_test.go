package layers_test

import (
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// prunable has a branch of synapses that are excitatory, firmly 1 and barely 1, then one with a firm 0.
func prunable(r *rig) *layers.Dendrite {
	s := layers.DendriteDefaults()
	s.Prune, s.Distances = true, true
	d := s.New("d", r.Rand, 1, 2, 3)
	copy(d.Synapse.W.Data(), []float32{1, 0.1, 0.1, 1, -1, 0.1})
	copy(d.Synapse.Q.Data(), []float32{0.5, -1, -0.05, 0.5, -0.5, 1})
	return d
}

func TestPruningWidensAsTrainingGoes(t *testing.T) {
	d := prunable(newRig())
	for _, c := range []struct {
		step int
		free []*layers.Param
		want []float32
	}{
		{10, d.Params(), []float32{0, 0, 0, 0, 0, 0}},
		{99, nil, []float32{0, 0, 0, 0, 0, 0}},
		{30, d.Params(), []float32{0, 1, 0, -1, -1, -1}},
		{80, d.Params(), []float32{0, 1, 1, -1, -1, -1}},
	} {
		d.Prune(c.free, c.step, 100)
		if got := d.Synapse.Removed.Data(); !slices.Equal(got, c.want) {
			t.Errorf("after step %d: %v, want %v", c.step, got, c.want)
		}
	}
	d.Synapse.W.Data()[1] = -9 // as an optimizer's momentum might
	inputs := []layers.Input{{Name: "a"}, {Name: "b"}, {Name: "c"}}
	if formula := d.Circuit(inputs...)[0].Formula(); formula != "a" {
		t.Errorf("the circuit is %s", formula)
	}
}

func TestACompiledGraphSeesPruning(t *testing.T) {
	r := newRig()
	d, x := prunable(r), []float32{0.6, 0.2, 0.9}
	y, weights := d.Apply(op.Constant(r.g, x, 1, 3)), layers.Nodes(r.g, layers.Trainable(d.Params()))
	grads := backward(t, y, weights)
	m, err := op.Compile(append(G.Nodes{y}, grads...), weights)
	if err != nil {
		t.Fatal(err)
	}
	d.Prune(d.Params(), 99, 100)
	if err := m.Run(); err != nil {
		t.Fatal(err)
	}
	if got, want := m.Floats(y)[0], sigmoid(10*(sigmoid(5*(0.6-0.5))-0.5)); !gradcheck.Near(float64(got), want, 1e-5) {
		t.Errorf("the soma gives %v, but its one synapse would give %v", got, want)
	}
	for i, grad := range grads {
		if g := m.Floats(grad); g[0] == 0 || !slices.Equal(g[1:], make([]float32, 5)) {
			t.Errorf("%s has the gradient %v, but only its first synapse is left", weights[i].Name(), g)
		}
	}
}
