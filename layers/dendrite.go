package layers

import (
	"math"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Dendrite is a group of dendritic neurons that share their inputs: [Synapse],
// [Branch], [Membrane] and [Soma] in turn (Todo et al. 2019).
type Dendrite struct {
	Path    string
	Synapse Synapse // row soma*branches + branch of its weights is that branch's
	Somas   int
}

// NewDendrite returns neurons with w and q drawn from U(-1, 1), and K = 5.
func NewDendrite(path string, r *rand.Rand, somas, branches, inputs int) *Dendrite {
	w := NewParam(path+"/synapse/w", r, 1, somas*branches, inputs)
	q := NewParam(path+"/synapse/q", r, 1, somas*branches, inputs)
	return &Dendrite{path, Synapse{w, q, 5}, somas}
}

// Soften shrinks the weights and lowers the thresholds, so that every soma
// starts near the middle of its range. A product of many random sigmoids is
// often so small that no gradient reaches it.
func (d *Dendrite) Soften() {
	w, q, shape := d.Synapse.W.Data(), d.Synapse.Q.Data(), d.Synapse.W.Value.Shape()
	y := math.Pow(0.5*float64(d.Somas)/float64(shape[0]), 1/float64(shape[1])) // gives V = 0.5
	for i := range w {
		w[i] *= 0.2
		q[i] = 0.1*q[i] + w[i]/2 - float32(math.Log(y/(1-y)))/d.Synapse.K
	}
}

// Params returns w and q.
func (d *Dendrite) Params() []*Param { return []*Param{d.Synapse.W, d.Synapse.Q} }

// Apply maps [rows, inputs] to [rows, somas].
func (d *Dendrite) Apply(x *G.Node) *G.Node {
	return d.fire(Branch(Named(d.Path+"/synapse", d.Synapse.Apply(x))))
}

// Tabulate is Apply for a fixed table that holds few distinct values, such as
// [OnOff.Distinct]. It evaluates each synapse once a value, not once a row.
func (d *Dendrite) Tabulate(g *G.ExprGraph, table *tensor.Dense) *G.Node {
	levels, choice := levelsOf(g, table.Float32s(), table.Shape()[1])
	return d.fire(chosenBranch(d.Synapse.Apply(levels), choice))
}

func (d *Dendrite) fire(z *G.Node) *G.Node {
	v := Named(d.Path+"/membrane", Membrane(Named(d.Path+"/branch", z), d.Somas))
	return Named(d.Path+"/soma", Soma(v))
}
