package op

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/kernel"
)

// Lookup sums tabulated responses over patches. Each image's codes are square
// planes of bytes, one after another, plane i being side*blocks[i] wide. table
// is [256, len(blocks)*F]: the response to each code on each plane. The result
// is [N, side*side, F].
//
// Its Ints are side, then blocks.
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
	return Op{
		Kind: "lookup", Ints: append([]int{side}, blocks...), Shape: tensor.Shape{images, side * side, width}, Fixed: 1,
		Run: func(out []float32, in Args) {
			clear(out)
			sweep(kernel.Gather, out, in.Floats(0), in[1].Uint8s())
		},
		Diff: func(_ G.Nodes, _, dy *G.Node) G.Nodes {
			return G.Nodes{Op{Kind: "lookup'", Shape: table.Shape(), Run: func(out []float32, in Args) {
				clear(out)
				sweep(kernel.Scatter, in.Floats(0), out, in[1].Uint8s())
			}}.Apply(dy, codes)}
		},
	}.Apply(table, codes)
}
