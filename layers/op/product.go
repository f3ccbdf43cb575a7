package op

import (
	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/conv"
	"github.com/striate/striate/internal/kernel"
)

func matrix(data []float32, width int) kernel.Matrix {
	return kernel.Matrix{Data: data, Row: width, Col: 1}
}

// product multiplies a run of m x k matrices by a run of k x n matrices, either
// of which may be stored transposed.
type product struct {
	m, n, k      int
	flipA, flipB bool
}

func (p product) apply(shape tensor.Shape, a, b *G.Node) *G.Node {
	return Op{Kind: "product'", Shape: shape, Run: p.body()}.Apply(a, b)
}

func (p product) body() func(out []float32, in Args) {
	var flipped []float32
	if p.flipB {
		flipped = make([]float32, p.k*p.n)
	}
	return func(out []float32, in Args) {
		clear(out)
		for i := range len(out) / (p.m * p.n) {
			a, b := matrix(in.Floats(0)[i*p.m*p.k:], p.k), in.Floats(1)[i*p.k*p.n:]
			if p.flipA {
				a.Row, a.Col = 1, p.m
			}
			if p.flipB {
				for j := range p.n {
					copyRows(flipped[j:], b[j*p.k:], p.n, 1, 1, p.k)
				}
				b = flipped
			}
			kernel.MulAdd(matrix(out[i*p.m*p.n:], p.n), a, matrix(b, p.n), p.m, p.n, p.k)
		}
	}
}

// large reports whether weights are worth blocking and sharing among the cores.
// The rows play no part in this, so that a row's result does not depend on their number.
func large(w *G.Node) bool { return size(w) >= 1<<13 && last(w) >= 16 }

// MatMul is [..., K] x [K, N] -> [..., N].
func MatMul(x, w *G.Node) *G.Node { return Linear(G.Nodes{x}, G.Nodes{w}, nil, false) }

// Linear is the sum of xs[i] ws[i], plus a bias, rectified if asked. The bias
// may be nil, [N], or [B, N] with a row for each image of the batch.
//
// Its inputs are xs, ws, then the bias; its Ints are len(xs) and, if it rectifies, 1.
func Linear(xs, ws G.Nodes, bias *G.Node, rectify bool) *G.Node {
	terms, n, rows := len(xs), last(ws[0]), size(xs[0])/last(xs[0])
	inputs := append(append(G.Nodes{}, xs...), ws...)
	for i, x := range xs {
		need(size(x) == rows*last(x) && size(ws[i]) == last(x)*n && last(ws[i]) == n, "linear", inputs...)
	}
	if bias != nil {
		inputs = append(inputs, bias)
		need(last(bias) == n && rows*n%size(bias) == 0, "linear", inputs...)
	}
	plans := make([]conv.Plan, terms)
	for i, x := range xs {
		if large(ws[i]) {
			plans[i] = conv.Dense(rows, last(x), n).Forward()
		}
	}
	return Op{
		Kind: "linear", Ints: []int{terms, flag(rectify)}, Shape: widened(xs[0], n),
		Run: func(out []float32, in Args) {
			if bias == nil {
				clear(out)
			} else {
				spread(out, in.Floats(2*terms), n)
			}
			for i, plan := range plans {
				if plan != nil {
					plan(out, in.Floats(i), in.Floats(terms+i), kernel.Finish{Addend: out})
					continue
				}
				k := len(in.Floats(i)) / rows
				kernel.MulAdd(matrix(out, n), matrix(in.Floats(i), k), matrix(in.Floats(terms+i), n), rows, n, k)
			}
			if rectify {
				vek32.MaximumNumber_Inplace(out, 0)
			}
		},
		Diff: func(in G.Nodes, y, dy *G.Node) G.Nodes {
			if rectify {
				dy = activateBack(y, dy, kernel.ReLU)
			}
			grads := make(G.Nodes, len(in))
			for i, x := range xs {
				if s := conv.Dense(rows, last(x), n); large(ws[i]) {
					grads[i], grads[terms+i] = planned(x, s.InputGradient, dy, ws[i]), planned(ws[i], s.WeightGradient, x, dy)
					continue
				}
				grads[i] = product{m: rows, n: last(x), k: n, flipB: true}.apply(x.Shape(), dy, ws[i])
				grads[terms+i] = product{m: last(x), n: n, k: rows, flipA: true}.apply(ws[i].Shape(), x, dy)
			}
			if bias != nil {
				grads[2*terms] = sumRows(dy, bias.Shape())
			}
			return grads
		},
	}.Apply(inputs...)
}

// Weigh sums the rows of each image under its weights: [N, P] and [N, P, F] give [N, F].
func Weigh(weights, x *G.Node) *G.Node {
	need(weights.Dims() == 2 && x.Dims() == 3 && size(x) == size(weights)*last(x), "weigh", weights, x)
	p, f := last(weights), last(x)
	return Op{
		Kind: "weigh", Shape: widened(weights, f), Run: product{m: 1, n: f, k: p}.body(),
		Diff: func(_ G.Nodes, _, dy *G.Node) G.Nodes {
			return G.Nodes{
				product{m: p, n: 1, k: f}.apply(weights.Shape(), x, dy),
				product{m: p, n: f, k: 1}.apply(x.Shape(), weights, dy),
			}
		},
	}.Apply(weights, x)
}
