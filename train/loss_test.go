package train

import (
	"math"
	"math/rand/v2"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/layers/op"
)

func TestLossGradients(t *testing.T) {
	for _, row := range []rowLoss{crossEntropy, squaredError, axisLoss} {
		g := G.NewGraph()
		outputs := gradcheck.Random(g, rand.New(rand.NewPCG(1, 1)), "outputs", 0.3, 2, 4, 6)
		targets := op.Constant(g, []float32{0, 170, 1, 40, -1, 0, 2, 80}, 4, 2)
		gradcheck.Check(t, lossOf(row, outputs, targets), outputs)
	}
}

func TestCrossEntropyOfFarLogits(t *testing.T) {
	g := G.NewGraph()
	logits := op.Constant(g, []float32{150, 1, 2, 1, 2, 3}, 2, 3)
	targets := op.Constant(g, []float32{1, 0, 2, 0}, 2, 2)
	got := gradcheck.Values(t, lossOf(crossEntropy, logits, targets))[0]
	if got[0] != 149 || !gradcheck.Near(float64(got[1]), 0.407606, 1e-5) {
		t.Errorf("losses %v", got)
	}
}

func TestSquaredErrorOfTwoClassesIsTheClassicLoss(t *testing.T) {
	const z = 0.7
	for class := range 2 {
		want := math.Pow(1/(1+math.Exp(-z))-float64(class), 2)
		if got := squaredError([]float32{0, z}, class, 0, make([]float32, 2)); math.Abs(got-want) > 1e-6 {
			t.Errorf("class %d: %v, want %v", class, got, want)
		}
	}
}
