package op

import (
	"math"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/conv"
	"github.com/striate/striate/internal/kernel"
)

// Running are statistics, [C], that follow the batches that [Normalise] sees. Each run of the graph moves the values
// of these input nodes, in place, towards the batch's.
type Running struct {
	Mean, Variance *G.Node // the variance is unbiased
	Momentum       float64 // the share of the way that they move
}

// Normalise is batch norm in training. It gives each channel of x a mean of 0 and a variance of 1 over the batch,
// then finishes it; f needs a scale and a bias.
func Normalise(x *G.Node, epsilon float64, f Finish, running Running) *G.Node {
	if f.Residual != nil && !f.Act.fuses() {
		return Activate(Normalise(x, epsilon, f.linear(), running), f.Act)
	}
	inputs := append(G.Nodes{x}, f.nodes()...)
	need(f.Scale != nil && f.Bias != nil && f.fits(x.Shape()), "normalise", inputs...)
	n := last(x)
	return Op{
		Kind: "normalise", Shape: x.Shape(), Fixed: 1,
		Run: func(out []float32, in Args) {
			s := fitted(in.Floats(0), in.Floats(len(in)-1), f.Act)
			s.Y = f.values(in[1:]).Addend
			conv.Map(kernel.Rows.Affine, s, out)
		},
		Diff: func(in G.Nodes, y, dy *G.Node) G.Nodes {
			x, fit, act := in[0], in[len(in)-1], f.Act
			if f.Residual != nil {
				dy, act = act.back(y, dy), Identity
			}
			sums := normaliseSums(x, dy, fit, act)
			dx := Op{Kind: "normalise'", Shape: x.Shape(), Run: func(out []float32, in Args) {
				s := fitted(in.Floats(0), in.Floats(2), act)
				s.Y, s.C, s.D = in.Floats(1), in.Floats(3)[2*n:], in.Floats(3)[3*n:]
				conv.Map(kernel.Rows.Slope, s, out)
			}}.Apply(x, dy, fit, sums)
			return G.Nodes{dx, Columns(sums, n, 2*n), Columns(sums, 0, n), dy}[:len(in)-1]
		},
	}.Apply(append(inputs, fitChannels(x, epsilon, f, running))...)
}

// fitChannels gives four rows: a and b, such that a x + b is x normalised,
// scaled and biased; the mean; and the inverse of the standard deviation.
func fitChannels(x *G.Node, epsilon float64, f Finish, running Running) *G.Node {
	n, count := last(x), float64(rowsOf(x))
	follow := func(statistic *float32, value float64) {
		*statistic += float32(running.Momentum * (value - float64(*statistic)))
	}
	return Op{Kind: "fit channels", Shape: tensor.Shape{4 * n}, Fixed: 5, Run: func(out []float32, in Args) {
		x, scale, bias, means, variances := in.Floats(0), in.Floats(1), in.Floats(2), in.Floats(3), in.Floats(4)
		// Moments about a pixel's value do not cancel, as those about 0 can.
		conv.Total(kernel.Rows.Moments, kernel.Rows{X: x, C: x, N: n}, out)
		for c := range n {
			offset := float64(out[c]) / count
			mean := float64(x[c]) + offset
			variance := max(0, float64(out[n+c])/count-offset*offset)
			inverse := 1 / math.Sqrt(variance+epsilon)
			a := float64(scale[c]) * inverse
			out[c], out[n+c] = float32(a), bias[c]-float32(a*mean)
			out[2*n+c], out[3*n+c] = float32(mean), float32(inverse)
			follow(&means[c], mean)
			follow(&variances[c], variance*count/max(count-1, 1))
		}
	}}.Apply(x, f.Scale, f.Bias, running.Mean, running.Variance)
}

// fitted is x under the rows of fitChannels.
func fitted(x, fit []float32, act Activation) kernel.Rows {
	n := len(fit) / 4
	return kernel.Rows{X: x, A: fit, B: fit[n:], C: fit[2*n:], N: n, Act: kernel.Activation(act)}
}

// normaliseSums gives four rows: the gradients of the bias and of the scale,
// then c and d, such that dx = a g + c x + d.
func normaliseSums(x, dy, fit *G.Node, act Activation) *G.Node {
	n, count := last(x), float32(rowsOf(x))
	return Op{Kind: "normalise sums", Shape: tensor.Shape{4 * n}, Run: func(out []float32, in Args) {
		s := fitted(in.Floats(0), in.Floats(2), act)
		s.Y = in.Floats(1)
		conv.Total(kernel.Rows.Sums, s, out)
		for c, inverse := range in.Floats(2)[3*n:] {
			out[n+c] *= inverse
			out[2*n+c] = -s.A[c] * inverse * out[n+c] / count
			out[3*n+c] = -s.A[c]*out[c]/count - out[2*n+c]*s.C[c]
		}
	}}.Apply(x, dy, fit)
}
