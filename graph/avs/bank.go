package avs

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// BankName is what the command and model files call a [Bank].
const BankName = "avs"

// BankSettings shape a [Bank].
type BankSettings struct {
	Thresholds []int `json:"thresholds" range:"1 400" help:"on-off thresholds beside 0, in % of a typical edge"`
	Somas      int   `json:"somas" range:"1 64" help:"dendritic neurons, each in eight turned and mirrored copies"`
	Branches   int   `json:"branches" range:"1 16" help:"branches on each soma"`
}

// BankDefaults returns the settings of the built-in detector.
func BankDefaults() BankSettings {
	return BankSettings{Thresholds: []int{30, 75, 170}, Somas: 8, Branches: 3}
}

// Bank is the dendritic detector run at several thresholds and scales. Each
// scale proposes an angle for its texture, a sheet of cells proposes the long
// axis of the main object, and the answer is their weighted mean. Every stage
// is built on [layers.Oriented] features, so it follows a mirror or a quarter
// turn exactly.
type Bank struct {
	Settings BankSettings
	Dendrite *layers.Dendrite
	texture  texture
	object   object
	judge    layers.Network
	input    graph.Input
}

// proposed is the width of what a proposal tells the judge about itself.
const proposed = 16

// A proposal is a candidate for the answer: a unit vector, its description in
// S, and a score for how far it should be trusted.
type proposal struct {
	layers.Oriented
	score *G.Node
}

// A proposer ends a pathway.
type proposer struct {
	last  *layers.Orientation
	angle layers.Mix
	score *layers.Dense
}

func newProposer(path string, r *rand.Rand, in layers.Widths, vectors int) proposer {
	p := proposer{
		layers.NewOrientation(path, r, in, layers.Widths{S: proposed, Vectors: vectors}),
		layers.NewMix(path+"/angle", r, vectors, 1),
		layers.NewDense(path+"/score", r, 1, false, proposed),
	}
	clear(p.score.W[0].Data())
	return p
}

func (p proposer) params() []*layers.Param {
	return slices.Concat(p.last.Params(), p.angle.Params(), p.score.Params())
}

func (p proposer) apply(x layers.Oriented) proposal {
	x = p.angle.Apply(p.last.Apply(x))
	// With the length in the score, the softmax can simply add up the vectors.
	return proposal{x.Unit(), op.Add(p.score.Apply(x.S), G.Must(G.Log(x.Length())))}
}

// NewBank returns an untrained model. Its classes must be [data.Orientations].
func NewBank(s BankSettings, classes []string, seed uint64) (*Bank, error) {
	if err := settings.Check(s); err != nil {
		return nil, err
	} else if len(s.Thresholds) == 0 {
		return nil, fmt.Errorf("setting thresholds: %s needs at least one", BankName)
	} else if !data.Oriented(classes) {
		return nil, fmt.Errorf("%s learns angles, but the classes are %q: "+
			"give an angle_deg column, or choose another model", BankName, classes)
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

// Responses returns each soma's column of responses to each on-off code: [256, somas].
func (m *Bank) Responses(g *G.ExprGraph) layers.Oriented {
	return layers.Column(m.Dendrite.Tabulate(g, ringInputs()))
}

// ringInputs is the eight on-off outputs for each code: [256, 8].
func ringInputs() *tensor.Dense {
	codes := make([]float32, layers.Codes*8)
	for i := range codes {
		codes[i] = float32(i / 8 >> (i % 8) & 1)
	}
	return op.Tensor(codes, layers.Codes, 8)
}

// Forward implements [graph.Model].
func (m *Bank) Forward(p *graph.Pass) *G.Node {
	in, responses := m.inputs(p), m.Responses(p.Graph)
	object, guess := m.object.propose(responses, in)
	texture := m.texture.propose(responses, in)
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

// absent is a score of 0 where present is 1, and of far below any other where it is 0.
func absent(present *G.Node) *G.Node { return op.Times(op.Plus(present, -1), 1e4) }
