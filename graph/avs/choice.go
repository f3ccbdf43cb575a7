package avs

import (
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// A choice weighs a [Detector]'s proposals, twice. The first answer is a mean of the figure's three and the texture's.
// The last is a mean of that, and of the sharpest lines along it and across it.
type choice struct {
	first, last layers.Network
	reasons     *layers.Dense // for the first choice, which the last one sees too
}

func newChoice(r *rand.Rand) choice {
	const (
		hidden, second = 48, 24 // the widths of the layers
		proposals      = 4
		pairs          = proposals * (proposals - 1) / 2
		peakFacts      = layers.LineFacts + proposals // with its distance from each
		lastProposals  = 3
	)
	c := choice{
		reasons: layers.NewDense("choice/reasons", r, hidden, true, figureFacts, proposed, 1, pairs),
		first:   layers.NewNetwork("choice/first", r, hidden, second, proposals),
		last:    layers.NewNetwork("choice/last", r, hidden+1+2*peakFacts, hidden, second, lastProposals+2),
	}
	clear(c.first[1].W[0].Data())
	clear(c.last[2].W[0].Data())
	return c
}

func (c choice) params() []*layers.Param {
	return slices.Concat(c.reasons.Params(), c.first.Params(), c.last.Params())
}

// apply also returns the two logits of a graph.Axis. viewed, [N, 1], is 0 for a strip that is too thin to have a view.
func (c choice) apply(
	f figureOutputs, texture layers.Oriented, plane, viewed *G.Node,
) (first, last mixture, logits *G.Node) {
	grain := op.Concat(texture.A, texture.B)
	proposals := G.Nodes{f.edges, f.extent, f.matte, grain}
	var distances G.Nodes
	for i, p := range proposals {
		distances = append(distances, distancesTo(p, proposals[:i])...)
	}
	reasons := c.reasons.Apply(f.context, texture.S, length(grain), op.Concat(distances...))
	unseen := absent(viewed)
	scores := op.Add(c.first.Apply(reasons), op.Concat(unseen, unseen, unseen, op.Times(unseen, 0)))
	first = mix("choice/first", scores, proposals)

	heading := unit(op.Times(first.mean, 10))
	along, across := layers.Lines(plane, heading)
	evidence := G.Nodes{reasons, length(first.mean)}
	for _, peak := range []layers.LinePeak{along, across} {
		evidence = append(append(evidence, peak.Facts), distancesTo(peak.Vector, proposals)...)
	}
	verdict := c.last.Apply(op.Concat(evidence...))
	last = mix("choice/last", op.Columns(verdict, 0, 3), G.Nodes{heading, along.Vector, across.Vector})
	return first, last, op.Columns(verdict, 3, 5)
}

// A mixture is some proposals, each a vector along (cos 2θ, sin 2θ), with a share for each.
type mixture struct {
	proposals G.Nodes
	shares    *G.Node // [N, proposals]
	mean      *G.Node // [N, 2]
}

func mix(path string, scores *G.Node, proposals G.Nodes) mixture {
	shares := layers.Named(path, op.Softmax(scores))
	return mixture{proposals, shares, op.Weigh(shares, op.Reshape(op.Concat(proposals...), -1, len(proposals), 2))}
}

// loss is -log Σ share/e, where e is a proposal's error. The error of the mean cannot teach the shares when proposals
// are at right angles, since the mean's angle then stays put as they change.
func (m mixture) loss(truth *G.Node) *G.Node {
	const (
		leastSquare = 1e-4 // of the distance between two vectors, which is then 0.3°
		weight      = 0.3  // ours, as in the loss on the answer's logarithm
	)
	var squares G.Nodes
	for _, p := range m.proposals {
		miss := op.Sub(op.Detach(unit(op.Times(p, 100))), truth)
		squares = append(squares, sum(op.Mul(miss, miss)))
	}
	misses := G.Must(G.Sqrt(op.Plus(op.Concat(squares...), leastSquare)))
	loss := op.Times(logarithm(sum(op.Div(m.shares, misses))), -weight)
	return op.Mul(op.Plus(loss, 1.5), sum(op.Mul(truth, truth))) // above 0, or 0 for an image with no angle
}

// sum adds up each row: [N, F] -> [N, 1].
func sum(x *G.Node) *G.Node {
	width := x.Shape()[1]
	return op.MatMul(x, op.Constant(x.Graph(), slices.Repeat([]float32{1}, width), width, 1))
}

func logarithm(x *G.Node) *G.Node { return G.Must(G.Log(x)) }

// parts takes vectors, [N, 2], as oriented features.
func parts(v *G.Node) layers.Oriented {
	return layers.Oriented{A: op.Columns(v, 0, 1), B: op.Columns(v, 1, 2)}
}

func length(v *G.Node) *G.Node { return parts(v).Length() }

func unit(v *G.Node) *G.Node {
	u := parts(v).Unit()
	return op.Concat(u.A, u.B)
}

// distancesTo gives the logarithm of a vector's distance from each of some others, down to about half a degree.
// They inform a choice, and teach the vectors nothing.
func distancesTo(v *G.Node, others G.Nodes) (distances G.Nodes) {
	for _, other := range others {
		d := op.Detach(op.Sub(v, other))
		distances = append(distances, op.Times(op.Plus(logarithm(op.Plus(sum(op.Mul(d, d)), 3e-4)), 3), 0.3))
	}
	return distances
}
