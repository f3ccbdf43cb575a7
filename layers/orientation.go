package layers

import (
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// Mix maps the last axis of [Oriented] features' A and B, each by its own
// weights: on a square grid, diagonals are not like rows and columns.
type Mix struct{ A, B *Param }

// NewMix returns a mix that treats A and B alike.
func NewMix(path string, r *rand.Rand, inputs, outputs int) Mix {
	limit := float32(math.Sqrt(3 / float64(inputs))) // LeCun's, which keeps the variance
	m := Mix{NewParam(path+"/a", r, limit, inputs, outputs), NewParam(path+"/b", r, 0, inputs, outputs)}
	copy(m.B.Data(), m.A.Data())
	return m
}

// Params returns the weights for A and for B.
func (m Mix) Params() []*Param { return []*Param{m.A, m.B} }

// Apply mixes x's A and B, and passes S on.
func (m Mix) Apply(x Oriented) Oriented {
	g := x.A.Graph()
	return Oriented{x.S, op.MatMul(x.A, m.A.Node(g)), op.MatMul(x.B, m.B.Node(g))}
}

// Orientation is one layer of a network on [Oriented] features. It sees only
// what turning and mirroring leave unchanged, and answers by scaling the rest,
// so its outputs follow the image exactly:
//
//	A, B = Mix(A, B)
//	S = relu(Dense(S, |A|, |B|))
//	A = A Dense(S),  B = B Dense(S)
type Orientation struct {
	Mix                  Mix
	Hidden, GainA, GainB *Dense
}

// Widths are the lengths of the last axes of [Oriented] features.
type Widths struct{ S, Vectors int }

// NewOrientation returns a layer whose gains start at 1.
func NewOrientation(path string, r *rand.Rand, in, out Widths) *Orientation {
	o := &Orientation{
		Mix:    NewMix(path+"/mix", r, in.Vectors, out.Vectors),
		Hidden: NewDense(path+"/hidden", r, out.S, true, in.S, out.Vectors, out.Vectors),
		GainA:  NewDense(path+"/gain/a", r, out.Vectors, false, out.S),
		GainB:  NewDense(path+"/gain/b", r, out.Vectors, false, out.S),
	}
	copy(o.Hidden.W[2].Data(), o.Hidden.W[1].Data())
	for _, gain := range []*Dense{o.GainA, o.GainB} {
		clear(gain.W[0].Data())
		copy(gain.B.Data(), slices.Repeat([]float32{1}, out.Vectors))
	}
	return o
}

// Params returns all the layer's weights.
func (o *Orientation) Params() []*Param {
	return slices.Concat(o.Mix.Params(), o.Hidden.Params(), o.GainA.Params(), o.GainB.Params())
}

// Apply maps the last axes from the layer's input widths to its output widths.
func (o *Orientation) Apply(x Oriented) Oriented {
	x = o.Mix.Apply(x)
	s := o.Hidden.Apply(x.S, G.Must(G.Abs(x.A)), G.Must(G.Abs(x.B)))
	return Oriented{s, op.Mul(x.A, o.GainA.Apply(s)), op.Mul(x.B, o.GainB.Apply(s))}
}

// Length is that of each (A, B), kept a little above 0.
func (x Oriented) Length() *G.Node {
	return G.Must(G.Sqrt(op.Plus(op.Add(op.Mul(x.A, x.A), op.Mul(x.B, x.B)), 0.01)))
}

// Unit divides each (A, B) by its Length.
func (x Oriented) Unit() Oriented {
	return Oriented{x.S, op.Div(x.A, x.Length()), op.Div(x.B, x.Length())}
}
