package avs

import (
	"math/rand/v2"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// texture proposes an angle at each scale, from the somas' responses pooled
// over the image at each threshold. All scales share its weights, and its
// answer is their weighted mean.
type texture struct {
	first *layers.Orientation
	proposer
}

func newTexture(r *rand.Rand, s BankSettings) texture {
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

func (t texture) propose(responses layers.Oriented, in bankInputs) layers.Oriented {
	n, scales, somas := in.counts.Shape()[0], in.counts.Shape()[1], responses.S.Shape()[1]
	pooled := layers.Named("pool", layers.SumPool(in.counts, op.Concat(responses.S, responses.A, responses.B)))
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
