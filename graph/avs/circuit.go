package avs

import (
	"image"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/op"
	"github.com/striate/striate/internal/simd"
	"github.com/striate/striate/layers"
)

// window describes x_0 to x_8 of [layers.OnOff], by the points of the compass.
func window() []layers.Input {
	in := []layers.Input{{Name: "centre", Graded: true}}
	for i, name := range []string{"E", "NE", "N", "NW", "W", "SW", "S", "SE"} {
		in = append(in, layers.Input{Name: name, At: image.Pt(simd.Ring[i][0], simd.Ring[i][1])})
	}
	return in
}

// Circuit reads the four somas as logic. An input such as NE is true where that
// neighbour is like the centre, and "centre" is the centre's brightness.
func (m *Paper) Circuit() []layers.Neuron {
	neurons := m.Dendrite.Circuit(window()...)
	if data.Oriented(m.Classes) {
		for i := range neurons {
			neurons[i].Name = m.Classes[i] + "°"
		}
	}
	return neurons
}

// Pruned returns the model without its constant synapses and dead branches.
func (m *Paper) Pruned() graph.Model {
	pruned := *m
	pruned.Dendrite = m.Dendrite.Pruned()
	return &pruned
}

// Wired returns the model with its [Paper.Circuit] in place of the dendrites,
// so that pooling counts the windows where each formula is true.
func (m *Paper) Wired() graph.Model { return wired{m, m} }

// wired has only the methods of a model, since Paper's others would speak of the dendrites.
type wired struct {
	graph.Model
	paper *Paper
}

func (w wired) Forward(p *graph.Pass) *G.Node {
	windows, neurons := w.paper.OnOff().Distinct(), w.paper.Circuit()
	var truth []float32
	for x := range slices.Chunk(windows.Float32s(), inputs) {
		for _, n := range neurons {
			if truth = append(truth, 0); n.Fires(x) {
				truth[len(truth)-1] = 1
			}
		}
	}
	rows := windows.Shape()[0]
	return w.paper.Decide(layers.SumPool(p.Floats("counts", channels, rows), op.Constant(p.Graph, truth, rows, orientations)))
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
