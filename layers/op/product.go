package op

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op/onnx"
)

func matrix(data []float32, width int) kernel.Matrix {
	return kernel.Matrix{Data: data, Row: width, Col: 1}
}

// product multiplies a run of m x k matrices by a run of k x n matrices, either
// of which may be stored transposed.
type product struct {
	m, n, k                int
	transposeA, transposeB bool
}

func (p product) apply(shape tensor.Shape, a, b *G.Node) *G.Node {
	return Op{Kind: "product'", Shape: shape, Run: p.body()}.Apply(a, b)
}

func (p product) body() func(out []float32, in Args) {
	if p.transposeA && !p.transposeB && p.n < lanes && p.m >= lanes {
		return p.narrowBody()
	}
	var transposed []float32
	if p.transposeB {
		transposed = make([]float32, p.k*p.n)
	}
	return func(out []float32, in Args) {
		clear(out)
		for i := range len(out) / (p.m * p.n) {
			a, b := matrix(in.Floats(0)[i*p.m*p.k:], p.k), in.Floats(1)[i*p.k*p.n:]
			if p.transposeA {
				a.Row, a.Col = 1, p.m
			}
			if p.transposeB {
				for j := range p.n {
					copyRows(transposed[j:], b[j*p.k:], p.n, 1, 1, p.k)
				}
				b = transposed
			}
			kernel.MulAdd(matrix(out[i*p.m*p.n:], p.n), a, matrix(b, p.n), p.m, p.n, p.k)
		}
	}
}

// lanes is the number of floats in a vector, to which [kernel.MulAdd] widens a narrower result.
const lanes = 8

// narrowBody computes Aᵀ B as (Bᵀ A)ᵀ, whose rows fill whole vectors. Each sum has the same terms in the same order.
func (p product) narrowBody() func(out []float32, in Args) {
	wide := make([]float32, p.n*p.m)
	return func(out []float32, in Args) {
		for i := range len(out) / (p.m * p.n) {
			a := matrix(in.Floats(0)[i*p.m*p.k:], p.m)
			b := kernel.Matrix{Data: in.Floats(1)[i*p.k*p.n:], Row: 1, Col: p.n}
			clear(wide)
			kernel.MulAdd(matrix(wide, p.m), b, a, p.n, p.m, p.k)
			for j := range p.n {
				copyRows(out[i*p.m*p.n+j:], wide[j*p.m:], p.n, 1, 1, p.m)
			}
		}
	}
}

// Weigh sums the rows of each image under its weights: [N, P] and [N, P, F] give [N, F].
func Weigh(weights, x *G.Node) *G.Node {
	need(weights.Dims() == 2 && x.Dims() == 3 && size(x) == size(weights)*last(x), "weigh", weights, x)
	p, f := last(weights), last(x)
	return Op{
		Kind: "weigh", Shape: widened(weights, f), Run: product{m: 1, n: f, k: p}.body(),
		Diff: func(in G.Nodes, _, dy *G.Node) G.Nodes {
			weights, x := in[0], in[1]
			return G.Nodes{
				product{m: p, n: 1, k: f}.apply(weights.Shape(), x, dy),
				product{m: p, n: f, k: 1}.apply(x.Shape(), weights, dy),
			}
		},
		ONNX: func(in []onnx.Value) onnx.Value { return in[0].Unsqueeze(1).MatMul(in[1]).Reshape(-1, f) },
	}.Apply(weights, x)
}
