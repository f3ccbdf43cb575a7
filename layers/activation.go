package layers

import (
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op"
)

// An Activation is a function of each element. The zero one changes nothing.
type Activation int

// The activations.
const (
	ReLU    = Activation(kernel.ReLU)    // max(x, 0)
	SiLU    = Activation(kernel.SiLU)    // x sigmoid(x)
	Sigmoid = Activation(kernel.Sigmoid) // 1 / (1 + exp(-x))
)

func (a Activation) kernel() kernel.Activation { return kernel.Activation(a) }

// Apply keeps x's shape.
func (a Activation) Apply(x *G.Node) *G.Node { return op.Activate(x, a.kernel()) }
