package op_test

import (
	"math"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

func TestApproximateIsClose(t *testing.T) {
	x := []float32{float32(math.Inf(-1)), -1e30, -1000, -100}
	for z := float32(-80); z < 80; z += 0.37 {
		x = append(x, z)
	}
	in := op.Input(G.NewGraph(), "x", op.Tensor(x, len(x)))
	exp, sigmoid := G.Must(G.Exp(in)), G.Must(G.Sigmoid(in))
	arena := op.Arena{Approximate: true}
	m, err := arena.Compile(G.Nodes{exp, sigmoid}, G.Nodes{in})
	if err != nil || m.Run() != nil {
		t.Fatal(err)
	}
	for i, z := range x {
		e := math.Exp(float64(z))
		for node, want := range map[*G.Node]float32{exp: float32(e), sigmoid: float32(1 / (1 + 1/e))} {
			got := m.Floats(node)[i]
			if miss := max(got-want, want-got); got != want && !(miss < 5e-6*want+1e-25) {
				t.Errorf("%v at %v is %v, not %v", node.Op(), z, got, want)
			}
		}
	}
}
