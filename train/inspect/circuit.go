package inspect

import (
	"fmt"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/table"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/train"
)

// Dendritic is a model whose dendrites can be read as a logic circuit.
type Dendritic interface {
	graph.Model
	Circuit() []layers.Neuron
	// Pruned returns the model without its constant synapses and dead branches.
	Pruned() graph.Model
	// Wired returns the model with the circuit in place of its dendrites.
	Wired() graph.Model
}

// Legend explains the cells of [Synapses].
const Legend = "+ excitatory, - inhibitory, 1 constant 1 (the synapse is pruned), 0 constant 0 (its branch is pruned)"

// Synapses gives each synapse's state, a row a branch, in the signs of [Legend].
func Synapses(neurons []layers.Neuron) *table.Table {
	signs := map[layers.State]string{layers.Excitatory: "+", layers.Inhibitory: "-", layers.Constant1: "1", layers.Constant0: "0"}
	t := table.New("soma", "branch")
	for i, n := range neurons {
		for j := 0; i == 0 && j < len(n.Inputs); j++ {
			t.Header = append(t.Header, n.Inputs[j].Name)
		}
		for b, gate := range n.Branches {
			row := []string{n.Name, fmt.Sprint("b", b)}
			for _, c := range gate {
				row = append(row, signs[c.State()])
			}
			t.Add(append(row, n.Term(gate))...)
		}
	}
	t.Header = append(t.Header, "after pruning")
	return t
}

// Formulas gives the logic that each soma has become.
func Formulas(neurons []layers.Neuron) *table.Table {
	t := table.New("soma", "fires when")
	for _, n := range neurons {
		t.Add(n.Name, n.Formula())
	}
	return t
}

// A Form is a dendritic model as trained, pruned or a circuit, with its size and its score.
type Form struct {
	Name           string `json:"form"`
	Branches       int    `json:"branches"`
	Synapses       int    `json:"synapses"`
	*train.Metrics        // nil if there were no images
}

// Forms are the three forms of one model.
type Forms []Form

// Prune measures each form of a model on d, which may be nil for the sizes alone.
func Prune(m Dendritic, d data.Dataset) (Forms, error) {
	var whole, kept Form
	for _, n := range m.Circuit() {
		for _, gate := range n.Branches {
			whole.Branches, whole.Synapses = whole.Branches+1, whole.Synapses+len(gate)
			if !gate.Pruned() {
				kept.Branches, kept.Synapses = kept.Branches+1, kept.Synapses+len(gate.Kept())
			}
		}
	}
	forms := Forms{whole, kept, kept}
	forms[0].Name, forms[1].Name, forms[2].Name = "trained", "pruned", "circuit"
	if d == nil {
		return forms, nil
	}
	for i, model := range []graph.Model{m, m.Pruned(), m.Wired()} {
		metrics, err := train.Evaluate(model, d)
		if err != nil {
			return nil, err
		}
		metrics.Confusion = nil
		forms[i].Metrics = &metrics
	}
	return forms, nil
}

// Table has a row for each form.
func (forms Forms) Table() *table.Table {
	t := table.New("form", "branches", "synapses", "accuracy", "mean error")
	for _, f := range forms {
		accuracy, meanError := "-", "-"
		if f.Metrics != nil {
			if accuracy = percent(f.Accuracy); f.AngleErrors != nil {
				meanError = degrees(f.MeanError)
			}
		}
		t.Add(f.Name, fmt.Sprint(f.Branches), fmt.Sprint(f.Synapses), accuracy, meanError)
	}
	return t
}
