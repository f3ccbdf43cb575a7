package train

import (
	"fmt"
	"math"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers/op"
)

// CrossEntropy is the mean of -log softmax(logits)[class], a scalar, for a graph
// of your own. logits are [batch, classes], and classes is [batch] whole numbers
// as float32. Unlike gorgonia's softmax, it does not overflow.
func CrossEntropy(logits, classes *G.Node) *G.Node {
	column := op.Reshape(classes, logits.Shape()[0], 1)
	return G.Must(G.Mean(lossOf(crossEntropy, logits, op.Concat(column, column))))
}

// totalLoss is each image's loss, [batch]: that of the model's readout, if it has classes, and those that it declares.
func totalLoss(spec graph.Spec, p *graph.Pass, outputs *G.Node) *G.Node {
	var terms G.Nodes
	if len(spec.Classes) > 0 {
		terms = append(terms, lossOf(readoutLoss(spec, outputs), outputs, p.Targets()))
	}
	for _, q := range p.Questions {
		terms = append(terms, lossOf(crossEntropy, q.Logits, op.Concat(q.Class, q.Class)))
	}
	for _, loss := range p.Losses {
		if loss.Shape().TotalSize() != p.Shape.Batch || loss.IsScalar() {
			panic(fmt.Sprintf("each of Pass.Losses must be [batch], a number an image, not %v", loss.Shape()))
		}
		terms = append(terms, op.Reshape(loss, p.Shape.Batch))
	}
	if len(terms) == 0 {
		panic(spec.Name + " has nothing to learn from: it has no classes, and Forward adds nothing to Pass.Losses")
	}
	total := terms[0]
	for _, term := range terms[1:] {
		total = op.Add(total, term)
	}
	return total
}

// A rowLoss is the loss of one image's outputs y. It writes their gradient to grad.
type rowLoss func(y []float32, class int, angle float64, grad []float32) float64

func readoutLoss(spec graph.Spec, outputs *G.Node) rowLoss {
	switch {
	case spec.Readout == graph.Axis:
		return axisLoss
	case outputs.Dims() != 2 || outputs.Shape()[1] != len(spec.Classes):
		panic(fmt.Sprintf("%s has %d classes, but Forward gives %v", spec.Name, len(spec.Classes), outputs.Shape()))
	case spec.Loss == graph.SquaredError:
		return squaredError
	case spec.Loss == graph.CrossEntropy || spec.Loss == "":
		return crossEntropy
	}
	panic(settings.Unknown("loss", string(spec.Loss), []string{string(graph.CrossEntropy), string(graph.SquaredError)}))
}

// lossOf gives each image's loss, [batch], from a model's outputs and the
// targets, [batch, 2]: the class, which is -1 for none, and the angle.
func lossOf(row rowLoss, outputs, targets *G.Node) *G.Node {
	width := outputs.Shape()[1]
	each := func(in op.Args, i int, grad []float32) float64 {
		target := in.Floats(len(in) - 1)[2*i:]
		return row(in.Floats(0)[i*width:][:width], int(target[0]), float64(target[1]), grad)
	}
	forward := func(out []float32, in op.Args) {
		unused := make([]float32, width)
		for i := range out {
			out[i] = float32(each(in, i, unused))
		}
	}
	backward := func(out []float32, in op.Args) {
		for i, scale := range in.Floats(1) {
			grad := out[i*width:][:width]
			each(in, i, grad)
			for j := range grad {
				grad[j] *= scale
			}
		}
	}
	return op.Op{
		Kind: "loss", Shape: tensor.Shape{outputs.Shape()[0]}, Fixed: 1, Run: forward,
		Diff: func(in G.Nodes, _, dy *G.Node) G.Nodes {
			return G.Nodes{op.Op{Kind: "loss'", Shape: in[0].Shape(), Run: backward}.Apply(in[0], dy, in[1])}
		},
	}.Apply(outputs, targets)
}

// squaredError is ½ Σ (p - t)², for p = softmax(y) and t = 1 at the class. An image with no class teaches nothing.
func squaredError(y []float32, class int, _ float64, grad []float32) float64 {
	if class < 0 {
		clear(grad)
		return 0
	}
	p := grad // until it is overwritten
	op.SoftmaxRow(p, y)
	miss := func(k int) float64 {
		if k == class {
			return float64(p[k]) - 1
		}
		return float64(p[k])
	}
	var loss, meanMiss float64
	for k := range p {
		loss += miss(k) * miss(k) / 2
		meanMiss += float64(p[k]) * miss(k)
	}
	for k := range p {
		grad[k] = p[k] * float32(miss(k)-meanMiss)
	}
	return loss
}

// crossEntropy is -log softmax(y)[class]. An image with no class teaches nothing.
func crossEntropy(y []float32, class int, _ float64, grad []float32) float64 {
	if class < 0 {
		clear(grad)
		return 0
	}
	op.SoftmaxRow(grad, y)
	top := 0
	for j := range y {
		if y[j] > y[top] {
			top = j
		}
	}
	loss := float64(y[top]-y[class]) - math.Log(float64(grad[top])) // finite even where the class's own share is 0
	grad[class]--
	return loss
}

// axisLoss is e/10 + 0.3 log(1 + e) for an error of e degrees, plus the
// cross-entropies of the two logits. The logarithm keeps up the pull on errors
// that are already small, as a grating's are.
//
// Each further vector adds 0.35 log(1 + e/4), which all but gives up on an image
// that its pathway cannot see.
func axisLoss(y []float32, class int, angle float64, grad []float32) float64 {
	clear(grad)
	loss := logistic(y[2], class >= 0, &grad[2])
	if class < 0 {
		return loss
	}
	e := angleError(y, angle, grad, func(e float64) float64 { return 0.1 + 0.3/(1+e) })
	loss += e/10 + 0.3*math.Log1p(e) + logistic(y[3], e < graph.Tolerance, &grad[3])
	for i := 4; i < len(y); i += 2 {
		e := angleError(y[i:], angle, grad[i:], func(e float64) float64 { return 0.35 / (4 + e) })
		loss += 0.35 * math.Log1p(e/4)
	}
	return loss
}

// angleError is the error, in degrees and rounded off at 0, of the vector that y
// starts with. It writes the gradient of a loss that has the given slope.
func angleError(y []float32, angle float64, grad []float32, slope func(e float64) float64) float64 {
	const perRadian = 90 / math.Pi // of the doubled angle
	a, b := float64(y[0]), float64(y[1])
	miss := math.Remainder(math.Atan2(b, a)*perRadian-angle, 180)
	e := math.Hypot(miss, 0.3)
	// The floor under the length bounds the gradient of a vector that has cancelled.
	pull := slope(e) * miss / e * perRadian / max(a*a+b*b, 0.01)
	grad[0], grad[1] = float32(-b*pull), float32(a*pull)
	return e
}

func logistic(logit float32, truth bool, grad *float32) float64 {
	sign := 1.0
	if truth {
		sign = -1
	}
	z := sign * float64(logit)
	*grad = float32(sign / (1 + math.Exp(-z)))
	return max(z, 0) + math.Log1p(math.Exp(-math.Abs(z)))
}
