package lissom

import (
	"math"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// A Sheet is a square of cortex. Its input x drives it, and its activity y then
// settles through short excitatory and longer inhibitory links:
//
//	y(0) = f(A x);  y(t) = f(A x + E y(t-1) - I y(t-1));  f(z) = clip(slope (z - threshold), 0, ceiling)
//
// It learns by Hebb's rule, through a [response], and has no gradient.
type Sheet struct {
	Path                             string
	Afferent, Excitatory, Inhibitory *Projection
	Threshold                        *layers.Param // [side, side]
	Slope                            *layers.Param // [1]
	Ceiling                          float32
	Settle                           int // steps
}

// Params returns the three projections' weights, the thresholds and the slope.
func (s *Sheet) Params() []*layers.Param {
	return []*layers.Param{s.Afferent.W, s.Excitatory.W, s.Inhibitory.W, s.Threshold, s.Slope}
}

// Apply maps [batch, planes, source, source] to the settled activity, [batch, side, side].
func (s *Sheet) Apply(x *G.Node) *G.Node {
	r, a, batch := s.newResponse(), s.Afferent, x.Shape()[0]
	seen, units := a.Planes*a.Source*a.Source, a.Side*a.Side
	if x.Shape().TotalSize() != batch*seen {
		panic("lissom: the input of " + s.Path + " does not fit its afferent wiring")
	}
	settle := op.Op{Kind: "settle", Shape: []int{batch, a.Side, a.Side}, Run: func(out []float32, in op.Args) {
		for i := range batch {
			r.See(in.Floats(0)[i*seen:][:seen])
			r.Settle()
			copy(out[i*units:], r.Activity)
		}
	}}
	return layers.Named(s.Path+"/activity", settle.Apply(append(G.Nodes{x}, layers.Nodes(x.Graph(), s.Params())...)...))
}

// A response is a sheet's answer to one input at a time. It follows the sheet's
// weights as they change, and is for one goroutine.
type response struct {
	Drive    []float32 // A x, [side, side]
	Activity []float32 // y, [side, side]

	sheet                            *Sheet
	afferent, excitatory, inhibitory *tract
	radius                           float64 // to which it has shrunk the excitatory links
}

// newResponse returns the response to nothing.
func (s *Sheet) newResponse() *response {
	a, e, i := s.Afferent, s.Excitatory, s.Inhibitory
	lateral := newActivity(1, a.Side, max(e.Reach(), i.Reach()))
	return &response{
		Drive: make([]float32, a.Side*a.Side), Activity: make([]float32, a.Side*a.Side), sheet: s, radius: e.Radius,
		afferent:   newTract(a.Wiring, a.W.Data(), newActivity(a.Planes, a.Source, a.Reach())),
		excitatory: newTract(e.Wiring, e.W.Data(), lateral),
		inhibitory: newTract(i.Wiring, i.W.Data(), lateral),
	}
}

// See sets Drive for an input, [planes, source, source], which must not be negative.
func (r *response) See(x []float32) {
	r.afferent.from.set(x)
	clear(r.Drive)
	r.afferent.add(r.Drive, r.sheet.Afferent.Strength, everywhere)
}

// Settle sets Activity from Drive.
func (r *response) Settle() {
	s, y := r.sheet, r.Activity
	for t := range s.Settle + 1 {
		vek32.Sub_Into(y, r.Drive, s.Threshold.Data())
		if t > 0 {
			r.excitatory.add(y, s.Excitatory.Strength, everywhere)
			r.inhibitory.add(y, -s.Inhibitory.Strength, 0) // a unit below threshold is silent without it
		}
		vek32.MulNumber_Inplace(y, s.Slope.Data()[0])
		vek32.MaximumNumber_Inplace(y, 0)
		vek32.MinimumNumber_Inplace(y, s.Ceiling)
		r.excitatory.from.set(y)
	}
}

// Learn strengthens the links between units that are active together, at each
// projection's rate for one link: w' = (w + rate y x) / sum(w + rate y x).
func (r *response) Learn(afferent, excitatory, inhibitory float32) {
	r.afferent.learn(r.Activity, afferent)
	r.excitatory.learn(r.Activity, excitatory)
	r.inhibitory.learn(r.Activity, inhibitory)
}

// Shrink removes the excitatory links that are beyond a radius, and normalises the rest.
func (r *response) Shrink(radius float64) {
	// Offsets are whole, so a link goes only when the radius's square passes a whole number.
	t := r.excitatory
	if math.Floor(radius*radius) >= math.Floor(r.radius*r.radius) {
		return
	}
	smaller := t.Wiring
	smaller.Radius, r.radius = radius, radius
	r.sheet.Excitatory.rewire(func(weight float32, dx, dy int) float32 {
		if smaller.holds(dx, dy) {
			return weight
		}
		return 0
	})
	t.narrow(t.Reach() - smaller.Reach())
}
