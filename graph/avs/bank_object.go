package avs

import (
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

const (
	cellVectors = 8 // a cell holds this many each of S, A and B
	cellHidden  = 16
)

// object proposes the long axis of the main object. A sheet of cells pools the
// somas' responses over patches of the views. A first glance weighs the cells
// and guesses an axis; a second knows how each cell lies to that axis. The
// proposal is made from the edges under those weights, and from the weights' own
// second moments.
type object struct {
	blocks  []int
	total   *layers.Param // [somas, planes*cellVectors], as edges is for A and B
	edges   layers.Mix
	glance  [2]*layers.Dense
	attend  [3]*layers.Dense // one for the first glance, and two for the second
	guess   *layers.Orientation
	axis    layers.Mix
	context *layers.Dense
	proposer
}

func newObject(r *rand.Rand, s TextureSettings) object {
	blocks, glimpsed := s.blocks(), layers.Widths{S: cellHidden + 1, Vectors: cellVectors + 1}
	twoGlimpses := layers.Widths{S: 2*glimpsed.S + facts, Vectors: 2 * glimpsed.Vectors}
	o := object{
		blocks: blocks,
		total:  layers.NewParam("object/cell/s", r, 0.5, s.Somas, len(blocks)*cellVectors),
		edges:  layers.NewMix("object/cell", r, s.Somas, len(blocks)*cellVectors),
		glance: [2]*layers.Dense{
			layers.NewDense("object/glance/0", r, cellHidden, true, 3*cellVectors, cellFacts, 1),
			layers.NewDense("object/glance/1", r, cellHidden, true, cellHidden, 3*cellVectors, 1, 1),
		},
		guess:    layers.NewOrientation("object/guess", r, glimpsed, layers.Widths{S: 12, Vectors: 4}),
		axis:     layers.NewMix("object/guess/angle", r, 4, 1),
		proposer: newProposer("object/axis", r, twoGlimpses, 6),
	}
	o.context = layers.NewDense("object/context", r, cellHidden, false, 12)
	for i, name := range []string{"guess", "edges", "extent"} {
		o.attend[i] = layers.NewDense("object/attend/"+name, r, 1, false, cellHidden)
		clear(o.attend[i].W[0].Data())
	}
	for _, p := range o.edges.Params() {
		for i, w := range p.Data() {
			p.Data()[i] = w + 0.3 // every vector starts out along the somas' own
		}
	}
	startAsMean(o.guess.Mix, o.axis)
	startAsMean(o.last.Mix, o.angle)
	return o
}

func (o object) params() []*layers.Param {
	params := slices.Concat([]*layers.Param{o.total}, o.edges.Params(), o.glance[0].Params())
	params = slices.Concat(params, o.guess.Params(), o.axis.Params(), o.context.Params(), o.glance[1].W)
	for _, a := range o.attend {
		params = append(params, a.W...) // a softmax has no use for a bias
	}
	return append(params, o.proposer.params()...)
}

// sheet returns the cells' features: [N, cells, S | A | B].
func (o object) sheet(responses layers.Oriented, codes *G.Node) *G.Node {
	g := codes.Graph()
	mixed := o.edges.Apply(responses)
	parts := []*G.Node{op.MatMul(responses.S, o.total.Node(g)), mixed.A, mixed.B}
	var share []float32 // a patch's sum is scaled by its side
	for _, b := range o.blocks {
		share = append(share, slices.Repeat([]float32{1 / float32(b)}, 3*cellVectors)...)
	}
	for i, p := range parts {
		parts[i] = op.Reshape(p, -1, cellVectors)
	}
	table := op.Reshape(op.Concat(parts...), layers.Codes, -1)
	table = op.Mul(table, op.Constant(g, slices.Repeat(share, layers.Codes), layers.Codes, len(share)))
	return layers.Named("object/cell", op.Lookup(table, codes, retina.Grid, o.blocks))
}

// positions returns each cell's x and y, [N, cells, 1], from -1 to 1 with y up.
func positions(g *G.ExprGraph, n int) (x, y *G.Node) {
	xs, ys := make([]float32, cells), make([]float32, cells)
	for i := range cells {
		xs[i], ys[i] = float32(2*(i%retina.Grid)+1)/retina.Grid-1, 1-float32(2*(i/retina.Grid)+1)/retina.Grid
	}
	return op.Constant(g, slices.Repeat(xs, n), n, cells, 1), op.Constant(g, slices.Repeat(ys, n), n, cells, 1)
}

// offsets gives each cell's place relative to the weighted centre, as an oriented
// feature: the squared distance, and that times the doubled angle's cosine and sine.
func offsets(weights, x, y *G.Node) layers.Oriented {
	dx, dy := op.Sub(x, op.Repeat(op.Weigh(weights, x), cells)), op.Sub(y, op.Repeat(op.Weigh(weights, y), cells))
	xx, yy := op.Mul(dx, dx), op.Mul(dy, dy)
	return layers.Oriented{S: op.Add(xx, yy), A: op.Sub(xx, yy), B: op.Times(op.Mul(dx, dy), 2)}
}

// glimpse pools the cells under the weights, and adds the weights' spread and elongation.
func glimpse(weights, sheet, hidden *G.Node, offset layers.Oriented) layers.Oriented {
	mean, spread := op.Weigh(weights, sheet), op.Plus(op.Weigh(weights, offset.S), 0.01)
	elongation := func(part *G.Node) *G.Node { return op.Div(op.Times(op.Weigh(weights, part), 2), spread) }
	return layers.Oriented{
		S: op.Concat(op.Weigh(weights, hidden), G.Must(G.Log(spread))),
		A: op.Concat(op.Columns(mean, cellVectors, 2*cellVectors), elongation(offset.A)),
		B: op.Concat(op.Columns(mean, 2*cellVectors, 3*cellVectors), elongation(offset.B)),
	}
}

// propose also returns the first glance's guess.
func (o object) propose(responses layers.Oriented, in bankInputs) (proposal, layers.Oriented) {
	g, n := in.codes.Graph(), in.codes.Shape()[0]
	sheet := o.sheet(responses, in.codes)
	x, y := positions(g, n)
	attend := func(i int, name string, hidden *G.Node) *G.Node {
		scores := op.MatMul(hidden, o.attend[i].W[0].Node(g))
		return layers.Named("object/attend/"+name, op.Softmax(op.Reshape(scores, n, cells)))
	}

	hidden := o.glance[0].Apply(G.Must(G.Abs(sheet)), in.cells, op.Add(op.Mul(x, x), op.Mul(y, y)))
	weights := attend(0, "guess", hidden)
	offset := offsets(weights, x, y)
	guess := o.axis.Apply(o.guess.Apply(glimpse(weights, sheet, hidden, offset))).Unit()

	// Multiplied by the guess, A and B no longer change when the image turns.
	ones := op.Constant(g, slices.Repeat([]float32{1}, n*cellVectors), n, cellVectors)
	wide := func(v *G.Node) *G.Node { return op.Reshape(op.Repeat(v, cellVectors), n, cellVectors) }
	aligned := op.Mul(sheet, op.Repeat(op.Concat(ones, wide(guess.A), wide(guess.B)), cells))
	along := op.Add(op.Mul(offset.A, op.Repeat(guess.A, cells)), op.Mul(offset.B, op.Repeat(guess.B, cells)))
	across := G.Must(G.Sqrt(op.Plus(op.Times(op.Sub(offset.S, along), 4), 0.01)))
	seenSoFar := G.Nodes{hidden, aligned, offset.S, across}
	hidden = op.Linear(seenSoFar, layers.Nodes(g, o.glance[1].W), o.context.Apply(guess.S), true)

	var seen [2]layers.Oriented
	for i, name := range []string{"edges", "extent"} {
		weights = attend(1+i, name, hidden)
		seen[i] = glimpse(weights, sheet, hidden, offsets(weights, x, y))
	}
	view := op.Columns(op.Reshape(in.facts, n, -1), 0, facts)
	return o.apply(layers.Oriented{
		S: op.Concat(seen[0].S, seen[1].S, view),
		A: op.Concat(seen[0].A, seen[1].A),
		B: op.Concat(seen[0].B, seen[1].B),
	}), guess
}
