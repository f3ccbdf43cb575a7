package inspect

import (
	"fmt"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/data/table"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/view"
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

// circuitViews are the drawing and the tables that a dendritic model has.
func circuitViews(m Dendritic) []view.View {
	const legend = "+ excitatory, - inhibitory, 1 constant 1 (the synapse is pruned), " +
		"0 constant 0 (its branch is pruned)"
	return []view.View{
		view.Drawing("dendrite", func() *plot.Figure { return Dendrite(m.Circuit()) }),
		{Name: "synapses", Table: func(view.Context) (*view.Table, error) {
			record := map[string]any{"circuit": describeCircuit(m.Circuit())}
			return &view.Table{Caption: "synapses: " + legend, Table: synapses(m.Circuit()), JSON: record}, nil
		}},
		{Name: "formulas", Table: func(view.Context) (*view.Table, error) {
			return &view.Table{Table: Formulas(m.Circuit()), JSON: map[string]any{}}, nil // "circuit" has them
		}},
		{Name: "forms", Table: func(c view.Context) (*view.Table, error) { return measureForms(m, c) }},
	}
}

// measureForms gives the forms' sizes, with their scores if there are images to be had.
func measureForms(m Dendritic, c view.Context) (*view.Table, error) {
	var forms Forms
	images, source, err := c.Test()
	if err == nil {
		forms, err = Prune(m, images)
	}
	if err != nil {
		err = fmt.Errorf("the circuit cannot be measured: %w", err)
		images = nil
		forms, _ = Prune(m, nil)
	}
	t := &view.Table{Table: forms.Table(), JSON: map[string]any{"forms": forms}}
	t.Caption = "not measured: name some images with -data"
	if images != nil {
		t.Caption = fmt.Sprintf("measured on %d images: %s", images.Len(), source)
		t.JSON["measured_on"] = source
	}
	return t, err
}

func describeCircuit(neurons []layers.Neuron) (records []map[string]any) {
	for _, n := range neurons {
		var branches []map[string]layers.State
		for _, gate := range n.Branches {
			states := map[string]layers.State{}
			for i, contact := range gate {
				states[n.Inputs[i].Name] = contact.State()
			}
			branches = append(branches, states)
		}
		records = append(records, map[string]any{"soma": n.Name, "formula": n.Formula(), "branches": branches})
	}
	return records
}

// synapses gives each synapse's state, a row a branch.
func synapses(neurons []layers.Neuron) *table.Table {
	signs := map[layers.State]string{
		layers.Excitatory: "+", layers.Inhibitory: "-", layers.Constant1: "1", layers.Constant0: "0",
	}
	t := table.New("soma", "branch")
	if len(neurons) > 0 {
		for _, in := range neurons[0].Inputs {
			t.Header = append(t.Header, in.Name)
		}
	}
	t.Header = append(t.Header, "after pruning")
	for _, n := range neurons {
		for b, gate := range n.Branches {
			row := []string{n.Name, fmt.Sprint("b", b)}
			for _, c := range gate {
				row = append(row, signs[c.State()])
			}
			t.Add(append(row, n.Term(gate))...)
		}
	}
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
			whole.Branches++
			whole.Synapses += len(gate)
			if !gate.Pruned() {
				kept.Branches++
				kept.Synapses += len(gate.Kept())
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
			accuracy = percent(f.Accuracy).String()
			if f.AngleErrors != nil {
				meanError = degrees(f.MeanError).String()
			}
		}
		t.Add(f.Name, fmt.Sprint(f.Branches), fmt.Sprint(f.Synapses), accuracy, meanError)
	}
	return t
}
