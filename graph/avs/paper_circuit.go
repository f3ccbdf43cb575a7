package avs

import (
	"image"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// window describes x_0 to x_8 of [layers.OnOff], by the points of the compass.
func window() []layers.Input {
	in := []layers.Input{{Name: "centre", Graded: true}}
	for i, name := range []string{"E", "NE", "N", "NW", "W", "SW", "S", "SE"} {
		in = append(in, layers.Input{Name: name, At: image.Pt(kernel.Ring[i][0], kernel.Ring[i][1])})
	}
	return in
}

// Circuit reads the four somas as logic. An input such as NE is true where that
// neighbour is like the centre, and "centre" is the centre's brightness.
//
// If each soma prefers a different orientation, it is named by it, and otherwise by number.
func (m *Paper) Circuit() []layers.Neuron {
	neurons := m.Dendrite.Circuit(window()...)
	if somas, distinct := m.detectors(); distinct {
		for i, name := range data.Orientations() {
			neurons[somas[i]].Name = name + "°"
		}
	}
	return neurons
}

// detectors returns the soma that responds most to a thin line at each
// orientation. Training usually makes that soma i for orientation i, but the
// network can make do with any order. Unless the four are distinct, they come in turn.
func (m *Paper) detectors() (somas []int, distinct bool) {
	lines := make([]float32, orientations*inputs)
	for i := range orientations {
		line := lines[i*inputs:]
		line[0] = 0.5               // a grey centre,
		line[1+i], line[5+i] = 1, 1 // like two opposite neighbours
	}
	responses := m.Dendrite.Apply(op.Constant(G.NewGraph(), lines, orientations, inputs))
	inTurn := []int{0, 1, 2, 3}
	table, err := op.Compile(G.Nodes{responses}, nil)
	if err != nil {
		return inTurn, false
	}
	for row := range slices.Chunk(table.Floats(responses), orientations) {
		somas = append(somas, slices.Index(row, slices.Max(row)))
	}
	if !slices.Equal(slices.Sorted(slices.Values(somas)), inTurn) {
		return inTurn, false
	}
	return somas, true
}

// Pruned returns the model without its constant synapses and dead branches.
func (m *Paper) Pruned() graph.Model {
	pruned := *m
	pruned.Dendrite = m.Dendrite.Pruned()
	return &pruned
}

// Wired returns the model with its [Paper.Circuit] in place of the dendrites, so
// that pooling counts the windows where each formula is true.
//
// If each soma stands for one of the classes, the largest cone is the answer, and
// no weights remain: the network has only seen graded responses, and misreads a
// few exact counts. Otherwise the network is kept.
func (m *Paper) Wired() graph.Model {
	rest, neurons := *m, m.Circuit()
	if somas, distinct := m.detectors(); distinct && data.Oriented(m.Classes) {
		rest.Network = nil
		neurons = []layers.Neuron{neurons[somas[0]], neurons[somas[1]], neurons[somas[2]], neurons[somas[3]]}
	}
	return wired{m, &rest, neurons}
}

// wired has only the methods of a model, since Paper's others would speak of the dendrites.
type wired struct {
	graph.Model
	rest    *Paper
	neurons []layers.Neuron
}

func (w wired) Forward(p *graph.Pass) *G.Node {
	windows := w.rest.OnOff().Distinct()
	rows := windows.Shape()[0]
	truth := make([]float32, rows*orientations)
	for i := range truth {
		if w.neurons[i%orientations].Fires(windows.Float32s()[i/orientations*inputs:]) {
			truth[i] = 1
		}
	}
	counts := p.Floats("counts", channels, rows)
	return w.rest.Decide(layers.SumPool(counts, op.Constant(p.Graph, truth, rows, orientations)))
}
