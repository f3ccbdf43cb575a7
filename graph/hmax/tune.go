package hmax

import (
	"math/bits"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// Example implements train.Sampler. It stops the front end at C1, so that the gradient reaches the prototypes.
// Once those have moved, the stored views are stale until [Model.Calibrate] is called again, as package train does.
func (m *Model) Example(img *data.Image, _ data.Label, _ *rand.Rand, f *graph.Features) error {
	bands, err := m.C1(img)
	if err != nil {
		return err
	}
	f.Floats, f.Blank = layers.AppendBands(f.Floats, bands), blank(bands)
	f.GrowFloats(1<<bits.Len(uint(len(f.Floats))) - len(f.Floats)) // few lengths, so few graphs
	return nil
}

// forwardFromC1 is Forward in training, on what Example wrote.
func (m *Model) forwardFromC1(p *graph.Pass) *G.Node {
	bands := p.Tail("c1")
	distances := make(G.Nodes, len(m.S2))
	for i, s := range m.S2 {
		distances[i] = s.Apply(bands)
	}
	// Each training picture is a stored view, and so already scores well. Softer logits keep it teaching.
	return op.Times(m.IT.Logits(m.c2().Apply(op.Concat(distances...))), 1.0/3)
}
