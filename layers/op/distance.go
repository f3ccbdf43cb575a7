package op

import (
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/layers/op/onnx"
)

// Distances is Σ gain (x - centre)² from each row of x, [N, F], to each row of
// centres and gains, [M, F]. The result is [N, M].
func Distances(x, centres, gains *G.Node) *G.Node {
	f, m := last(x), centres.Shape()[0]
	need(x.Dims() == 2 && size(centres) == m*f && size(gains) == m*f, "distances", x, centres, gains)
	// each visits row i of x and row j of the centres, with their difference and its product with the gains.
	each := func(in Args, visit func(i, j int, miss, scaled []float32)) {
		xs, centres, gains := in.Floats(0), in.Floats(1), in.Floats(2)
		miss, scaled := make([]float32, f), make([]float32, f)
		for i := range x.Shape()[0] {
			for j := range m {
				vek32.Sub_Into(miss, xs[i*f:][:f], centres[j*f:][:f])
				vek32.Mul_Into(scaled, miss, gains[j*f:][:f])
				visit(i, j, miss, scaled)
			}
		}
	}
	// back is the gradient for an input. For each pair, slope gives the input's row, and its derivative in two factors.
	back := func(like *G.Node, slope func(i, j int, miss, scaled []float32) (int, float32, []float32)) Op {
		return Op{Kind: "distances'", Shape: like.Shape(), Run: func(out []float32, in Args) {
			clear(out)
			dy := in.Floats(3)
			each(in, func(i, j int, miss, scaled []float32) {
				row, factor, terms := slope(i, j, miss, scaled)
				vek32.MulNumber_Inplace(terms, factor*dy[i*m+j])
				vek32.Add_Inplace(out[row*f:][:f], terms)
			})
		}}
	}
	dx := back(x, func(i, _ int, _, scaled []float32) (int, float32, []float32) { return i, 2, scaled })
	dCentres := back(centres, func(_, j int, _, scaled []float32) (int, float32, []float32) { return j, -2, scaled })
	dGains := back(gains, func(_, j int, miss, scaled []float32) (int, float32, []float32) {
		return j, 1, vek32.Mul_Into(scaled, miss, miss)
	})
	return Op{
		Kind: "distances", Shape: tensor.Shape{x.Shape()[0], m},
		Run: func(out []float32, in Args) {
			each(in, func(i, j int, miss, scaled []float32) { out[i*m+j] = vek32.Dot(miss, scaled) })
		},
		Diff: func(in G.Nodes, _, dy *G.Node) G.Nodes {
			all := slices.Concat(in, G.Nodes{dy})
			return G.Nodes{dx.Apply(all...), dCentres.Apply(all...), dGains.Apply(all...)}
		},
		ONNX: func(in []onnx.Value) onnx.Value { return in[0].Unsqueeze(1).Sub(in[1]).Square().Mul(in[2]).Sum(2) },
	}.Apply(x, centres, gains)
}

// Greatest is the maximum of each run of x's columns: [N, Σ lengths] -> [N, len(lengths)].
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
		Kind: "greatest", Shape: widened(x, len(lengths)),
		Run: func(out []float32, in Args) {
			each(in.Floats(0), func(run, winner int) { out[run] = in.Floats(0)[winner] })
		},
		Diff: func(in G.Nodes, _, dy *G.Node) G.Nodes {
			return G.Nodes{Op{Kind: "greatest'", Shape: x.Shape(), Run: func(out []float32, in Args) {
				clear(out)
				each(in.Floats(0), func(run, winner int) { out[winner] = in.Floats(1)[run] })
			}}.Apply(in[0], dy)}
		},
		ONNX: func(in []onnx.Value) onnx.Value {
			runs, start := make([]onnx.Value, len(lengths)), 0
			for i, n := range lengths {
				runs[i] = in[0].Slice(1, start, start+n).Greatest(1)
				start += n
			}
			return onnx.Stack(1, runs...)
		},
	}.Apply(x)
}
