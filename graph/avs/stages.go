package avs

import (
	"fmt"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

var _ probe.Mapper = (*Bank)(nil)

// MapStages implements [probe.Mapper]. The dendrites' stages are those at the
// image's own scale, before each soma is turned, mirrored and silenced.
func (m *Bank) MapStages(img *data.Image, inGraph probe.Stages) (probe.Stages, error) {
	var scanner retina.Scanner
	levels, _ := scanner.Pyramid(scanner.Despeckle(eightBits(img)))
	contrast, axis := scanner.Contrast(levels[0]), probe.Axis{Name: "threshold"}
	var thresholds []uint8
	for _, percent := range append([]int{0}, m.Settings.Thresholds...) {
		thresholds = append(thresholds, contrast.Threshold(percent))
		axis.Labels = append(axis.Labels, fmt.Sprint(percent, "%"))
	}
	windows := newMosaic(levels[0].Image, axis)
	counts := make([]uint32, len(thresholds)*layers.Codes)
	scanner.CountBank(counts, levels[0], thresholds, func(t, y int, codes []uint8) {
		for i, code := range codes {
			windows.planes[t][y*windows.width+1+i] = 1 + uint16(code)
		}
	})
	x := op.Columns(op.Input(G.NewGraph(), "windows", layers.OnOff{Levels: 1}.Distinct()), 1, inputs)
	stages, err := windows.dendrite(m.Dendrite, m.Circuit(), x, m.Dendrite.Apply(x))
	if err != nil {
		return nil, err
	}
	column := m.Responses(G.NewGraph())
	parts := G.Nodes{column.S, column.A, column.B}
	tables, err := op.Compile(parts, nil)
	if err != nil {
		return nil, err
	}
	for i, name := range []string{"s", "a", "b"} {
		stages = append(stages, windows.stage("column/"+name, tables.Floats(parts[i]), somaAxis(m.Circuit())))
	}
	for _, s := range inGraph {
		if strings.HasPrefix(s.Path, "object/") && len(s.Axes) > 0 && s.Shape()[0] == cells {
			s = onSheet(s)
		}
		stages = append(stages, s)
	}
	return stages, nil
}

// onSheet turns a stage of [cells, ...] into maps of the sheet.
func onSheet(s probe.Stage) probe.Stage {
	maps := probe.Stage{Path: s.Path, Axes: s.Axes[1:], Width: retina.Grid, Height: retina.Grid}
	maps.Unit = func(i int) (sheet []float32) {
		for cell := range cells {
			sheet = append(sheet, s.Unit(cell*maps.Units()+i)...)
		}
		return sheet
	}
	return maps
}

// Circuit reads the somas as logic, with the inputs of [Paper.Circuit] but the centre.
func (m *Bank) Circuit() []layers.Neuron { return m.Dendrite.Circuit(window()[1:]...) }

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
