package avs

import (
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// BankName is what the command and model files call a [Bank].
const BankName = "avs-bank"

// Bank is the small detector of the first release, which called it avs. Each
// scale proposes an angle for its texture, a sheet of cells proposes the long
// axis of the main object, and the answer is their weighted mean. Every stage
// is built on [layers.Oriented] features, so it follows a mirror or a quarter
// turn exactly.
type Bank struct {
	Settings TextureSettings
	Dendrite *layers.Dendrite
	texture  texture
	object   object
	judge    layers.Network
	input    graph.Input
}

// NewBank returns an untrained model. Its classes must be [data.Orientations].
func NewBank(s TextureSettings, classes []string, seed uint64) (*Bank, error) {
	if err := s.check(BankName, classes); err != nil {
		return nil, err
	}
	r := rand.New(rand.NewPCG(seed, 0))
	m := &Bank{Settings: s, Dendrite: layers.NewDendrite("dendrite", r, s.Somas, s.Branches, 8)}
	m.input.Stored = true
	m.seedEdges(r)
	m.texture, m.object = newTexture(r, s), newObject(r, s)
	m.judge = layers.NewNetwork("judge", r, 2*proposed+3, 16, 3)
	clear(m.judge[1].W[0].Data())
	return m, nil
}

// seedEdges starts each branch as a rough detector of an edge or a line: alike
// along one direction, and unlike on one side of it or on both.
func (m *Bank) seedEdges(r *rand.Rand) {
	w, q := m.Dendrite.Synapse.W.Data(), m.Dendrite.Synapse.Q.Data()
	for branch := range len(w) / 8 {
		soma := float64(branch / m.Settings.Branches)
		axis, line := math.Pi/4*(soma+r.Float64())/float64(m.Settings.Somas), r.IntN(3) == 0
		for i := branch * 8; i < branch*8+8; i++ {
			bearing := float64(i%8)*math.Pi/4 - axis
			like := float32(math.Cos(2 * bearing))
			if like < 0 && !line && math.Sin(bearing) < 0 {
				like = 0
			}
			w[i] = 0.8*like + 0.3*w[i]
			q[i] = max(w[i], 0) - 0.55 + 0.1*q[i]
		}
	}
}

// Spec implements [graph.Model].
func (m *Bank) Spec() graph.Spec {
	return graph.Spec{
		Name: BankName, Classes: data.Orientations(), Settings: m.Settings, Readout: graph.Axis, Shard: 32,
		Input: &m.input,
		New:   func() (graph.Model, error) { return NewBank(m.Settings, data.Orientations(), 0) },
	}
}

// Params implements [graph.Model].
func (m *Bank) Params() []*layers.Param {
	return slices.Concat(m.Dendrite.Params(), m.texture.params(), m.object.params(), m.judge.Params())
}

// Forward implements [graph.Model].
func (m *Bank) Forward(p *graph.Pass) *G.Node {
	in, responses := m.inputs(p), column(m.Dendrite, p.Graph)
	object, guess := m.object.propose(responses, in)
	texture := m.texture.propose("pool", responses, in.scaleInputs)
	agreement := op.Add(op.Mul(object.A, texture.A), op.Mul(object.B, texture.B))
	verdict := m.judge.Apply(op.Concat(object.S, texture.S, object.score, texture.Length(), agreement))

	// The object is seen in the first view, so it is absent when that is.
	lean := op.Add(op.Add(op.Columns(verdict, 0, 1), object.score), absent(op.Columns(in.present, 0, 1)))
	share := layers.Named("object/share", G.Must(G.Sigmoid(lean)))
	mix := func(x, y *G.Node) *G.Node { return op.Add(y, op.Mul(share, op.Sub(x, y))) }
	vector := op.Mul(op.Concat(mix(object.A, texture.A), mix(object.B, texture.B)), in.asymmetric)
	answer := layers.Named("answer", op.Concat(vector, op.Columns(verdict, 1, 3)))
	if p.Training {
		return op.Concat(answer, object.A, object.B, guess.A, guess.B)
	}
	return answer
}
