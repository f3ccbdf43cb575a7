package op

import (
	"math"
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op/onnx"
)

// PoolCodes sums tabulated responses over every bank of codes and each 2x2 block of pixels. codes are bytes,
// [N, banks, H, W], and table is [groups, banks, 256, 16]. The result is [N, H/2, W/2, 16 groups].
func PoolCodes(table, codes *G.Node) *G.Node {
	need(codes.Dims() == 4 && table.Dims() == 4, "pool codes", table, codes)
	images, banks, height, width := codes.Shape()[0], codes.Shape()[1], codes.Shape()[2], codes.Shape()[3]
	groups, each := table.Shape()[0], banks*256*kernel.ResponseGroup
	need(size(table) == groups*each && height%2 == 0 && width%2 == 0, "pool codes", table, codes)
	somas := groups * kernel.ResponseGroup
	sweep := func(move func(kernel.Pooling), cells, table []float32, codes []uint8) {
		p := kernel.Pooling{N: width / 2, Banks: banks, CellStride: somas, Plane: height * width}
		for g := range groups {
			for row := range images * height / 2 {
				image, y := row/(height/2), row%(height/2)*2
				p.Cells, p.Table = cells[row*p.N*somas+g*kernel.ResponseGroup:], table[g*each:]
				p.Codes = codes[image*banks*p.Plane+y*width:]
				move(p)
			}
		}
	}
	back := Op{Kind: "pool codes'", Shape: table.Shape(), Run: func(out []float32, in Args) {
		clear(out)
		sweep(kernel.Pooling.Spread, in.Floats(0), out, in.Bytes(1))
	}}
	return Op{
		Kind: "pool codes", Shape: tensor.Shape{images, height / 2, width / 2, somas}, Fixed: 1,
		Run:  func(out []float32, in Args) { sweep(kernel.Pooling.Sum, out, in.Floats(0), in.Bytes(1)) },
		Diff: func(in G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{back.Apply(dy, in[1])} },
		ONNX: func(in []onnx.Value) onnx.Value { return poolCodesONNX(in[0], in[1], banks, somas) },
	}.Apply(table, codes)
}

// poolCodesONNX looks up one corner of the blocks at a time, which needs less memory than all four.
func poolCodesONNX(table, codes onnx.Value, banks, somas int) (sum onnx.Value) {
	table = table.Transpose(1, 2, 0, 3).Reshape(banks*256, somas)
	rows := codes.Cast(onnx.Int32).Add(codes.Graph().Of(onnx.Int32, banks).Range().Mul(256).Unsqueeze(1, 2))
	for corner := range 4 {
		starts, ends := []int{corner / 2, corner % 2}, []int{math.MaxInt32, math.MaxInt32}
		term := table.At(0, rows.Op("Slice", starts, ends, []int{2, 3}, []int{2, 2})).Sum(1)
		if sum.Exists() {
			term = sum.Add(term)
		}
		sum = term
	}
	return sum
}

// Double repeats each pixel in a 2x2 block: [N, H, W, C] -> [N, 2H, 2W, C].
func Double(x *G.Node) *G.Node {
	need(x.Dims() == 4, "double", x)
	shape, width, channels := x.Shape(), x.Shape()[2], last(x)
	line := width * channels
	back := Op{Kind: "double'", Shape: shape, Run: func(out []float32, in Args) {
		both, odd := make([]float32, 2*line), make([]float32, line)
		for y := range len(out) / line {
			dy, dx := in.Floats(0)[4*y*line:], out[y*line:][:line]
			vek32.Add_Into(both, dy[:2*line], dy[2*line:4*line])
			kernel.CopyRows(dx, both, width, channels, channels, 2*channels)
			kernel.CopyRows(odd, both[channels:], width, channels, channels, 2*channels)
			vek32.Add_Inplace(dx, odd)
		}
	}}
	return Op{
		Kind: "double", Shape: tensor.Shape{shape[0], 2 * shape[1], 2 * width, channels},
		Run: func(out []float32, in Args) {
			for y := range len(out) / (4 * line) {
				from, to := in.Floats(0)[y*line:], out[4*y*line:][:4*line]
				kernel.CopyRows(to, from, width, channels, 2*channels, channels)
				kernel.CopyRows(to[channels:], from, width, channels, 2*channels, channels)
				copy(to[2*line:], to)
			}
		},
		Diff: func(_ G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{back.Apply(dy)} },
		ONNX: func(in []onnx.Value) onnx.Value { return channelsLast(channelsFirst(in[0]).Doubled()) },
	}.Apply(x)
}

// WeightedProduct is Π (c + x_i)^(w_i) - c, for tensors x_i of one shape that are over -c. Each w_i has a number
// for each of their rows, and takes no gradient.
func WeightedProduct(xs, ws G.Nodes, c float32) *G.Node {
	n, width, inputs := len(xs), last(xs[0]), slices.Concat(xs, ws)
	for i, x := range xs {
		need(len(ws) == n && size(x) == size(xs[0]) && size(ws[i])*width == size(x), "weighted product", inputs...)
	}
	// dx = dy (c + y) w / (c + x)
	back := Op{Kind: "weighted product'", Shape: xs[0].Shape(), Run: func(dx []float32, in Args) {
		vek32.AddNumber_Into(dx, in.Floats(0), c)
		vek32.Inv_Inplace(dx)
		for row, weight := range in.Floats(1) {
			vek32.MulNumber_Inplace(dx[row*width:][:width], weight)
		}
		vek32.Mul_Inplace(dx, in.Floats(2))
	}}
	return Op{
		Kind: "weighted product", Shape: xs[0].Shape(), Fixed: n,
		Run: func(out []float32, in Args) {
			const rows = 256 // at a time, to stay in the cache
			for from := 0; from < len(out); from += rows * width {
				y := out[from:min(from+rows*width, len(out))]
				clear(y)
				for i := range n {
					kernel.AddLogs(y, in.Floats(i)[from:], in.Floats(n + i)[from/width:][:len(y)/width], c)
				}
				kernel.Exp(y, y, -c)
			}
		},
		Diff: func(in G.Nodes, y, dy *G.Node) (grads G.Nodes) {
			scaled := Mul(dy, Plus(y, c))
			for i := range n {
				grads = append(grads, back.Apply(in[i], in[n+i], scaled))
			}
			return grads
		},
		ONNX: func(in []onnx.Value) onnx.Value {
			sum := in[0].Graph().Of(onnx.Float, 0)
			for i, x := range xs {
				sum = sum.Add(in[i].Add(c).Log().Mul(in[n+i].Batched(widened(x, 1)...)))
			}
			return sum.Op("Exp").Sub(c)
		},
	}.Apply(inputs...)
}
