package op

import (
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Distances is Σ gain (x - centre)² from each row of x, [N, F], to each row of
// centres and gains, [M, F]. The result is [N, M].
func Distances(x, centres, gains *G.Node) *G.Node {
	f, m := last(x), centres.Shape()[0]
	need(x.Dims() == 2 && size(centres) == m*f && size(gains) == m*f, "distances", x, centres, gains)
	// each visits the pairs of rows, with their difference and its product with the gain.
	each := func(in Args, visit func(pair int, miss, scaled []float32)) {
		miss, scaled := make([]float32, f), make([]float32, f)
		for pair := range x.Shape()[0] * m {
			vek32.Sub_Into(miss, in.Floats(0)[pair/m*f:][:f], in.Floats(1)[pair%m*f:][:f])
			visit(pair, miss, vek32.Mul_Into(scaled, miss, in.Floats(2)[pair%m*f:][:f]))
		}
	}
	return Op{
		Kind: "distances", Shape: tensor.Shape{x.Shape()[0], m},
		Run: func(out []float32, in Args) {
			each(in, func(pair int, miss, scaled []float32) { out[pair] = vek32.Dot(miss, scaled) })
		},
		Diff: func(inputs G.Nodes, _, dy *G.Node) (grads G.Nodes) {
			for i, input := range inputs {
				grads = append(grads, Op{Kind: "distances'", Shape: input.Shape(), Run: func(out []float32, in Args) {
					clear(out)
					each(in, func(pair int, miss, slope []float32) {
						if i == 2 {
							vek32.Mul_Into(slope, miss, miss)
						}
						vek32.MulNumber_Inplace(slope, [3]float32{2, -2, 1}[i]*in.Floats(3)[pair])
						vek32.Add_Inplace(out[[3]int{pair / m, pair % m, pair % m}[i]*f:][:f], slope)
					})
				}}.Apply(x, centres, gains, dy))
			}
			return grads
		},
	}.Apply(x, centres, gains)
}

// Greatest is the maximum of each run of x's columns: [N, Σ lengths] -> [N, len(lengths)].
//
// Its Ints are the lengths.
func Greatest(x *G.Node, lengths []int) *G.Node {
	total := 0
	for _, n := range lengths {
		total += n
	}
	need(total == last(x) && slices.Min(lengths) > 0, "greatest", x)
	each := func(values []float32, visit func(run, winner int)) {
		for run, start := 0, 0; start < len(values); run++ {
			n := lengths[run%len(lengths)]
			visit(run, start+vek32.ArgMax(values[start:][:n]))
			start += n
		}
	}
	return Op{
		Kind: "greatest", Ints: lengths, Shape: widened(x, len(lengths)),
		Run: func(out []float32, in Args) {
			each(in.Floats(0), func(run, winner int) { out[run] = in.Floats(0)[winner] })
		},
		Diff: func(_ G.Nodes, _, dy *G.Node) G.Nodes {
			return G.Nodes{Op{Kind: "greatest'", Shape: x.Shape(), Run: func(out []float32, in Args) {
				clear(out)
				each(in.Floats(0), func(run, winner int) { out[winner] = in.Floats(1)[run] })
			}}.Apply(x, dy)}
		},
	}.Apply(x)
}
