package layers

import (
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Synapse joins every input to every branch through a sigmoid:
//
//	Y = sigmoid(K (W x - Q) / d)
//
// d is the synapse's relative distance from its branch (Chen et al., section 2.1).
type Synapse struct {
	W, Q *Param  // [branches, inputs]
	K    float32 // steepness at a distance of 1
	// LogDistance is log d, which keeps d positive as it is learned. If it is nil, every d is 1.
	LogDistance *Param
	// Removed marks what [Dendrite.Prune] has removed: 1 for a synapse, -1 for each
	// synapse of a dead branch, and 0 for those that are left. It may be nil.
	Removed *Param
}

// saturated is a drive, K (W x - Q), at which a sigmoid is 0 or 1 to float32's precision.
const saturated = 20

// Params returns W and Q, then what there is of LogDistance and Removed.
func (s Synapse) Params() []*Param {
	params := []*Param{s.W, s.Q}
	for _, p := range []*Param{s.LogDistance, s.Removed} {
		if p != nil {
			params = append(params, p)
		}
	}
	return params
}

// weights returns W/d and Q/d. A removed synapse has those of a saturated one, which take no gradient.
func (s Synapse) weights(g *G.ExprGraph) (w, q *G.Node) {
	w, q = s.W.Node(g), s.Q.Node(g)
	if s.LogDistance != nil {
		d := G.Must(G.Exp(s.LogDistance.Node(g)))
		w, q = op.Div(w, d), op.Div(q, d)
	}
	if s.Removed != nil {
		// Each step involves w or q, since a machine computes only once what does not depend on them.
		removed := s.Removed.Node(g)
		w = op.Sub(w, op.Mul(op.Mul(w, removed), removed))
		q = op.Sub(q, op.Mul(op.Plus(op.Mul(q, removed), saturated/s.K), removed))
	}
	return w, q
}

// Apply maps [rows, inputs] to [rows, branches, inputs].
func (s Synapse) Apply(x *G.Node) *G.Node {
	w, q := s.weights(x.Graph())
	return s.through(x, w, q)
}

// through is Apply with the given weights.
func (s Synapse) through(x, w, q *G.Node) *G.Node {
	rows, branches := x.Shape()[0], w.Shape()[0]
	atEachRow := func(weights *G.Node) *G.Node {
		return op.Reshape(op.Repeat(op.Reshape(weights, 1, -1), rows), rows, branches, -1)
	}
	drive := op.Sub(op.Mul(atEachRow(w), op.Repeat(x, branches)), atEachRow(q))
	return G.Must(G.Sigmoid(op.Times(drive, s.K)))
}
