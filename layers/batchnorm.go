package layers

import (
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// BatchNorm standardises each channel, the last axis (Ioffe and Szegedy 2015):
//
//	W (x - mean) / √(variance + Epsilon) + B
//
// In training, the mean and variance are the batch's, and each run of the graph
// moves Mean and Var towards them; so only one such graph may run at a time.
// Otherwise they are Mean and Var.
type BatchNorm struct {
	W, B      *Param  // [channels]
	Mean, Var *Param  // statistics, [channels]
	Momentum  float64 // the share of the way that they move; PyTorch's 0.1
	Epsilon   float64 // PyTorch's 1e-5
}

// NewBatchNorm returns a layer with W = 1 and B = 0.
func NewBatchNorm(path string, channels int) *BatchNorm {
	filled := func(name string, value float32, statistic bool) *Param {
		p := NewParam(path+"/"+name, nil, 0, channels)
		for i := range channels {
			p.Data()[i] = value
		}
		p.Statistic = statistic
		return p
	}
	return &BatchNorm{
		W: filled("w", 1, false), B: filled("b", 0, false),
		Mean: filled("mean", 0, true), Var: filled("var", 1, true),
		Momentum: 0.1, Epsilon: 1e-5,
	}
}

// Params returns the weights, then the statistics: see [Trainable].
func (b *BatchNorm) Params() []*Param { return []*Param{b.W, b.B, b.Mean, b.Var} }

// Apply keeps x's shape.
func (b *BatchNorm) Apply(x *G.Node, training bool) *G.Node {
	if training {
		return b.normalise(x, op.Finish{})
	}
	scale, bias := b.fold(x.Graph())
	return op.Shift(op.Gate(x, scale), bias)
}

func (b *BatchNorm) normalise(x *G.Node, f op.Finish) *G.Node {
	g := x.Graph()
	f.Scale, f.Bias = b.W.Node(g), b.B.Node(g)
	running := op.Running{Mean: b.Mean.Node(g), Variance: b.Var.Node(g), Momentum: b.Momentum}
	return op.Normalise(x, b.Epsilon, f, running)
}

// fold returns the scale and bias that the layer comes to outside training.
func (b *BatchNorm) fold(g *G.ExprGraph) (scale, bias *G.Node) {
	scale = op.Div(b.W.Node(g), G.Must(G.Sqrt(op.Plus(b.Var.Node(g), float32(b.Epsilon)))))
	return scale, op.Sub(b.B.Node(g), op.Mul(b.Mean.Node(g), scale))
}
