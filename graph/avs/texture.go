package avs

import (
	"fmt"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// TextureSettings shape the pathway that counts on-off codes over the whole image.
type TextureSettings struct {
	Thresholds []int `json:"thresholds" range:"1 400" help:"on-off thresholds beside 0, in % of a typical edge"`
	Somas      int   `json:"somas" range:"1 64" help:"dendritic neurons, each in eight turned and mirrored copies"`
	Branches   int   `json:"branches" range:"1 16" help:"branches on each soma"`
}

// TextureDefaults returns those of the built-in detector.
func TextureDefaults() TextureSettings {
	return TextureSettings{Thresholds: []int{30, 75, 170}, Somas: 8, Branches: 3}
}

// check refuses settings and classes with which the named model cannot work.
func (s TextureSettings) check(model string, classes []string) error {
	if len(s.Thresholds) == 0 {
		return fmt.Errorf("setting thresholds: %s needs at least one", model)
	}
	if !data.Oriented(classes) {
		return fmt.Errorf("%s learns angles, but the classes are %q: "+
			"give an angle_deg column, or choose another model", model, classes)
	}
	return settings.Check(s)
}

// column returns each soma's column of responses to each on-off code: [256, somas].
func column(d *layers.Dendrite, g *G.ExprGraph) layers.Oriented {
	return layers.Column(d.Tabulate(g, ringInputs()))
}

// ringInputs is the eight on-off outputs for each code: [256, 8].
func ringInputs() *tensor.Dense {
	codes := make([]float32, layers.Codes*8)
	for i := range codes {
		codes[i] = float32(i / 8 >> (i % 8) & 1)
	}
	return op.Tensor(codes, layers.Codes, 8)
}

// proposed is the width of what a proposal says about itself, by which it is weighed.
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

// absent is a score of 0 where present is 1, and of far below any other where it is 0.
func absent(present *G.Node) *G.Node { return op.Times(op.Plus(present, -1), 1e4) }

// texture proposes an angle at each scale, from the somas' responses pooled
// over the image at each threshold. All scales share its weights, and its
// answer is their weighted mean.
type texture struct {
	first *layers.Orientation
	proposer
}

func newTexture(r *rand.Rand, s TextureSettings) texture {
	pooled, hidden := (1+len(s.Thresholds))*s.Somas, layers.Widths{S: 24, Vectors: 12}
	t := texture{
		layers.NewOrientation("texture/0", r, layers.Widths{S: pooled + facts, Vectors: pooled}, hidden),
		newProposer("texture/1", r, hidden, 6),
	}
	startAsMean(t.first.Mix, t.last.Mix, t.angle)
	return t
}

// startAsMean makes the first output of each mix follow its inputs, so that an
// untrained pathway already points the way that the somas do.
func startAsMean(first layers.Mix, rest ...layers.Mix) {
	for _, p := range first.Params() {
		inputs, outputs := p.Value.Shape()[0], p.Value.Shape()[1]
		for i := range inputs {
			p.Data()[i*outputs] = 2 / float32(inputs)
		}
	}
	for _, mix := range rest {
		for _, p := range mix.Params() {
			inputs, outputs := p.Value.Shape()[0], p.Value.Shape()[1]
			for i := range inputs {
				p.Data()[i*outputs] *= 0.1
			}
			p.Data()[0] = 1
		}
	}
}

func (t texture) params() []*layers.Param { return append(t.first.Params(), t.proposer.params()...) }

// propose gives the pooled responses a path.
func (t texture) propose(path string, responses layers.Oriented, in scaleInputs) layers.Oriented {
	n, scales, somas := in.counts.Shape()[0], in.counts.Shape()[1], responses.S.Shape()[1]
	pooled := layers.Named(path, layers.SumPool(in.counts, op.Concat(responses.S, responses.A, responses.B)))
	part := func(i int) *G.Node { return op.Reshape(op.Columns(pooled, i*somas, (i+1)*somas), n, scales, -1) }
	total := op.Plus(part(0), 0.5)
	each := t.apply(t.first.Apply(layers.Oriented{
		S: op.Concat(op.Times(op.Plus(G.Must(G.Log(total)), -3), 0.3), in.facts),
		A: op.Div(op.Times(part(1), 3), total),
		B: op.Div(op.Times(part(2), 3), total),
	}))
	layers.Named("texture/a", each.A)
	layers.Named("texture/b", each.B)
	scores := op.Add(op.Reshape(each.score, n, scales), absent(in.present))
	weights := layers.Named("texture/weights", op.Softmax(scores))
	return layers.Oriented{S: op.Weigh(weights, each.S), A: op.Weigh(weights, each.A), B: op.Weigh(weights, each.B)}
}
