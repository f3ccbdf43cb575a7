package avs

import (
	"fmt"
	"math"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/layers"
)

var _ probe.Mapper = (*Detector)(nil)

// MapStages implements [probe.Mapper]. The view's stages come first, and pool and cone are those of its first octave.
func (m *Detector) MapStages(img *data.Image, inGraph probe.Stages) (probe.Stages, error) {
	var f graph.Features
	if err := m.Encode(img, &f); err != nil {
		return nil, err
	}
	view, err := m.cones.stages(f.Bytes, viewSide, img.Channels, inGraph)
	if err != nil {
		return nil, err
	}
	texture, err := m.Settings.stages(m.Dendrite, img)
	if err != nil {
		return nil, err
	}
	view[2].Path, view[3].Path = "pool", "cone"
	n := m.figure
	view = append(view, networkMaps(inGraph, n.down2, n.down4, n.down8, n.down16, n.up8, n.up4, n.up2)...)
	view = append(view,
		onSheet(stageAt(inGraph, "object/attend/edges"), sheetSide/2),
		onSheet(stageAt(inGraph, "object/attend/extent"), sheetSide))

	turns := probe.Axis{Name: "turn"}
	for _, turn := range layers.LineTurns() {
		turns.Labels = append(turns.Labels, fmt.Sprintf("%.1f°", turn*180/math.Pi))
	}
	labelled := func(path string, axis probe.Axis) probe.Stage {
		s := stageAt(inGraph, path)
		s.Axes = []probe.Axis{axis}
		return s
	}
	return slices.Concat(view, texture, probe.Stages{
		stageAt(inGraph, "texture/pool"), stageAt(inGraph, "texture/weights"),
		labelled("choice/first", probe.Axis{Name: "proposal", Labels: []string{"edges", "extent", "matte", "texture"}}),
		labelled("lines/along", turns), labelled("lines/across", turns),
		labelled("choice/last", probe.Axis{Name: "proposal", Labels: []string{"first", "along", "across"}}),
		stageAt(inGraph, "answer"), stageAt(inGraph, probe.Answer),
	}), nil
}

// Circuit reads the texture's somas as logic, with the inputs of [Paper.Circuit] but the centre.
func (m *Detector) Circuit() []layers.Neuron { return ringCircuit(m.Dendrite) }

// Pruned returns the model without the texture's constant synapses and dead branches.
func (m *Detector) Pruned() graph.Model { return m.with(m.Dendrite.Pruned()) }

// Wired returns the model with its [Detector.Circuit] in place of the texture's dendrites, as [Bank.Wired] does.
func (m *Detector) Wired() graph.Model { return m.with(m.Dendrite.Hardened()) }

func (m *Detector) with(d *layers.Dendrite) *Detector {
	changed := *m
	changed.Dendrite = d
	return &changed
}
