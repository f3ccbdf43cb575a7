// Package gradcheck tests a graph's gradients against finite differences.
package gradcheck

import (
	"math"
	"math/rand/v2"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/layers/op"
)

// Random returns a named input with values drawn from [low, high].
func Random(g *G.ExprGraph, r *rand.Rand, name string, low, high float32, shape ...int) *G.Node {
	t := op.Zeros(shape...)
	for i, x := 0, t.Float32s(); i < len(x); i++ {
		x[i] = low + (high-low)*r.Float32()
	}
	return op.Input(g, name, t)
}

// Check compares the gradient of a random weighting of y, for each input in
// wrt, with central differences. It also requires gorgonia's own TapeMachine to
// give the gradients that ours does.
func Check(t *testing.T, y *G.Node, wrt ...*G.Node) {
	t.Helper()
	r := rand.New(rand.NewPCG(1, 2))
	seed := Random(y.Graph(), r, "gradcheck", -1, 1, y.Shape()...)
	weights := seed.Value().(*tensor.Dense).Clone().(*tensor.Dense).Float32s()
	grads, err := G.Backpropagate(G.Nodes{y}, G.Nodes{seed}, wrt)
	if err != nil {
		t.Fatal(err)
	}
	backward, forward := run(t, grads, wrt), run(t, G.Nodes{y}, wrt)
	cost := func(x *float32, step float32) (sum float64) {
		defer func(old float32) { *x = old }(*x)
		*x += step
		if err := forward.Run(); err != nil {
			t.Fatal(err)
		}
		for i, v := range forward.Floats(y) {
			sum += float64(v) * float64(weights[i])
		}
		return sum
	}
	for k, node := range wrt {
		x, grad := node.Value().(*tensor.Dense).Float32s(), backward.Floats(grads[k])
		for _, i := range r.Perm(len(x))[:min(len(x), 12)] {
			// A large step may cross a kink, and a small one drowns in rounding.
			best := math.Inf(1)
			for _, h := range []float32{1e-2, 2e-3, 4e-4} {
				slope := (cost(&x[i], h) - cost(&x[i], -h)) / float64(2*h)
				if math.Abs(slope-float64(grad[i])) < math.Abs(best-float64(grad[i])) {
					best = slope
				}
			}
			if !Near(float64(grad[i]), best, 1e-2) {
				t.Errorf("d/d %s[%d] = %v, but finite differences give %v", node.Name(), i, grad[i], best)
			}
		}
	}

	taped := make([]G.Value, len(grads))
	for k, grad := range grads {
		G.Read(grad, &taped[k])
	}
	vm := G.NewTapeMachine(y.Graph())
	defer vm.Close()
	if err := vm.RunAll(); err != nil {
		t.Fatal(err)
	}
	for k, grad := range grads {
		for i, v := range taped[k].(*tensor.Dense).Float32s() {
			if ours := backward.Floats(grad)[i]; !Near(float64(v), float64(ours), 1e-3) {
				t.Fatalf("d/d %s[%d] = %v on the TapeMachine, and %v on ours", wrt[k].Name(), i, v, ours)
			}
		}
	}
}

func run(t *testing.T, outputs, fed G.Nodes) *op.Machine {
	t.Helper()
	m, err := op.Compile(outputs, fed)
	if err == nil {
		err = m.Run()
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Values computes nodes once.
func Values(t *testing.T, nodes ...*G.Node) (values [][]float32) {
	t.Helper()
	m := run(t, nodes, nil)
	for _, n := range nodes {
		values = append(values, m.Floats(n))
	}
	return values
}

// Near reports whether two numbers agree within a relative tolerance, or a fifth of it near 0.
func Near(a, b, tolerance float64) bool {
	return math.Abs(a-b) <= tolerance*max(math.Abs(a), math.Abs(b), 0.2)
}
