package layers

import "github.com/striate/striate/layers/op"

// An Activation is a function of each element. The zero one changes nothing.
type Activation = op.Activation

// The activations.
const (
	ReLU    = op.ReLU    // max(x, 0)
	SiLU    = op.SiLU    // x sigmoid(x)
	Sigmoid = op.Sigmoid // 1 / (1 + exp(-x))
)
