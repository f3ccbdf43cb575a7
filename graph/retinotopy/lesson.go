package retinotopy

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers/op"
)

// misses reports whether the model learns a class beyond its own, "nothing here", whose logit is 0.
func (m *Model) misses() bool { return m.where != nil && m.Settings.Misses }

// Lesson implements train.Seeker. It appends a window on the object and one off all objects, the
// class that each shows, and the object's cell. An image without a target is looked at in its centre.
func (m *Model) Lesson(f *graph.Features, label data.Label, r *rand.Rand) {
	size, t := frame{float64(f.Floats[4*cells]), float64(f.Floats[4*cells+1])}, label.Target
	// A search comes only within half a cell of the object's middle, and a large object need not be hit so well.
	near := func(x float64, box int, side float64) float64 {
		return max(0.05*side, min(x+(2*r.Float64()-1)*max(0.2*float64(box), spacing*side/4), 0.95*side))
	}
	zoomed := func(at Fixation, radius float64) window {
		return size.disc(at, radius*math.Exp2(-m.Settings.Zoom*max(0, 2*r.Float64()-1)))
	}
	middle, nothing := size.fixation(centre), -1
	hit := zoomed(Fixation{near(middle.X, 0, size.width), near(middle.Y, 0, size.height)}, size.radius(middle))
	miss := hit
	if t != nil && m.where != nil {
		middle = Fixation{float64(t.Fixation.X) + 0.5, float64(t.Fixation.Y) + 0.5}
		at := Fixation{near(middle.X, t.Box.Dx(), size.width), near(middle.Y, t.Box.Dy(), size.height)}
		hit = zoomed(at, size.radius(at))
		if at, ok := fixationOffObjects(size, t, r); ok {
			miss, nothing = zoomed(at, size.radius(at)), len(m.What.Classes)
		}
	}
	f.Floats = miss.appendTo(hit.appendTo(f.Floats))
	f.Floats = append(f.Floats, float32(label.Class), float32(nothing), float32(size.cell(middle)))
}

// fixationOffObjects draws a fixation that is in none of the boxes, unless they all but fill the image.
func fixationOffObjects(size frame, t *data.Target, r *rand.Rand) (Fixation, bool) {
	for range 20 {
		f := Fixation{(0.05 + 0.9*r.Float64()) * size.width, (0.05 + 0.9*r.Float64()) * size.height}
		holds := func(box image.Rectangle) bool { return f.Pixel().In(box) }
		if !holds(t.Box) && !slices.ContainsFunc(t.Others, holds) {
			return f, true
		}
	}
	return Fixation{}, false
}

// forwardInTraining is Forward in training, on what Lesson wrote. It returns the logits in the window on the object.
func (m *Model) forwardInTraining(p *graph.Pass, field, interest *G.Node) *G.Node {
	windows := p.Floats("lesson", 8)
	class, nothing, cell := p.Floats("class", 1), p.Floats("nothing", 1), p.Floats("cell", 1)
	if interest != nil {
		p.Questions = append(p.Questions, graph.Question{Logits: interest, Class: cell})
	}
	if !m.misses() {
		return m.look(field, op.Columns(windows, 0, 4), p.Seeds())
	}
	// Both windows go through together, as batch norm must see the mix that a search will.
	images, n := p.Shape.Batch, len(m.What.Classes)
	seeds := op.Reshape(p.Seeds(), images, 1)
	seeds = op.Reshape(op.Concat(seeds, op.Times(seeds, 0.5)), 2*images)
	both := m.look(field, op.Reshape(windows, images, 2, 4), seeds)
	both = op.Reshape(both, images, 2*n)
	hit, miss := op.Columns(both, 0, n), op.Columns(both, n, 2*n)
	zero := op.Constant(p.Graph, make([]float32, images), images, 1)
	p.Questions = append(p.Questions,
		graph.Question{Logits: op.Concat(hit, zero), Class: class},
		graph.Question{Logits: op.Concat(miss, zero), Class: nothing})
	return hit
}
