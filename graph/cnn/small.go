package cnn

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// lenet is LeNet-5 (LeCun et al. 1998), with rectifiers and max pooling.
func lenet(b *builder) int {
	features := b.halve(5, 0, 6, 16)
	for i, width := range []int{120, 84} {
		path := fmt.Sprint("fc", i+1)
		d := layers.NewDense(path, b.r, width, true, features)
		b.add(path, func(x, _ *G.Node) *G.Node { return d.Apply(x) })
		b.params, features = append(b.params, d.Params()...), width
	}
	return features
}

func cnn4(b *builder) int { return b.halve(3, 1, 16, 32, 64, 64) }

// halve adds, for each width, a convolution, a rectifier and 2 x 2 max pooling,
// and flattens the result.
func (b *builder) halve(size, pad int, widths ...int) (features int) {
	for i, width := range widths {
		path := fmt.Sprint("conv", i+1)
		c := layers.NewConv(path, b.r, b.channels, width, 1, layers.Window{Size: size, Pad: pad, Wrap: b.wrap})
		c.Activation, c.BFloat16 = layers.ReLU, b.bfloat16
		b.add(path, func(x, _ *G.Node) *G.Node { return c.Pooled(x, layers.Window{Size: 2, Stride: 2}, false) })
		b.params, b.channels, b.side = append(b.params, c.Params()...), width, (b.side+2*pad-size+1)/2
	}
	b.stages = append(b.stages, func(x, _ *G.Node) *G.Node { return layers.Flatten(x) })
	return b.side * b.side * b.channels
}

// cnn6 is made to ignore a shift along wrapped columns, which is a log-polar image's rotation.
// So it ends in the mean over places, its pools overlap, and it halves the columns only twice.
func cnn6(b *builder) int {
	overlapping := func(x *G.Node) *G.Node {
		return layers.MaxPool(x, layers.Window{Size: 3, Stride: 2, Pad: 1, Wrap: b.wrap})
	}
	rowsOnly := func(x *G.Node) *G.Node {
		return op.MaxPool(x, op.Window{{Size: 2, Stride: 2, Dilation: 1}, {Size: 1, Stride: 1, Dilation: 1}})
	}
	pools := []func(*G.Node) *G.Node{0: overlapping, 1: overlapping, 3: rowsOnly, 5: layers.GlobalAveragePool}
	for i, width := range []int{16, 32, 64, 64, 96, 96} {
		path := fmt.Sprint("conv", i+1)
		u := unit{path: path, norm: fmt.Sprint("bn", i+1), outputs: width, size: 3, activation: layers.ReLU}
		b.add(path, chain(b.conv(u)))
		if pools[i] != nil {
			b.add(fmt.Sprint("pool", i+1), func(x, _ *G.Node) *G.Node { return pools[i](x) })
		}
	}
	return b.channels
}
