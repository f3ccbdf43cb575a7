package hmax

import (
	"math"
	"slices"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// sharpness turns the objects' scores into logits, until a calibration knows better.
const sharpness = 10

// A Calibration turns each object's score into its logit: slope × score + offset.
// It lets a varied class, whose scores are all low, compete with a uniform one.
type Calibration struct{ Slopes, Offsets *layers.Param }

// NewCalibration returns one that is yet to be fitted.
func NewCalibration(objects int) *Calibration {
	return calibration(slices.Repeat([]float32{sharpness}, objects), make([]float32, objects))
}

func calibration(slopes, offsets []float32) *Calibration {
	return &Calibration{
		Slopes:  &layers.Param{Path: "it/slopes", Value: op.Tensor(slopes, len(slopes)), Statistic: true},
		Offsets: &layers.Param{Path: "it/offsets", Value: op.Tensor(offsets, len(offsets)), Statistic: true},
	}
}

// Apply maps scores, [images, objects], to logits.
func (c *Calibration) Apply(scores *G.Node) *G.Node {
	slopes := op.Repeat(op.Reshape(c.Slopes.Node(scores.Graph()), 1, -1), scores.Shape()[0])
	return op.Shift(op.Mul(scores, op.Reshape(slopes, scores.Shape()...)), c.Offsets.Node(scores.Graph()))
}

// withObject returns a copy with one more object, which is given the others' mean.
func (c *Calibration) withObject() *Calibration {
	extended := func(p *layers.Param) []float32 { return append(slices.Clone(p.Data()), vek32.Mean(p.Data())) }
	return calibration(extended(c.Slopes), extended(c.Offsets))
}

// fit takes the scores that each view has when it is left out, and makes the views' owners most likely.
// An object's slope is sharpness × exp(shared + own). Objects weigh alike, however many views they have.
// One with a single view cannot be tested so, and gets the shared slope.
func (c *Calibration) fit(leftOut *mat.Dense, owners, counts []int) {
	n := len(counts)
	// The unknowns are each object's own, then its offset, then shared. Gaussian priors hold them near 0,
	// with precisions that were set on validation pictures.
	precisions := slices.Concat(slices.Repeat([]float64{4}, n), slices.Repeat([]float64{0.4}, n), []float64{1})
	slope := func(x []float64, object int) float64 { return sharpness * math.Exp(x[2*n]+x[object]) }
	loss := func(grad, x []float64) float64 {
		total := floats.Dot(floats.MulTo(grad, precisions, x), x) / 2
		logits := make([]float64, n)
		for view, owner := range owners {
			if counts[owner] == 1 {
				continue
			}
			scores, weight := leftOut.RawRowView(view), float64(len(owners))/float64(n*counts[owner])
			for k, score := range scores {
				if logits[k] = slope(x, k)*score + x[n+k]; counts[k] == 1 {
					logits[k] = math.Inf(-1)
				}
			}
			norm := floats.LogSumExp(logits)
			total += weight * (norm - logits[owner])
			for k, score := range scores {
				pull := weight * math.Exp(logits[k]-norm)
				if k == owner {
					pull -= weight
				}
				grad[k] += pull * slope(x, k) * score
				grad[n+k] += pull
				grad[2*n] += pull * slope(x, k) * score
			}
		}
		return total
	}
	x := make([]float64, len(precisions))
	problem := optimize.Problem{
		Func: func(x []float64) float64 { return loss(make([]float64, len(x)), x) },
		Grad: func(grad, x []float64) { loss(grad, x) },
	}
	// A line search that stalls at the minimum is an error, but still gives the best place found.
	limits := &optimize.Settings{GradientThreshold: 1e-4, MajorIterations: 100}
	if best, _ := optimize.Minimize(problem, x, limits, &optimize.LBFGS{}); best != nil {
		x = best.X
	}
	for k := range n {
		c.Slopes.Data()[k], c.Offsets.Data()[k] = float32(slope(x, k)), float32(x[n+k])
	}
}
