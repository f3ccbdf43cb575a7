package cnn

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train"
)

func TestAgainstPyTorch(t *testing.T) {
	python, dir := os.Getenv("STRIATE_PYTHON"), t.TempDir()
	if python == "" {
		t.Skip("STRIATE_PYTHON is not set")
	}
	args := append([]string{"testdata/reference.py", dir}, Names()...)
	if out, err := exec.Command(python, args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			weights := must(graph.ReadFile(filepath.Join(dir, name, "weights.safetensors")))
			results := must(graph.ReadFile(filepath.Join(dir, name, "results.safetensors")))
			result := func(name string, shape ...int) *layers.Param {
				p := layers.NewParam(name, nil, 0, shape...)
				must(0, results.Get([]*layers.Param{p}))
				return p
			}
			compare := func(name string, got []float32, tolerance float64, shape ...int) {
				var gap float64
				want := result(name, shape...).Data()
				for i := range want {
					gap = max(gap, math.Abs(float64(got[i]-want[i])))
				}
				if t.Logf("%s within %.2g, of values up to %.2g", name, gap, slices.Max(want)); !(gap <= tolerance) {
					t.Errorf("%s is off by more than %g", name, tolerance)
				}
			}
			if found, ok := Recognise(weights); ok && found != name {
				t.Errorf("taken for %s", found)
			}
			s := Settings{Size: 64, Fit: "crop", Wrap: "none"}
			m, g := must(New(name, s, strings.Fields("a b c d e"), 1)), G.NewGraph()
			must(0, m.initFromTorch(weights))
			x := result("x", 4, 64, 64, 3).Node(g)
			compare("logits", gradcheck.Values(t, m.Apply(x, nil))[0], 1e-4, 4, 5)

			if _, ok := results.Tensors["gradient"]; !ok {
				return
			}
			classes, first := op.Constant(g, []float32{0, 1, 2, 3}, 4), m.params[0]
			grads := must(G.Grad(train.CrossEntropy(m.Apply(x, classes), classes), first.Node(g)))
			if gradcheck.Values(t, grads[0]); name == "resnet18" {
				compare("variance", m.params[4].Data(), 1e-5, 64)
			}
			// Rounding can tip one of a deep network's rectifiers, which moves the gradient by a step.
			tolerance := map[bool]float64{false: 1e-4, true: 2e-2}[name == "resnet18"]
			kernel.EachBody(func(string) {
				got := gradcheck.Values(t, grads[0])[0]
				compare("gradient", got, tolerance*float64(slices.Max(got)), first.Value.Shape()...)
			})
		})
	}
}
