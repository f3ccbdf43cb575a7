package op

import (
	"math"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/conv"
	"github.com/striate/striate/internal/kernel"
)

// Normalise gives each channel of x a mean of 0 and a variance of 1 over the
// batch, then finishes it; f needs a scale and a bias. At each run, track is
// told each channel's mean and unbiased variance.
func Normalise(x *G.Node, epsilon float64, f Finish, track func(channel int, mean, variance float64)) *G.Node {
	if act := f.Act; f.Residual != nil && act > kernel.ReLU {
		f.Act = kernel.Linear
		return Activate(Normalise(x, epsilon, f, track), act)
	}
	inputs := present(x, f.Scale, f.Bias, f.Residual)
	need(f.fits(x.Shape()), "normalise", inputs...)
	n, fit := last(x), fitChannels(x, epsilon, f, track)
	return Op{
		Kind: "normalise", Shape: x.Shape(), Fixed: 1,
		Run: func(out []float32, in Args) {
			s := fitted(in.Floats(0), in.Floats(len(in)-1), f.Act)
			if f.Residual != nil {
				s.Y = in.Floats(3)
			}
			conv.Map(kernel.Sheet.Affine, s, out)
		},
		Diff: func(_ G.Nodes, y, dy *G.Node) G.Nodes {
			act := f.Act
			if f.Residual != nil && act == kernel.ReLU {
				dy, act = activateBack(y, dy, act), kernel.Linear
			}
			sums := normaliseSums(x, dy, fit, act)
			dx := Op{Kind: "normalise'", Shape: x.Shape(), Run: func(out []float32, in Args) {
				s := fitted(in.Floats(0), in.Floats(2), act)
				s.Y, s.C, s.D = in.Floats(1), in.Floats(3)[2*n:], in.Floats(3)[3*n:]
				conv.Map(kernel.Sheet.Slope, s, out)
			}}.Apply(x, dy, fit, sums)
			return G.Nodes{dx, Columns(sums, n, 2*n), Columns(sums, 0, n), dy}[:len(inputs)]
		},
	}.Apply(append(inputs, fit)...)
}

// fitChannels gives four rows: a and b, such that a x + b is x normalised,
// scaled and biased; the mean; and the inverse of the standard deviation.
func fitChannels(x *G.Node, epsilon float64, f Finish, track func(int, float64, float64)) *G.Node {
	n, count := last(x), float64(size(x)/last(x))
	return Op{Kind: "fit channels", Shape: tensor.Shape{4 * n}, Run: func(out []float32, in Args) {
		// Moments about a pixel's value do not cancel, as those about 0 can.
		x, scale, bias := in.Floats(0), in.Floats(1), in.Floats(2)
		conv.Total(kernel.Sheet.Moments, kernel.Sheet{X: x, C: x, N: n}, out)
		for c := range n {
			offset := float64(out[c]) / count
			mean, variance := float64(x[c])+offset, max(0, float64(out[n+c])/count-offset*offset)
			inverse := 1 / math.Sqrt(variance+epsilon)
			a := float64(scale[c]) * inverse
			out[c], out[n+c], out[2*n+c], out[3*n+c] = float32(a), bias[c]-float32(a*mean), float32(mean), float32(inverse)
			track(c, mean, variance*count/max(count-1, 1))
		}
	}}.Apply(x, f.Scale, f.Bias)
}

func fitted(x, fit []float32, act kernel.Activation) kernel.Sheet {
	n := len(fit) / 4
	return kernel.Sheet{X: x, A: fit, B: fit[n:], C: fit[2*n:], N: n, Act: act}
}

// normaliseSums gives four rows: the gradients of the bias and of the scale,
// then c and d, such that dx = a g + c x + d.
func normaliseSums(x, dy, fit *G.Node, act kernel.Activation) *G.Node {
	n, count := last(x), float32(size(x)/last(x))
	return Op{Kind: "normalise sums", Shape: tensor.Shape{4 * n}, Run: func(out []float32, in Args) {
		s := fitted(in.Floats(0), in.Floats(2), act)
		s.Y = in.Floats(1)
		conv.Total(kernel.Sheet.Sums, s, out)
		for c, inverse := range in.Floats(2)[3*n:] {
			out[n+c] *= inverse
			out[2*n+c] = -s.A[c] * inverse * out[n+c] / count
			out[3*n+c] = -s.A[c]*out[c]/count - out[2*n+c]*s.C[c]
		}
	}}.Apply(x, dy, fit)
}

// Shift adds a bias, [C], to each channel of x.
func Shift(x, bias *G.Node) *G.Node {
	return Add(x, Reshape(Repeat(Reshape(bias, 1, -1), size(x)/last(x)), x.Shape()...))
}
