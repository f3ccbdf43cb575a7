package cnn

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers"
)

// A branch lists the convolutions of a residual block.
type branch func(width, stride int) []unit

func basic(width, stride int) []unit {
	return []unit{{outputs: width, size: 3, stride: stride}, {outputs: width, size: 3}}
}

// bottleneck strides in its middle, as torchvision's does and the original does not.
func bottleneck(width, stride int) []unit {
	return []unit{{outputs: width, size: 1}, {outputs: width, size: 3, stride: stride}, {outputs: 4 * width, size: 1}}
}

// resnet is the network of He et al. (2016), with so many blocks at each of four sizes.
func resnet(units branch, blocks ...int) func(*builder) int {
	return func(b *builder) int {
		stem := unit{path: "conv1", norm: "bn1", outputs: 64, size: 7, stride: 2, activation: layers.ReLU}
		b.add("conv1", chain(b.conv(stem)))
		pool := layers.Window{Size: 3, Stride: 2, Pad: 1, Wrap: b.wrap}
		b.add("maxpool", func(x, _ *G.Node) *G.Node { return layers.MaxPool(x, pool) })
		for i, n := range blocks {
			for j := range n {
				stride := 1
				if i > 0 && j == 0 {
					stride = 2
				}
				b.residual(fmt.Sprintf("layer%d/%d", i+1, j), units(64<<i, stride), stride)
			}
		}
		b.add("avgpool", average)
		return b.channels
	}
}

// residual adds ReLU(branch(x) + x), where x is projected if the branch changes its shape.
func (b *builder) residual(path string, units []unit, stride int) {
	inputs, outputs, shortcut := b.channels, units[len(units)-1].outputs, chain()
	if stride > 1 || inputs != outputs {
		shortcut = chain(b.sequential(path+"/downsample", unit{outputs: outputs, size: 1, stride: stride}))
		b.channels = inputs
	}
	var convs []*layers.Conv
	for i, u := range units {
		u.path, u.norm, u.activation = fmt.Sprint(path, "/conv", i+1), fmt.Sprint(path, "/bn", i+1), layers.ReLU
		convs = append(convs, b.conv(u))
	}
	first, last := chain(convs[:len(convs)-1]...), convs[len(convs)-1]
	b.add(path, func(x, seeds *G.Node) *G.Node {
		return last.Residual(first(x, seeds), shortcut(x, seeds), seeds != nil)
	})
}
