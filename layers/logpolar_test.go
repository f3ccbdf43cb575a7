package layers_test

import (
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"
	G "gorgonia.org/gorgonia"
	"pgregory.net/rapid"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

func near(t interface{ Errorf(string, ...any) }, what string, got, want []float32, tolerance float64) {
	if !slices.EqualFunc(got, want, func(a, b float32) bool {
		return math.Abs(float64(a-b)) <= tolerance*max(1, math.Abs(float64(b)))
	}) {
		t.Errorf("%s: got %v, want %v", what, got[:min(len(got), 12)], want[:min(len(want), 12)])
	}
}

// The script makes its own grids, and gives the output and both gradients.
func TestRetinasAgainstGridSample(t *testing.T) {
	python, path := os.Getenv("STRIATE_PYTHON"), filepath.Join(t.TempDir(), "reference.safetensors")
	if python == "" {
		t.Skip("STRIATE_PYTHON is not set")
	}
	if out, err := exec.Command(python, "testdata/grid_sample.py", path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	f, err := graph.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) *layers.Param {
		p := layers.NewParam(name, nil, 0, shapeOf(f.Tensors[name])...)
		if err := f.Get([]*layers.Param{p}); err != nil {
			t.Fatal(err)
		}
		return p
	}
	for name, retina := range map[string]layers.Retina{
		"logpolar": layers.LogPolar(20, 36, 1.0/32), "cartesian": layers.Cartesian(24),
	} {
		g := G.NewGraph()
		images, fixations := read("images").Node(g), read("fixations").Node(g)
		y := retina.Apply(images, fixations)
		grads, err := G.Backpropagate(G.Nodes{y}, G.Nodes{read(name + "/dy").Node(g)}, G.Nodes{images, fixations})
		if err != nil {
			t.Fatal(err)
		}
		got := gradcheck.Values(t, y, grads[0], grads[1])
		near(t, name, got[0], read(name+"/y").Data(), 1e-5)
		near(t, name+" by the images", got[1], read(name+"/images").Data(), 1e-4)
		near(t, name+" by the fixations", got[2], read(name+"/fixations").Data(), 1e-4)
	}
}

func shapeOf(t safetensors.TensorView) (shape []int) {
	for _, n := range t.Shape() {
		shape = append(shape, int(n))
	}
	return shape
}

func TestTurningAnImageShiftsItsColumns(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		side, channels := rapid.IntRange(1, 20).Draw(rt, "side"), rapid.IntRange(1, 4).Draw(rt, "channels")
		quarter := rapid.IntRange(1, 6).Draw(rt, "quarter")
		n, pix := side*side*channels, newRig().input(0, 1, 2, side, side, channels).Value().Data().([]float32)
		for i := range n { // the second image is the first, turned counter-clockwise
			x, y := i/channels%side, i/channels/side
			pix[n+((side-1-x)*side+y)*channels+i%channels] = pix[i]
		}
		g := G.NewGraph()
		images := op.Constant(g, pix, 2, side, side, channels)
		whole := op.Constant(g, []float32{0, 0, 1, 1, 0, 0, 1, 1}, 2, 4)
		seen := gradcheck.Values(t, layers.LogPolar(5, 4*quarter, 0.1).Apply(images, whole))[0]
		rings := slices.Collect(slices.Chunk(seen, 4*quarter*channels))
		for i, ring := range rings[:5] {
			near(rt, "ring", rings[5+i], slices.Concat(ring[3*quarter*channels:], ring[:3*quarter*channels]), 1e-4)
		}
	})
}

func TestInverseLogPolarGivesBackARamp(t *testing.T) {
	const side = 40
	g, ramp := G.NewGraph(), make([]float32, side*side)
	for i := range ramp {
		ramp[i] = float32(i%side+2*(i/side)) / side
	}
	whole := op.Constant(g, []float32{0, 0, 1, 1}, 1, 4)
	view := layers.LogPolar(64, 256, 1.0/32).Apply(op.Constant(g, ramp, 1, side, side, 1), whole)
	back := gradcheck.Values(t, layers.InverseLogPolar(64, 256, 1.0/32, side).Apply(view, whole))[0]
	for i, got := range back {
		if radius := math.Hypot(float64(i%side)-19.5, float64(i/side)-19.5); radius < 18.5 {
			near(t, "inside", []float32{got}, ramp[i:i+1], 0.01)
		} else if radius > 20 && got != 0 {
			t.Errorf("pixel %d is outside the disc, but is %v", i, got)
		}
	}
}

func TestAFixationOutsideNamesItsRow(t *testing.T) {
	g := G.NewGraph()
	y := layers.Cartesian(4).Apply(op.Input(g, "x", op.Zeros(2, 5, 5, 3)),
		op.Constant(g, []float32{0, 0, 1, 1, 0, 1.5, 1, 1}, 2, 4))
	if _, err := op.Compile(G.Nodes{y}, nil); err == nil || !strings.Contains(err.Error(), "row 1") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkLogPolar takes 32 images of 224x224 RGB to 224x224.
func BenchmarkLogPolar(b *testing.B) {
	const batch, side = 32, 224
	g := G.NewGraph()
	images := gradcheck.Random(g, rand.New(rand.NewPCG(1, 2)), "images", 0, 1, batch, side, side, 3)
	y := layers.LogPolar(side, side, 1.0/32).Apply(images,
		op.Constant(g, slices.Repeat([]float32{0, 0, 1, 1}, batch), batch, 4))
	m, err := op.Compile(G.Nodes{y}, G.Nodes{images})
	for err == nil && b.Loop() {
		err = m.Run()
	}
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(batch*b.N)/b.Elapsed().Seconds(), "images/s")
}
