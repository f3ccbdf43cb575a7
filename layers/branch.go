package layers

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Branch multiplies the synapses of each branch, a soft AND:
// [rows, branches, inputs] -> [rows, branches]. Gorgonia has no product
// reduction, and keeps log(sigmoid) finite, so this is exp(sum(log Y)).
func Branch(y *G.Node) *G.Node {
	return G.Must(G.Exp(G.Must(G.Sum(G.Must(G.Log(y)), 2))))
}

// levelsOf splits a table of inputs, [rows, inputs], into its distinct values,
// [levels, inputs], and the one-hot choice that each row makes among them,
// [rows, levels*inputs].
func levelsOf(g *G.ExprGraph, table []float32, inputs int) (levels, choice *G.Node) {
	var distinct, values []float32
	for _, v := range table {
		if !slices.Contains(distinct, v) {
			distinct = append(distinct, v)
			values = append(values, slices.Repeat([]float32{v}, inputs)...)
		}
	}
	rows := len(table) / inputs
	chosen := make([]float32, rows*len(values))
	for i, v := range table {
		chosen[i/inputs*len(values)+slices.Index(distinct, v)*inputs+i%inputs] = 1
	}
	return op.Constant(g, values, len(distinct), inputs), op.Constant(g, chosen, rows, len(values))
}

// chosenBranch is [Branch] for synapses that were evaluated once at each level.
func chosenBranch(y, choice *G.Node) *G.Node {
	logs := G.Must(G.Transpose(G.Must(G.Log(y)), 0, 2, 1))
	return G.Must(G.Exp(op.MatMul(choice, op.Reshape(logs, -1, y.Shape()[1]))))
}
