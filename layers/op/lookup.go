package op

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op/onnx"
)

// Lookup sums tabulated responses over patches. Each image's codes are square
// planes of bytes, one after another, plane i being side*blocks[i] wide. table
// is [256, len(blocks)*F]: the response to each code on each plane. The result
// is [N, side*side, F].
func Lookup(table, codes *G.Node, side int, blocks []int) *G.Node {
	images, width, length := codes.Shape()[0], last(table)/len(blocks), 0
	for _, b := range blocks {
		length += side * b * side * b
	}
	need(size(table) == 256*width*len(blocks) && size(codes) == images*length, "lookup", table, codes)
	// A plane at a time, so that its part of the table stays in cache.
	sweep := func(move func(kernel.Cells, []float32, []float32, []uint8), cells, table []float32, codes []uint8) {
		for i, b := range blocks {
			p := kernel.Cells{Side: side, Block: b, Width: width, Stride: width * len(blocks)}
			for n := range images {
				move(p, cells[n*side*side*width:], table[i*width:], codes[n*length:])
			}
			codes = codes[side*b*side*b:]
		}
	}
	back := Op{Kind: "lookup'", Shape: table.Shape(), Run: func(out []float32, in Args) {
		clear(out)
		sweep(kernel.Scatter, in.Floats(0), out, in.Bytes(1))
	}}
	return Op{
		Kind: "lookup", Shape: tensor.Shape{images, side * side, width}, Fixed: 1,
		Run: func(out []float32, in Args) {
			clear(out)
			sweep(kernel.Gather, out, in.Floats(0), in.Bytes(1))
		},
		Diff: func(in G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{back.Apply(dy, in[1])} },
		ONNX: func(in []onnx.Value) onnx.Value { return lookupONNX(in[0], in[1].Op("Flatten"), side, width, blocks) },
	}.Apply(table, codes)
}

// lookupONNX gathers each plane's responses with a patch's pixels side by side, and sums them. They are a hundred
// times the size of the codes, so it takes an image at a time.
func lookupONNX(table, codes onnx.Value, side, width int, blocks []int) onnx.Value {
	tables := make([]onnx.Value, len(blocks))
	for i := range tables {
		tables[i] = table.Slice(1, i*width, (i+1)*width)
	}
	sums := codes.Dim(0).Map(func(n onnx.Value) []onnx.Value {
		image := codes.At(0, n).Cast(onnx.Int32)
		sum, start := codes.Graph().Of(onnx.Float, 0), 0
		for i, b := range blocks {
			end := start + side*b*side*b
			plane := image.Slice(0, start, end).Reshape(side, b, side, b)
			patches := plane.Transpose(1, 3, 0, 2).Reshape(b*b, side*side)
			sum = sum.Add(tables[i].At(0, patches).Sum(0))
			start = end
		}
		return []onnx.Value{sum}
	})
	return sums[0].Reshape(-1, side*side, width)
}
