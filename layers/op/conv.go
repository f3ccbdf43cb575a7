package op

import (
	"slices"
	"sync"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/conv"
	"github.com/striate/striate/internal/kernel"
)

// A Window is how a filter moves down the rows, then along the columns. The
// lengths of its axes come from the image.
type Window [2]conv.Axis

// over returns the shape of the window's sweep over x, [N, H, W, C].
func (w Window) over(x *G.Node, kind string, outputs, groups int) (conv.Shape, tensor.Shape) {
	need(x.Dims() == 4, kind, x)
	w[0].In, w[1].In = x.Shape()[1], x.Shape()[2]
	s := conv.Shape{Images: x.Shape()[0], Y: w[0], X: w[1], In: last(x), Out: outputs, Groups: groups}
	if err := s.Check(); err != nil {
		panic(kind + ": " + err.Error())
	}
	return s, tensor.Shape{s.Images, s.Y.Out(), s.X.Out(), outputs}
}

// ints are the size, stride, padding, dilation and wrapping of one axis, then of the other.
func (w Window) ints() (ints []int) {
	for _, a := range w {
		ints = append(ints, a.Size, a.Stride, a.Pad, a.Dilation, flag(a.Wrap))
	}
	return ints
}

func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}

// A Finish turns z into Act(z Scale + Bias + Residual). Scale and Bias have a
// number for each channel. Any node may be nil.
type Finish struct {
	Scale, Bias, Residual *G.Node
	Act                   kernel.Activation
}

func present(nodes ...*G.Node) G.Nodes {
	return slices.DeleteFunc(nodes, func(x *G.Node) bool { return x == nil })
}

func (f Finish) fits(shape tensor.Shape) bool {
	return !slices.ContainsFunc(present(f.Scale, f.Bias), func(x *G.Node) bool { return size(x) != shape[len(shape)-1] }) &&
		(f.Residual == nil || slices.Equal(f.Residual.Shape(), shape))
}

// Conv convolves x, [N, H, W, C], with the filters w, [rows, columns, C/groups, outputs].
//
// Its inputs are x, w, and what there is of the scale, bias and residual. Its Ints
// are the window's, the groups, then 1 or 0 for each of those three and for rectifying.
func Conv(x, w *G.Node, window Window, groups int, f Finish) *G.Node {
	if act := f.Act; act > kernel.ReLU {
		f.Act = kernel.Linear
		return Activate(Conv(x, w, window, groups, f), act)
	}
	s, shape := window.over(x, "conv", last(w), groups)
	inputs := present(x, w, f.Scale, f.Bias, f.Residual)
	need(slices.Equal(w.Shape(), tensor.Shape{s.Y.Size, s.X.Size, s.In / groups, s.Out}) && f.fits(shape), "conv", inputs...)
	plan := sync.OnceValue(s.Forward)
	return Op{
		Kind: "conv", Shape: shape,
		Ints: append(window.ints(), groups, flag(f.Scale != nil), flag(f.Bias != nil), flag(f.Residual != nil), int(f.Act)),
		Run: func(out []float32, in Args) {
			of := func(x *G.Node) []float32 {
				if x == nil {
					return nil
				}
				return in.Floats(slices.Index(inputs, x))
			}
			plan()(out, of(x), of(w), kernel.Finish{Scale: of(f.Scale), Bias: of(f.Bias), Addend: of(f.Residual), Rectify: f.Act == kernel.ReLU})
		},
		Diff: func(_ G.Nodes, y, dy *G.Node) G.Nodes {
			if f.Act == kernel.ReLU {
				dy = activateBack(y, dy, kernel.ReLU)
			}
			var d Finish
			if f.Residual != nil {
				d.Residual = dy
			}
			if f.Bias != nil {
				d.Bias = channelSums(dy)
			}
			if f.Scale != nil {
				d.Scale = channelSums(Mul(dy, Conv(x, w, window, groups, Finish{})))
				dy = Gate(dy, f.Scale)
			}
			return present(planned(x, s.InputGradient, dy, w), planned(w, s.WeightGradient, x, dy), d.Scale, d.Bias, d.Residual)
		},
	}.Apply(inputs...)
}

// planned is the gradient for x. It is planned at its first run, since many are never wanted.
func planned(x *G.Node, plan func() conv.Gradient, a, b *G.Node) *G.Node {
	once := sync.OnceValue(plan)
	return Op{Kind: "conv'", Shape: x.Shape(), Run: func(out []float32, in Args) { once()(out, in.Floats(0), in.Floats(1)) }}.Apply(a, b)
}

func (w Window) pooling(x *G.Node, kind string) (conv.Shape, tensor.Shape) {
	for _, a := range w {
		if 2*a.Pad > a.Size || a.Dilation != 1 {
			panic(kind + ": a window can have no dilation, and no more padding than half its size")
		}
	}
	return w.over(x, kind, last(x), last(x))
}

// MaxPool is the largest of each window, in each channel. Its Ints are the
// window's, and what it pools is its last input.
func MaxPool(x *G.Node, window Window) *G.Node { return maxPool(x, window).Apply(x) }

func maxPool(x *G.Node, window Window) Op {
	s, shape := window.pooling(x, "max pool")
	forward, backward := s.MaxPool()
	return Op{
		Kind: "max pool", Ints: window.ints(), Shape: shape,
		Run: func(out []float32, in Args) { forward(out, in.Floats(len(in)-1)) },
		Diff: func(_ G.Nodes, y, dy *G.Node) G.Nodes {
			return G.Nodes{Op{Kind: "max pool'", Shape: x.Shape(), Run: func(out []float32, in Args) {
				backward(out, in.Floats(0), in.Floats(1), in.Floats(2))
			}}.Apply(x, y, dy)}
		},
	}
}

// PooledConv is MaxPool of a Conv with a bias. Where there are few input
// channels, it takes the gradients of w and the bias straight from the pools' winners.
func PooledConv(x, w, bias *G.Node, window Window, groups int, pool Window) *G.Node {
	z := Conv(x, w, window, groups, Finish{Bias: bias})
	s, _ := window.over(x, "conv", last(w), groups)
	if !s.GainsFromPooling() {
		return MaxPool(z, pool)
	}
	o := maxPool(z, pool)
	back := o.Diff
	o.Fixed, o.Diff = 1, func(_ G.Nodes, y, dy *G.Node) G.Nodes {
		pools, _ := pool.pooling(z, "max pool")
		plan := s.PooledGradient(pools)
		dw := Op{Kind: "pooled conv'", Shape: w.Shape(), Run: func(out []float32, in Args) {
			plan(out, in.Floats(0), in.Floats(1), in.Floats(2), in.Floats(3))
		}}.Apply(x, z, y, dy)
		return G.Nodes{planned(x, s.InputGradient, back(nil, y, dy)[0], w), dw, channelSums(dy)}
	}
	return o.Apply(x, w, bias, z)
}

// AveragePool is the mean of each window, its padding included, in each channel.
func AveragePool(x *G.Node, window Window) *G.Node {
	s, _ := window.pooling(x, "average pool")
	area := s.Y.Size * s.X.Size
	w := Constant(x.Graph(), slices.Repeat([]float32{1 / float32(area)}, area*s.In), s.Y.Size, s.X.Size, 1, s.In)
	return Conv(x, w, window, s.In, Finish{})
}
