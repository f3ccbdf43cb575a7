package layers

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/striate/striate/layers/op"
)

// State is what a synapse does over inputs from 0 to 1 (Todo et al. 2019). It
// speaks of which side of a half the output lies, not of how far.
type State string

// The states of a synapse.
const (
	Excitatory State = "excitatory" // 0 < q < w: a comparator at q/w
	Inhibitory State = "inhibitory" // w < q < 0: a comparator and NOT
	Constant1  State = "constant 1" // q < 0 and q < w: the synapse is pruned
	Constant0  State = "constant 0" // q > 0 and q > w: its whole branch is pruned
)

// A Contact is one synapse's weights.
type Contact struct{ W, Q float32 }

// Passes reports whether the synapse's output for x is over a half.
func (c Contact) Passes(x float32) bool { return c.W*x > c.Q }

// State classifies the synapse.
func (c Contact) State() State {
	switch low, high := c.Passes(0), c.Passes(1); {
	case low && high:
		return Constant1
	case low:
		return Inhibitory
	case high:
		return Excitatory
	}
	return Constant0
}

// A Gate is a branch read as an AND of its synapses, one for each input.
type Gate []Contact

// Pruned reports whether a synapse that is constant 0 silences the branch.
func (g Gate) Pruned() bool {
	return slices.ContainsFunc(g, func(c Contact) bool { return c.State() == Constant0 })
}

// Kept returns the inputs whose synapses survive pruning.
func (g Gate) Kept() (inputs []int) {
	for i, c := range g {
		if c.State() != Constant1 && !g.Pruned() {
			inputs = append(inputs, i)
		}
	}
	return inputs
}

// Passes reports whether every synapse passes its input.
func (g Gate) Passes(x []float32) bool {
	for i, c := range g {
		if !c.Passes(x[i]) {
			return false
		}
	}
	return true
}

// An Input is what the synapses in one column of the weights listen to.
type Input struct {
	Name   string
	Graded bool        // it takes values between 0 and 1, so a comparator's level matters
	At     image.Point // its place in the window, from the centre, with y down
}

// A Neuron is a soma read as an OR of its branches.
type Neuron struct {
	Name     string
	Inputs   []Input
	Branches []Gate
}

// Fires reports whether any branch passes the inputs.
func (n Neuron) Fires(x []float32) bool {
	return slices.ContainsFunc(n.Branches, func(g Gate) bool { return g.Passes(x) })
}

// Formula writes the pruned neuron in AND, OR and NOT. It is 0 if no branch survives.
func (n Neuron) Formula() string {
	var terms []string
	for _, g := range n.Branches {
		if !g.Pruned() {
			terms = append(terms, n.Term(g))
		}
	}
	switch len(terms) {
	case 0:
		return "0"
	case 1:
		return terms[0]
	}
	return "(" + strings.Join(terms, ") OR (") + ")"
}

// Term writes one of the neuron's branches, after pruning.
func (n Neuron) Term(g Gate) string {
	var factors []string
	for _, i := range g.Kept() {
		in, c := n.Inputs[i], g[i]
		factor := in.Name
		switch not := c.State() == Inhibitory; {
		case in.Graded && not:
			factor += fmt.Sprintf(" < %.2f", c.Q/c.W)
		case in.Graded:
			factor += fmt.Sprintf(" > %.2f", c.Q/c.W)
		case not:
			factor = "NOT " + factor
		}
		factors = append(factors, factor)
	}
	if g.Pruned() {
		return "0"
	} else if len(factors) == 0 {
		return "1"
	}
	return strings.Join(factors, " AND ")
}

// Circuit reads each soma as logic, given a description of each input. The
// neurons are named by number, from 0.
func (d *Dendrite) Circuit(inputs ...Input) []Neuron {
	w, q, shape := d.Synapse.W.Data(), d.Synapse.Q.Data(), d.Synapse.W.Value.Shape()
	neurons := make([]Neuron, d.Somas)
	for b := range shape[0] {
		g, soma := make(Gate, shape[1]), b*d.Somas/shape[0]
		for i := range g {
			g[i] = Contact{w[b*len(g)+i], q[b*len(g)+i]}
		}
		neurons[soma] = Neuron{fmt.Sprint(soma), inputs, append(neurons[soma].Branches, g)}
	}
	return neurons
}

// saturated is a drive, k (w x - q), at which a sigmoid is 0 or 1 to float32's precision.
const saturated = 20

// Pruned returns a copy in which every constant synapse is exactly 1 or 0,
// which removes it or its branch. The others keep their sigmoids.
func (d *Dendrite) Pruned() *Dendrite { return d.saturate(Constant0, Constant1) }

// Hardened is Pruned with the other synapses as steps, for inputs that are 0
// or 1, so that each branch is an AND. The somas keep their sigmoid.
func (d *Dendrite) Hardened() *Dendrite {
	return d.saturate(Constant0, Constant1, Excitatory, Inhibitory)
}

func (d *Dendrite) saturate(states ...State) *Dendrite {
	clone := func(p *Param) *Param {
		return &Param{Path: p.Path, Value: op.Tensor(slices.Clone(p.Data()), p.Value.Shape()...)}
	}
	c := *d
	c.Synapse.W, c.Synapse.Q = clone(d.Synapse.W), clone(d.Synapse.Q)
	w, q, far := c.Synapse.W.Data(), c.Synapse.Q.Data(), saturated/d.Synapse.K
	steps := map[State]Contact{Constant0: {0, far}, Constant1: {0, -far}, Excitatory: {2 * far, far}, Inhibitory: {-2 * far, -far}}
	for i := range w {
		if state := (Contact{w[i], q[i]}).State(); slices.Contains(states, state) {
			w[i], q[i] = steps[state].W, steps[state].Q
		}
	}
	return &c
}
