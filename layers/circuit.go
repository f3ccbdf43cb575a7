package layers

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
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

// Swing is the synapse's output for an input of 1, less that for 0, at a steepness of k.
func (c Contact) Swing(k float32) float32 {
	output := func(x float32) float64 { return 1 / (1 + math.Exp(float64(-k*(c.W*x-c.Q)))) }
	return float32(output(1) - output(0))
}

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
	if g.Pruned() {
		return nil
	}
	for i, c := range g {
		if c.State() != Constant1 {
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

// An Input is what the synapses in one column of the weights are joined to.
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
	branches, synapses := d.size()
	neurons := make([]Neuron, d.Somas)
	for soma := range neurons {
		neurons[soma] = Neuron{Name: fmt.Sprint(soma), Inputs: inputs, Branches: make([]Gate, branches)}
		for b := range branches {
			gate := make(Gate, synapses)
			for i := range gate {
				gate[i] = d.Synapse.contact((soma*branches+b)*synapses + i)
			}
			neurons[soma].Branches[b] = gate
		}
	}
	return neurons
}
