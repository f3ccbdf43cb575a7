package avs

import (
	"math"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op"
)

// imageLoss makes an op, [N], of a loss on one image's outputs y and targets, which also writes its gradient.
func imageLoss(kind string, y, targets *G.Node, loss func(y, targets, gradient []float32) float64) *G.Node {
	images := y.Shape()[0]
	of := func(all []float32, i int) []float32 { return all[i*len(all)/images:][:len(all)/images] }
	back := op.Op{Kind: kind + "'", Shape: y.Shape(), Run: func(out []float32, in op.Args) {
		for i, scale := range in.Floats(2) {
			loss(of(in.Floats(0), i), of(in.Floats(1), i), of(out, i))
			vek32.MulNumber_Inplace(of(out, i), scale)
		}
	}}
	return op.Op{
		Kind: kind, Shape: tensor.Shape{images}, Fixed: 1,
		Run: func(out []float32, in op.Args) {
			unused := make([]float32, len(in.Floats(0))/images)
			for i := range out {
				out[i] = float32(loss(of(in.Floats(0), i), of(in.Floats(1), i), unused))
			}
		},
		Diff: func(in G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{back.Apply(in[0], in[1], dy)} },
	}.Apply(y, targets)
}

// The range to which exponentiate holds its arguments.
const leastExponent, mostExponent = -30, 8

// exponentiate writes exp(x), with x held to where no length or logit matters.
func exponentiate(dst, x []float32) {
	vek32.MinimumNumber_Into(dst, x, mostExponent)
	vek32.MaximumNumber_Inplace(dst, leastExponent)
	kernel.Exp(dst, dst[:len(x)], 0)
}

// lengthLoss is Poisson's, Σ λ - t log λ, of the lengths λ = exp(y) against the traced ones, t, in cells of so many
// bins. The last target is 0 if the tracing gives no lengths: then each cell's λ are first scaled to its traced
// total, so that only angles are taught.
func lengthLoss(bins int) func(y, targets, gradient []float32) float64 {
	return func(y, targets, gradient []float32) (loss float64) {
		targets, absolute := targets[:len(y)], targets[len(y)] != 0
		exponentiate(gradient, y)
		for i := 0; !absolute && i < len(y); i += bins {
			lengths, traced := gradient[i:][:bins], vek32.Sum(targets[i:][:bins])
			scale := traced / vek32.Sum(lengths)
			if vek32.MulNumber_Inplace(lengths, scale); traced > 0 {
				loss -= float64(traced) * math.Log(float64(scale))
			}
		}
		loss += float64(vek32.Sum(gradient)) - float64(vek32.Dot(targets, y))
		vek32.Sub_Inplace(gradient, targets)
		return loss
	}
}

// The weights, beside that of the lengths' loss, of the confidence's for a pixel, and of a vector's distance for a
// pixel's length of fibre. They are ours: four times the second did no better.
const (
	confidenceWeight = 0.008
	vectorWeight     = 3
)

// vectorLoss is the distance of each vector from the traced unit vector, times the target's weight, plus the
// cross-entropy of the confidence that the pixel is on structure whose angle is within [graph.Tolerance].
func vectorLoss(y, targets, gradient []float32) (loss float64) {
	near := float32(math.Cos(2 * graph.Tolerance * math.Pi / 180))
	exponentiate(gradient, y)
	likelihood := 1.0
	for i := 0; i < len(y); i += 4 {
		v, t, g := y[i:i+4:i+4], targets[i:i+4:i+4], gradient[i:i+4:i+4]
		da, db := v[0]-t[0], v[1]-t[1]
		distance := float32(math.Sqrt(float64(da*da + db*db + 1e-4))) // rounded off at 0.3°
		weight, odds := vectorWeight*t[2], g[2]
		loss += float64(weight * distance)
		g[0], g[1], g[2], g[3] = weight*da/distance, weight*db/distance, 0, 0
		if t[3] < 0 {
			continue
		}
		along, chance := v[0]*t[0]+v[1]*t[1], 1/(1+odds)
		right := t[3] > 0 && along > 0 && along*along > near*near*(v[0]*v[0]+v[1]*v[1])
		if g[2] = confidenceWeight * (1 - chance); right {
			g[2], chance = -confidenceWeight*chance, odds*chance
		}
		if likelihood *= float64(chance); likelihood < 1e-200 { // one logarithm serves many pixels
			loss, likelihood = loss-confidenceWeight*math.Log(likelihood), 1
		}
	}
	return loss - confidenceWeight*math.Log(likelihood)
}
