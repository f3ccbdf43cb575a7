package cnn

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// An inverted is an inverted residual block, and how many times it comes.
type inverted struct{ expansion, size, stride, outputs, times int }

// efficientNet is EfficientNet-B0 (Tan and Le 2019), with torchvision's rates of dropout.
func efficientNet(b *builder) int {
	const blocks, deepestDrop = 16, 0.2
	stem := unit{outputs: 32, size: 3, stride: 2, activation: layers.SiLU}
	b.add("features/0", chain(b.sequential("features/0", stem)))
	depth := 0.0
	for i, block := range []inverted{ // the paper's Table 1
		{1, 3, 1, 16, 1}, {6, 3, 2, 24, 2}, {6, 5, 2, 40, 2}, {6, 3, 2, 80, 3},
		{6, 5, 1, 112, 3}, {6, 5, 2, 192, 4}, {6, 3, 1, 320, 1},
	} {
		for j := range block.times {
			b.inverted(fmt.Sprintf("features/%d/%d", i+1, j), block, deepestDrop*depth/blocks)
			block.stride, depth = 1, depth+1
		}
	}
	b.add("features/8", chain(b.sequential("features/8", unit{outputs: 1280, size: 1, activation: layers.SiLU})))
	b.add("avgpool", average)
	b.stages = append(b.stages, layers.Dropout{Path: "classifier/0", Rate: 0.2}.Apply)
	return b.channels
}

// sequential numbers a convolution and its norm, as torchvision does.
func (b *builder) sequential(path string, u unit) *layers.Conv {
	u.path, u.norm = path+"/0", path+"/1"
	return b.conv(u)
}

// inverted widens, filters each channel, excites and narrows. If that keeps the
// shape, it is added to its input, but for the images that drop it.
func (b *builder) inverted(path string, block inverted, drop float64) {
	inputs, wide := b.channels, block.expansion*b.channels
	var convs []*layers.Conv
	part := func(i int) string { return fmt.Sprint(path, "/block/", len(convs)+i) }
	if wide > inputs {
		convs = append(convs, b.sequential(part(0), unit{outputs: wide, size: 1, activation: layers.SiLU}))
	}
	depthwise := unit{outputs: wide, size: block.size, stride: block.stride, depthwise: true, activation: layers.SiLU}
	convs = append(convs, b.sequential(part(0), depthwise))
	excite := layers.NewExcitation(part(0), b.r, wide, inputs/4)
	b.params = append(b.params, excite.Params()...)
	narrow := b.sequential(part(1), unit{outputs: block.outputs, size: 1})
	b.add(path, func(x, seeds *G.Node) *G.Node {
		y := excite.Apply(chain(convs...)(x, seeds))
		switch {
		case block.stride > 1 || block.outputs != inputs:
			return narrow.Apply(y, seeds != nil)
		case seeds == nil:
			return narrow.Residual(y, x, false)
		}
		return op.Add(layers.Dropout{Path: path, Rate: drop, Whole: true}.Apply(narrow.Apply(y, true), seeds), x)
	})
}
