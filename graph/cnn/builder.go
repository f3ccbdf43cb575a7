package cnn

import (
	"math/rand/v2"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers"
)

// A stage is some layers. Its seeds are nil outside training.
type stage func(x, seeds *G.Node) *G.Node

// A builder gathers a network's stages and their weights, in order.
type builder struct {
	r        *rand.Rand
	wrap     layers.Wrap
	bfloat16 bool
	side     int // of the images; the small networks keep it up to date
	channels int // after the last convolution
	stages   []stage
	params   []*layers.Param
}

// add appends a stage, whose output probes find by its path.
func (b *builder) add(path string, s stage) {
	b.stages = append(b.stages, func(x, seeds *G.Node) *G.Node { return layers.Named(path, s(x, seeds)) })
}

// A unit is a convolution that keeps the size of an image but for its stride, with a norm.
type unit struct {
	path, norm            string
	outputs, size, stride int
	depthwise             bool
	activation            layers.Activation
}

func (b *builder) conv(u unit) *layers.Conv {
	groups := 1
	if u.depthwise {
		groups = b.channels
	}
	window := layers.Window{Size: u.size, Stride: u.stride, Pad: u.size / 2, Wrap: b.wrap}
	c := layers.NewConv(u.path, b.r, b.channels, u.outputs, groups, window)
	c.BFloat16 = b.bfloat16
	c.B, c.Norm, c.Activation = nil, layers.NewBatchNorm(u.norm, u.outputs), u.activation
	b.params, b.channels = append(b.params, c.Params()...), u.outputs
	return c
}

// chain applies convolutions in turn.
func chain(convs ...*layers.Conv) stage {
	return func(x, seeds *G.Node) *G.Node {
		for _, c := range convs {
			x = c.Apply(x, seeds != nil)
		}
		return x
	}
}

func average(x, _ *G.Node) *G.Node { return layers.GlobalAveragePool(x) }
