package op

import (
	"slices"
	"sync"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/conv"
	"github.com/striate/striate/layers/op/onnx"
)

// A Filtering is how the filters of a [Conv] meet its images.
type Filtering struct {
	Window Window
	Groups int // of channels, each filtered apart from the others
	// BFloat16 lets wide layers round the factors of their products to 8 significant bits, on processors where that is
	// quicker. Sums, results and the ONNX form stay float32.
	BFloat16 bool
}

// over is [Window.over] for a convolution by w.
func (how Filtering) over(x, w *G.Node) (conv.Shape, tensor.Shape) {
	s, shape := how.Window.over(x, "conv", last(w), how.Groups)
	s.BFloat16 = how.BFloat16
	return s, shape
}

// Conv convolves x, [N, H, W, C], with the filters w, [rows, columns, C/groups, outputs], and finishes the sums.
func Conv(x, w *G.Node, how Filtering, f Finish) *G.Node {
	if !f.Act.fuses() {
		return Activate(Conv(x, w, how, f.linear()), f.Act)
	}
	s, shape := how.over(x, w)
	inputs := append(G.Nodes{x, w}, f.nodes()...)
	filters := tensor.Shape{s.Y.Size, s.X.Size, s.In / s.Groups, s.Out}
	need(slices.Equal(w.Shape(), filters) && f.fits(shape), "conv", inputs...)
	plan := sync.OnceValue(s.Forward)
	return Op{
		Kind: "conv", Shape: shape,
		Run: func(out []float32, in Args) { plan()(out, in.Floats(0), in.Floats(1), f.values(in[2:])) },
		Diff: func(in G.Nodes, y, dy *G.Node) G.Nodes {
			x, w := in[0], in[1]
			scale, bias, residual := unpack(f, in[2:])
			dy = f.Act.back(y, dy)
			var d Finish
			if residual != nil {
				d.Residual = dy
			}
			if bias != nil {
				d.Bias = channelSums(dy)
			}
			if scale != nil {
				d.Scale = channelSums(Mul(dy, Conv(x, w, how, Finish{})))
				dy = Gate(dy, scale)
			}
			dx, dw := planned(x, s.InputGradient, dy, w), planned(w, s.WeightGradient, x, dy)
			return append(G.Nodes{dx, dw}, d.nodes()...)
		},
		ONNX: func(in []onnx.Value) onnx.Value {
			y := slideONNX("Conv", s, in[0], in[1].Transpose(3, 2, 0, 1), onnx.Attr("group", s.Groups))
			scale, bias, residual := unpack(f, in[2:])
			if scale.Exists() {
				y = y.Mul(scale.Reshape(1, s.Out, 1, 1))
			}
			if bias.Exists() {
				y = y.Add(bias.Reshape(1, s.Out, 1, 1))
			}
			if residual.Exists() {
				y = y.Add(channelsFirst(residual))
			}
			return channelsLast(f.Act.onnx(y))
		},
	}.Apply(inputs...)
}

// planned is the gradient for x, from a and b. It is planned at its first run, since many are never wanted.
func planned(x *G.Node, plan func() conv.Gradient, a, b *G.Node) *G.Node {
	once := sync.OnceValue(plan)
	return Op{Kind: "conv'", Shape: x.Shape(), Run: func(out []float32, in Args) {
		once()(out, in.Floats(0), in.Floats(1))
	}}.Apply(a, b)
}

// MaxPool is the largest of each window, in each channel.
func MaxPool(x *G.Node, window Window) *G.Node { return maxPool(x, window).Apply(x) }

// maxPool pools its last input, which is shaped as x.
func maxPool(x *G.Node, window Window) Op {
	s, shape := window.pooling(x, "max pool")
	forward, backward := s.MaxPool()
	back := Op{Kind: "max pool'", Shape: x.Shape(), Run: func(out []float32, in Args) {
		backward(out, in.Floats(0), in.Floats(1), in.Floats(2))
	}}
	return Op{
		Kind: "max pool", Shape: shape,
		Run:  func(out []float32, in Args) { forward(out, in.Floats(len(in)-1)) },
		Diff: func(in G.Nodes, y, dy *G.Node) G.Nodes { return G.Nodes{back.Apply(in[len(in)-1], y, dy)} },
		ONNX: func(in []onnx.Value) onnx.Value { return channelsLast(slideONNX("MaxPool", s, in[len(in)-1])) },
	}
}

// PooledConv is MaxPool of a Conv with a bias. Where there are few input
// channels, it takes the gradients of w and the bias straight from the pools' winners.
func PooledConv(x, w, bias *G.Node, how Filtering, pool Window) *G.Node {
	z := Conv(x, w, how, Finish{Bias: bias})
	s, _ := how.over(x, w)
	if !s.GainsFromPooling() {
		return MaxPool(z, pool)
	}
	o := maxPool(z, pool)
	poolBack := o.Diff
	o.Fixed = 1 // the gradient passes over z
	o.Diff = func(in G.Nodes, y, dy *G.Node) G.Nodes {
		x, w, z := in[0], in[1], in[3]
		pools, _ := pool.pooling(z, "max pool")
		plan := s.PooledGradient(pools)
		dw := Op{Kind: "pooled conv'", Shape: w.Shape(), Run: func(out []float32, in Args) {
			plan(out, in.Floats(0), in.Floats(1), in.Floats(2), in.Floats(3))
		}}.Apply(x, z, y, dy)
		dz := poolBack(in, y, dy)[0]
		return G.Nodes{planned(x, s.InputGradient, dz, w), dw, channelSums(dy)}
	}
	return o.Apply(x, w, bias, z)
}

// AveragePool is the mean of each window, its padding included, in each channel.
func AveragePool(x *G.Node, window Window) *G.Node {
	s, _ := window.pooling(x, "average pool")
	area := s.Y.Size * s.X.Size
	w := Constant(x.Graph(), slices.Repeat([]float32{1 / float32(area)}, area*s.In), s.Y.Size, s.X.Size, 1, s.In)
	return Conv(x, w, Filtering{Window: window, Groups: s.In}, Finish{})
}
