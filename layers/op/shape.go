package op

import (
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op/onnx"
)

// Reshape copies x into another shape, in which one length may be -1.
// Gorgonia's shares memory that a later op may overwrite.
func Reshape(x *G.Node, shape ...int) *G.Node {
	shape = slices.Clone(shape)
	if i := slices.Index(shape, -1); i >= 0 {
		shape[i] = size(x) / -tensor.ProdInts(shape)
	}
	if slices.Equal(shape, x.Shape()) {
		return x
	}
	need(tensor.ProdInts(shape) == size(x), "reshape", x)
	return Op{
		Kind: "reshape", Shape: shape,
		Run:  func(out []float32, in Args) { copy(out, in.Floats(0)) },
		Diff: func(_ G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{Reshape(dy, x.Shape()...)} },
		ONNX: func(in []onnx.Value) onnx.Value {
			kept := 0 // leading axes, which are left free, as an image's sides may be
			for kept < min(len(shape), x.Dims()) && shape[kept] == x.Shape()[kept] {
				kept++
			}
			if kept < 2 {
				return in[0].Batched(shape...)
			}
			return in[0].Op("Reshape", append(make([]int, kept), shape[kept:]...))
		},
	}.Apply(x)
}

// Columns is x[..., from:to].
func Columns(x *G.Node, from, to int) *G.Node {
	need(0 <= from && from < to && to <= last(x), "columns", x)
	width := last(x)
	return Op{
		Kind: "columns", Shape: widened(x, to-from),
		Run: func(out []float32, in Args) {
			copyRows(out, in.Floats(0)[from:], to-from, width, to-from, len(out)/(to-from))
		},
		Diff: func(_ G.Nodes, _, dy *G.Node) G.Nodes {
			return G.Nodes{Op{Kind: "columns'", Shape: x.Shape(), Run: func(out []float32, in Args) {
				clear(out)
				copyRows(out[from:], in.Floats(0), width, to-from, to-from, len(out)/width)
			}}.Apply(dy)}
		},
		ONNX: func(in []onnx.Value) onnx.Value { return in[0].Slice(-1, from, to) },
	}.Apply(x)
}

// Concat joins tensors along their last axis.
func Concat(xs ...*G.Node) *G.Node {
	edges, rows := []int{0}, rowsOf(xs[0])
	for i, x := range xs {
		need(size(x) == rows*last(x), "concat", xs...)
		edges = append(edges, edges[i]+last(x))
	}
	width := edges[len(xs)]
	shape := widened(xs[0], width)
	return Op{
		Kind: "concat", Shape: shape,
		Run: func(out []float32, in Args) {
			for i := range in {
				n := edges[i+1] - edges[i]
				copyRows(out[edges[i]:], in.Floats(i), width, n, n, rows)
			}
		},
		Diff: func(in G.Nodes, _, dy *G.Node) (grads G.Nodes) {
			for i := range in {
				grads = append(grads, Columns(dy, edges[i], edges[i+1]))
			}
			return grads
		},
		ONNX: func(in []onnx.Value) onnx.Value {
			for i, x := range xs {
				in[i] = rowsLike(in[i], x, shape)
			}
			return onnx.Concat(-1, in...)
		},
	}.Apply(xs...)
}

// rowsLike gives v, which is x in ONNX, the leading axes of a shape. Our ops see only rows, whatever their shapes.
func rowsLike(v onnx.Value, x *G.Node, shape tensor.Shape) onnx.Value {
	shape = shape.Clone()
	shape[len(shape)-1] = last(x)
	if slices.Equal(shape, x.Shape()) {
		return v
	}
	return v.Batched(shape...)
}

// copyRows copies rows of n floats, which are dstRow and srcRow apart.
func copyRows(dst, src []float32, dstRow, srcRow, n, rows int) {
	if n == 1 {
		for r := range rows {
			dst[r*dstRow] = src[r*srcRow]
		}
		return
	}
	for r := range rows {
		copy(dst[r*dstRow:], src[r*srcRow:][:n])
	}
}

// Repeat turns [N, F] into [N, rows, F].
func Repeat(x *G.Node, rows int) *G.Node {
	need(x.Dims() == 2, "repeat", x)
	width := last(x)
	return Op{
		Kind: "repeat", Shape: tensor.Shape{x.Shape()[0], rows, width},
		Run:  func(out []float32, in Args) { spread(out, in.Floats(0), width) },
		Diff: func(_ G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{sumRows(dy, x.Shape())} },
		ONNX: func(in []onnx.Value) onnx.Value { return in[0].Unsqueeze(1).Op("Expand", []int{1, rows, 1}) },
	}.Apply(x)
}

// spread fills equal stretches of out with copies of each row of x.
func spread(out, x []float32, width int) {
	stretch := len(out) / (len(x) / width)
	for ; len(x) > 0; out, x = out[stretch:], x[width:] {
		for n := copy(out, x[:width]); n < stretch; n *= 2 {
			copy(out[n:stretch], out[:n])
		}
	}
}

// sumRows is the transpose of spread.
func sumRows(x *G.Node, shape tensor.Shape) *G.Node {
	width, rows := last(x), size(x)/shape.TotalSize()
	ones := kernel.Matrix{Data: []float32{1}}
	return Op{Kind: "repeat'", Shape: shape, Run: func(out []float32, in Args) {
		clear(out)
		for i := 0; i < len(out); i += width {
			kernel.MulAdd(matrix(out[i:], width), ones, matrix(in.Floats(0)[i*rows:], width), 1, width, rows)
		}
	}}.Apply(x)
}
