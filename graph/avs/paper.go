package avs

import (
	"fmt"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// PaperName is what the command and model files call a [Paper].
const PaperName = "avs144"

const (
	orientations = 4 // and so somas
	channels     = 3
	inputs       = 9
)

// PaperSettings shape a [Paper].
type PaperSettings struct {
	Threshold int `json:"threshold" range:"-1 255" help:"on-off threshold in grey levels; -1 fits it to the data"`
	Levels    int `json:"levels" range:"1 16" help:"steps of the centre's brightness"`
	Branches  int `json:"branches" range:"1 64" help:"branches on each soma"`

	Adapt     bool `json:"adapt" was:"false" help:"give a shaded image, such as a photo, its own scale and thresholds"`
	Despeckle bool `json:"despeckle" was:"false" help:"mend salt and pepper before the on-off cells"`

	// With "first", the somas are turned copies of one for the share tiedShare of training, and then free.
	Turn string `json:"turn" oneof:"first always never" help:"tie the somas as turned copies: first, always or never"`

	Silence bool  `json:"silence" help:"silence windows whose neighbours are all alike or all unlike"`
	Soften  bool  `json:"soften" help:"start each soma in the middle of its range, not with w and q from U(-1, 1)"`
	Hidden  []int `json:"hidden" range:"1 1024" help:"widths of the orientation network's hidden layers, if any"`

	Loss graph.Loss `json:"loss" oneof:"cross-entropy squared" help:"what training lowers: cross-entropy or squared"`

	layers.DendriteSettings
}

// tiedShare is ours: tied somas learn reliably, and the rest of training frees all 144 parameters.
const tiedShare = 0.85

// PaperDefaults returns the settings that train reliably. The literal model has
// Threshold 0, Turn "never" and none of Adapt, Despeckle, Silence and Soften.
func PaperDefaults() PaperSettings {
	return PaperSettings{
		Threshold: -1, Levels: 2, Branches: 2, Turn: "first", Silence: true, Soften: true, Hidden: []int{16},
		Adapt: true, Despeckle: true, Loss: graph.CrossEntropy, DendriteSettings: layers.DendriteDefaults(),
	}
}

// Paper is the paper's detector: on-off cells, four dendritic neurons, sum
// pooling in each channel, the cone AND, and the orientation network.
//
// A window's on-off outputs are one byte and a brightness level, so the front
// end counts the distinct windows and the graph evaluates each once.
type Paper struct {
	Settings PaperSettings
	Classes  []string
	Dendrite *layers.Dendrite
	Network  layers.Network
	input    graph.Input
}

// NewPaper returns an untrained model.
func NewPaper(s PaperSettings, classes []string, seed uint64) (*Paper, error) {
	if err := settings.Check(s); err != nil {
		return nil, err
	}
	if len(classes) < 2 {
		return nil, fmt.Errorf("%s needs two classes or more, and has %q", PaperName, classes)
	}
	if len(s.Hidden) == 0 && len(classes) != orientations {
		return nil, fmt.Errorf("setting hidden: without a network there are four classes, one a soma, not %d",
			len(classes))
	}
	r := rand.New(rand.NewPCG(seed, 144))
	m := &Paper{Settings: s, Classes: classes}
	m.Dendrite = s.New("dendrite", r, orientations, s.Branches, inputs)
	if s.Soften {
		m.Dendrite.Soften()
	}
	if len(s.Hidden) > 0 {
		widths := slices.Concat([]int{orientations}, s.Hidden, []int{len(classes)})
		m.Network = layers.NewNetwork("network", r, widths...)
		m.startAsIdentity()
	}
	if s.Turn != "never" {
		for _, p := range m.Dendrite.Params() {
			m.eachTurn(func(copies [orientations]int) {
				for _, i := range copies {
					p.Data()[i] = p.Data()[copies[0]]
				}
			})
		}
	}
	return m, nil
}

// startAsIdentity lets each soma vote for its own class from the first step, so
// that soma i comes to mean orientation i.
func (m *Paper) startAsIdentity() {
	for _, layer := range m.Network {
		w, shape := layer.W[0].Data(), layer.W[0].Value.Shape()
		for i := range w {
			w[i] *= 0.1
		}
		for i := range min(orientations, shape[0], shape[1]) {
			w[i*shape[1]+i]++
		}
	}
}

// eachTurn visits each synapse of the first soma with its turned copies: a
// soma's ring of neighbours is one step, 45 degrees, on from the last one's.
func (m *Paper) eachTurn(visit func(copies [orientations]int)) {
	for b := range m.Settings.Branches {
		for input := range inputs {
			var copies [orientations]int
			for soma := range copies {
				copies[soma] = (soma*m.Settings.Branches + b) * inputs
				if input > 0 {
					copies[soma] += 1 + (input-1+soma)%8
				}
			}
			visit(copies)
		}
	}
}

// Regularise gives turned copies the same gradient, which keeps them equal under any optimizer.
func (m *Paper) Regularise(p *layers.Param, grad []float32, progress float64) (penalty float64) {
	tied := m.Settings.Turn == "always" || m.Settings.Turn == "first" && progress < tiedShare
	if !tied || !slices.Contains(m.Dendrite.Params(), p) {
		return 0
	}
	m.eachTurn(func(c [orientations]int) {
		sum := grad[c[0]] + grad[c[1]] + grad[c[2]] + grad[c[3]]
		for _, i := range c {
			grad[i] = sum
		}
	})
	return 0
}

// Prune implements train.Pruner.
func (m *Paper) Prune(free []*layers.Param, step, steps int) map[*layers.Param][]int {
	m.Dendrite.Prune(free, step, steps)
	return nil
}

// Spec implements [graph.Model].
func (m *Paper) Spec() graph.Spec {
	return graph.Spec{
		Name: PaperName, Classes: m.Classes, Settings: m.Settings, Readout: graph.Logits, Loss: m.Settings.Loss,
		Input: &m.input, Shard: 64,
		New: func() (graph.Model, error) { return NewPaper(m.Settings, m.Classes, 0) },
	}
}

// Params implements [graph.Model].
func (m *Paper) Params() []*layers.Param { return append(m.Dendrite.Params(), m.Network.Params()...) }

// Forward implements [graph.Model].
func (m *Paper) Forward(p *graph.Pass) *G.Node {
	counts := p.Floats("counts", channels, m.Settings.Levels*layers.Codes)
	return m.Decide(layers.SumPool(counts, m.Dendrite.Tabulate(p.Graph, m.OnOff().Distinct())))
}

// Decide maps the pooled responses, [images, 3, 4], to the classes' logits.
//
// The network sees the direction of the log cone outputs about their mean, and
// its answer is scaled by their length. Noise drives all four somas, which
// shortens that vector; the network's biases would otherwise then decide.
func (m *Paper) Decide(pooled *G.Node) *G.Node {
	cone := layers.Named("cone", layers.Cone(layers.Named("pool", pooled)))
	evidence := G.Must(G.Log(cone))
	// mean gives each row's mean in every one of so many columns.
	mean := func(x *G.Node, columns int) *G.Node {
		shares := slices.Repeat([]float32{1.0 / orientations}, orientations*columns)
		return op.MatMul(x, op.Constant(x.Graph(), shares, orientations, columns))
	}
	evidence = op.Sub(evidence, mean(evidence, orientations))
	length := func(columns int) *G.Node {
		return G.Must(G.Sqrt(op.Plus(mean(op.Mul(evidence, evidence), columns), 1e-8)))
	}
	direction := op.Div(evidence, length(orientations))
	return layers.Named("network", op.Mul(m.Network.Apply(direction), length(len(m.Classes))))
}

// Respond maps [layers.Windows] to each soma's response at each, [rows, 4]: the
// model evaluated at every pixel, of which Encode and Forward are the fast form.
// It neither despeckles nor adapts.
func (m *Paper) Respond(windows *G.Node) *G.Node { return m.somas(m.OnOff().Apply(windows)) }

// somas is Respond from the On-Off cells' output.
func (m *Paper) somas(x *G.Node) *G.Node {
	if !m.Settings.Silence {
		return m.Dendrite.Apply(x)
	}
	return op.Mul(m.Dendrite.Apply(x), layers.Contrast(x, orientations))
}

// LoadPaper reads an avs144 model.
func LoadPaper(path string) (*Paper, error) { return load(path, PaperName, PaperDefaults(), NewPaper) }
