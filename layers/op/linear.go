package op

import (
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/conv"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op/onnx"
)

// MatMul is [..., K] x [K, N] -> [..., N].
func MatMul(x, w *G.Node) *G.Node { return Linear(G.Nodes{x}, G.Nodes{w}, nil, false) }

// Linear is the sum of xs[i] ws[i], plus a bias, rectified if asked. The bias
// may be nil, [N], or [B, N] with a row for each image of the batch.
func Linear(xs, ws G.Nodes, bias *G.Node, rectify bool) *G.Node {
	inputs := slices.Concat(xs, ws)
	need(len(xs) > 0 && len(xs) == len(ws), "linear", inputs...)
	terms, n, rows := len(xs), last(ws[0]), rowsOf(xs[0])
	plans := make([]conv.Plan, terms)
	for i, x := range xs {
		need(rowsOf(x) == rows && rowsOf(ws[i]) == last(x) && last(ws[i]) == n, "linear", inputs...)
		if large(ws[i]) {
			plans[i] = conv.Dense(rows, last(x), n).Forward()
		}
	}
	if bias != nil {
		inputs = append(inputs, bias)
		need(last(bias) == n && rows*n%size(bias) == 0, "linear", inputs...)
	}
	shape, act := widened(xs[0], n), Identity
	if rectify {
		act = ReLU
	}
	return Op{
		Kind: "linear", Shape: shape,
		Run: func(out []float32, in Args) {
			if bias == nil {
				clear(out)
			} else {
				spread(out, in.Floats(2*terms), n)
			}
			for i, plan := range plans {
				x, w := in.Floats(i), in.Floats(terms+i)
				if k := len(x) / rows; plan == nil {
					kernel.MulAdd(matrix(out, n), matrix(x, k), matrix(w, n), rows, n, k)
				} else {
					plan(out, x, w, kernel.Finish{Addend: out})
				}
			}
			if rectify {
				vek32.MaximumNumber_Inplace(out, 0)
			}
		},
		Diff: func(in G.Nodes, y, dy *G.Node) G.Nodes {
			dy = act.back(y, dy)
			grads := make(G.Nodes, len(in))
			for i := range terms {
				grads[i], grads[terms+i] = matMulBack(in[i], in[terms+i], dy)
			}
			if bias != nil {
				grads[2*terms] = sumRows(dy, bias.Shape())
			}
			return grads
		},
		ONNX: func(in []onnx.Value) onnx.Value {
			y := in[0].MatMul(in[terms])
			for i := 1; i < terms; i++ {
				y = y.Add(rowsLike(in[i], xs[i], shape).MatMul(in[terms+i]))
			}
			switch {
			case bias == nil:
			case size(bias) == n:
				y = y.Add(in[2*terms])
			default: // each of its rows serves a run of the result's
				runs := y.Reshape(-1, rows/rowsOf(bias), n)
				y = runs.Add(in[2*terms].Reshape(-1, 1, n)).Batched(shape...)
			}
			return act.onnx(y)
		},
	}.Apply(inputs...)
}

// matMulBack is the gradients of x w: dx = dy wᵀ and dw = xᵀ dy.
func matMulBack(x, w, dy *G.Node) (dx, dw *G.Node) {
	rows, k, n := rowsOf(x), last(x), last(w)
	if large(w) {
		s := conv.Dense(rows, k, n)
		return planned(x, s.InputGradient, dy, w), planned(w, s.WeightGradient, x, dy)
	}
	dx = product{m: rows, n: k, k: n, transposeB: true}.apply(x.Shape(), dy, w)
	dw = product{m: k, n: n, k: rows, transposeA: true}.apply(w.Shape(), x, dy)
	return dx, dw
}

// large reports whether weights are worth blocking and sharing among the cores: they fill a 32 KB first-level cache,
// and a register tile's width. The rows play no part, so that a row's result does not depend on their number.
func large(w *G.Node) bool { return size(w) >= 1<<13 && last(w) >= 16 }
