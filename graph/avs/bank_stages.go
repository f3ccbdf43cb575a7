package avs

import (
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
)

var _ probe.Mapper = (*Bank)(nil)

// MapStages implements [probe.Mapper].
func (m *Bank) MapStages(img *data.Image, inGraph probe.Stages) (probe.Stages, error) {
	stages, err := m.Settings.stages(m.Dendrite, img)
	for _, s := range inGraph {
		if strings.HasPrefix(s.Path, "object/") && len(s.Axes) > 0 && s.Shape()[0] == cells {
			s = onSheet(s, retina.Grid)
		}
		stages = append(stages, s)
	}
	return stages, err
}

// Circuit reads the somas as logic, with the inputs of [Paper.Circuit] but the centre.
func (m *Bank) Circuit() []layers.Neuron { return ringCircuit(m.Dendrite) }

// Pruned returns the model without its constant synapses and dead branches.
func (m *Bank) Pruned() graph.Model { return m.with(m.Dendrite.Pruned()) }

// Wired returns the model with its [Bank.Circuit] in place of the dendrites. The
// somas keep their sigmoid, so false is 0.007 and true is 0.993 or more.
func (m *Bank) Wired() graph.Model { return m.with(m.Dendrite.Hardened()) }

func (m *Bank) with(d *layers.Dendrite) *Bank {
	changed := *m
	changed.Dendrite = d
	return &changed
}
