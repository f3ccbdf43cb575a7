package layers

import (
	"math"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// DendriteSettings are a dendritic neuron's constants. A model embeds them in
// its own settings, so that they are saved, and can be changed with -set.
type DendriteSettings struct {
	K             float32 `json:"k" range:"0.01 1000" help:"steepness of the synapses"`
	SomaGain      float32 `json:"soma_gain" range:"0.01 1000" help:"steepness of the somas"`
	SomaThreshold float32 `json:"soma_threshold" range:"0 64" help:"sum of branches at which a soma is half on"`
	Distances     bool    `json:"distances" help:"learn a distance d for each synapse, which divides its steepness"`
	Prune         bool    `json:"prune" help:"remove constant synapses and dead branches as training goes"`
}

// DendriteDefaults returns our constants, since Chen et al. give none. With a
// threshold of a half, one branch is enough to fire a soma.
func DendriteDefaults() DendriteSettings {
	return DendriteSettings{K: 5, SomaGain: 10, SomaThreshold: 0.5}
}

// Dendrite is a group of dendritic neurons that share their inputs: [Synapse],
// [Branch], [Membrane] and [Soma] in turn (Todo et al. 2019).
type Dendrite struct {
	Path    string
	Synapse Synapse // row soma*branches + branch of its weights is that branch's
	Soma    Soma
	Somas   int
}

// NewDendrite is [DendriteSettings.New] with the defaults.
func NewDendrite(path string, r *rand.Rand, somas, branches, inputs int) *Dendrite {
	return DendriteDefaults().New(path, r, somas, branches, inputs)
}

// New returns neurons with w and q drawn from U(-1, 1), and every distance 1.
func (s DendriteSettings) New(path string, r *rand.Rand, somas, branches, inputs int) *Dendrite {
	param := func(name string, limit float32) *Param {
		return NewParam(path+"/synapse/"+name, r, limit, somas*branches, inputs)
	}
	synapse := Synapse{W: param("w", 1), Q: param("q", 1), K: s.K}
	if s.Distances {
		synapse.LogDistance = param("log_distance", 0)
	}
	if s.Prune {
		synapse.Removed = param("removed", 0)
		synapse.Removed.Statistic = true
	}
	return &Dendrite{Path: path, Synapse: synapse, Soma: Soma{s.SomaGain, s.SomaThreshold}, Somas: somas}
}

// Soften shrinks the weights and lowers the thresholds, so that every soma
// starts near the middle of its range, for inputs near a half. A product of many
// random sigmoids is often so small that no gradient reaches it.
func (d *Dendrite) Soften() { d.soften(0.5, 1) }

// soften is Soften for inputs near x, with slopes, K w, of up to steepest either way.
func (d *Dendrite) soften(x, steepest float32) {
	w, q, k := d.Synapse.W.Data(), d.Synapse.Q.Data(), d.Synapse.K
	branches, inputs := d.size()
	// These outputs of each branch and each synapse put the membrane at the soma's threshold.
	z := float64(d.Soma.Threshold) / float64(branches)
	y := math.Pow(min(max(z, 0.001), 0.99), 1/float64(inputs))
	for i := range w {
		w[i] *= steepest / k
		q[i] = 0.5/k*q[i] + w[i]*x - float32(logit(y))/k
	}
}

// size is the number of branches on a soma, and of synapses on a branch.
func (d *Dendrite) size() (branches, inputs int) {
	shape := d.Synapse.W.Value.Shape()
	return shape[0] / d.Somas, shape[1]
}

// Params returns those of the synapses.
func (d *Dendrite) Params() []*Param { return d.Synapse.Params() }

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
	return Named(d.Path+"/soma", d.Soma.Apply(v))
}
