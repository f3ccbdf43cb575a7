package layers

import "github.com/striate/striate/layers/op"

// An Activation is a function of each element. The zero one is [Identity].
type Activation = op.Activation

// The activations.
const (
	Identity = op.Identity // x
	ReLU     = op.ReLU     // max(x, 0)
	SiLU     = op.SiLU     // x sigmoid(x)
	Sigmoid  = op.Sigmoid  // 1 / (1 + exp(-x))
)
