package main

import (
	"math/rand/v2"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/view"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// Settings shape an Energy model. Their tags serve -set and the verb models.
type Settings struct {
	Cells int `json:"cells" range:"1 64" help:"complex cells"`
}

// Energy classes an image by its complex cells, each a filter's mean squared response.
type Energy struct {
	graph.Pixels // the front end, which brings Encode and its ONNX form
	spec         graph.Spec
	filters      *layers.Conv
	readout      *layers.Dense
}

func NewEnergy(s Settings, classes []string, seed uint64) *Energy {
	r := rand.New(rand.NewPCG(seed, 0))
	spec := graph.Spec{Name: "energy", Classes: classes, Settings: s, Input: new(graph.Input), Shard: 16}
	return &Energy{
		Pixels:  graph.Pixels{Size: 32, Crop: true},
		spec:    spec,
		filters: layers.NewConv("filters", r, 3, s.Cells, 1, layers.Window{Size: 5, Stride: 2}),
		readout: layers.NewDense("readout", r, len(classes), false, s.Cells),
	}
}

func (m *Energy) Spec() graph.Spec        { return m.spec }
func (m *Energy) Params() []*layers.Param { return append(m.filters.Params(), m.readout.Params()...) }

// Forward maps images, [batch, 32, 32, 3], to logits, [batch, classes].
func (m *Energy) Forward(p *graph.Pass) *G.Node {
	simple := m.filters.Apply(m.Input(p), p.Training)
	energy := layers.GlobalAveragePool(op.Mul(simple, simple))
	return m.readout.Apply(layers.Named("energy", energy))
}

// Views gives the verb plot a figure of the model's own.
func (m *Energy) Views() []view.View {
	return []view.View{view.Drawing("readout", func() *plot.Figure {
		weights := m.readout.W[0].Data()
		heat := plot.Heat(weights, len(m.spec.Classes), plot.ScaleOf(weights))
		return plot.Picture("cells down, classes across", heat, 120)
	})}
}
