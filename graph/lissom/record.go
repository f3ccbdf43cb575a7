package lissom

import (
	"slices"

	"github.com/striate/striate/layers"
)

// mapPlanes counts a [Map]'s preference, selectivity and dominance.
const mapPlanes = 3

// A record holds the maps that were measured through training. It is saved with
// the weights, so that a resumed run has all of it and a model file can show its past.
type record struct {
	steps *layers.Param // [frames]: -1 where none is taken yet
	maps  *layers.Param // [frames, mapPlanes, side, side]
}

func newRecord(frames, side int) record {
	r := record{
		steps: layers.NewParam("record/steps", nil, 0, frames),
		maps:  layers.NewParam("record/maps", nil, 0, frames, mapPlanes, side, side),
	}
	fill(r.steps, -1)
	return r
}

func (r record) taken() int {
	if n := slices.Index(r.steps.Data(), -1); n >= 0 {
		return n
	}
	return len(r.steps.Data())
}

func (r record) start(first *Map) {
	fill(r.steps, -1)
	r.add(0, first)
}

// due reports whether to take a frame after so many steps. They fall as the
// squares do, since a map changes most at first.
func (r record) due(done, steps int) bool {
	next, last := r.taken(), len(r.steps.Data())-1
	return next <= last && done*last*last >= steps*next*next
}

func (r record) add(step int, m *Map) {
	i, planes := r.taken(), slices.Concat(m.Preference, m.Selectivity, m.Dominance)
	r.steps.Data()[i] = float32(step)
	copy(r.maps.Data()[i*len(planes):], planes)
}

// A Frame is the map after some steps of training.
type Frame struct {
	Step int
	*Map
}

// development returns the maps that were recorded through the latest training,
// from before its first step. An untrained model has the one that it has now.
func (m *Model) development() []Frame {
	var frames []Frame
	n := m.Side() * m.Side()
	for i, step := range m.record.steps.Data()[:m.record.taken()] {
		planes := m.record.maps.Data()[i*mapPlanes*n:]
		then := NewMap(m.Side())
		copy(then.Preference, planes)
		copy(then.Selectivity, planes[n:])
		copy(then.Dominance, planes[2*n:])
		frames = append(frames, Frame{Step: int(step), Map: then})
	}
	if frames == nil {
		return []Frame{{Map: m.Measure()}}
	}
	return frames
}
