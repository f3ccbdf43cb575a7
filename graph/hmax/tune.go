package hmax

import (
	"math/bits"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// Tunable returns the model with its front end cut short at C1, so that the
// gradient reaches the prototypes. The two share their weights. Once those have
// moved, the stored views are stale until [Model.Calibrate] is called again, as package train does.
func (m *Model) Tunable() graph.Model { return tunable{m} }

type tunable struct{ *Model }

func (t tunable) Spec() graph.Spec {
	spec := t.Model.Spec()
	spec.Shard = 4
	return spec
}

func (t tunable) Encode(img *data.Image, f *graph.Features) error {
	bands, err := t.C1(img)
	if err != nil {
		return err
	}
	f.Floats, f.Blank = layers.AppendBands(f.Floats, bands), blank(bands)
	f.GrowFloats(1<<bits.Len(uint(len(f.Floats))) - len(f.Floats)) // few lengths, so few graphs
	return nil
}

func (t tunable) Forward(p *graph.Pass) *G.Node {
	bands := p.Floats("c1", p.FloatsLeft())
	distances := make(G.Nodes, len(t.S2))
	for i, s := range t.S2 {
		distances[i] = s.Apply(bands)
	}
	// Each training picture is a stored view, and so already scores well. Softer logits keep it teaching.
	return op.Times(t.IT.Apply(t.c2().Apply(op.Concat(distances...))), sharpness/3.0)
}
