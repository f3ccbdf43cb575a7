package layers

import (
	"math"
	"slices"

	"github.com/striate/striate/layers/op"
)

// Pruning starts and reaches its full strength at these shares of training (ours).
// Synapses need time to take sides, and those that are left need time to adapt.
const pruningStarts, pruningFull = 0.2, 0.7

// Prune removes constant synapses and dead branches for good, if the settings
// asked for that. Call it after step number step, from 0, of a run of so many, as
// a model does in train.Pruner. Frozen weights, which are not among free, are left alone.
//
// A synapse goes when its output is near 1 for every input from 0 to 1, and a
// branch when one of its synapses is always near 0. How near starts at nothing
// and widens to a half, where these are the states [Constant1] and [Constant0].
func (d *Dendrite) Prune(free []*Param, step, steps int) {
	s, progress := d.Synapse, float64(step+1)/float64(steps)
	frozen := !slices.Contains(free, s.W) || !slices.Contains(free, s.Q)
	if s.Removed == nil || frozen || progress <= pruningStarts {
		return
	}
	near := 0.5 * min(1, (progress-pruningStarts)/(pruningFull-pruningStarts))
	margin := float32(logit(1 - near))
	removed, inputs := s.Removed.Data(), s.W.Value.Shape()[1]
	for i := range removed {
		if removed[i] != 0 {
			continue
		}
		c := s.contact(i)
		atZero, atOne := -s.K*c.Q, s.K*(c.W-c.Q)
		switch {
		case min(atZero, atOne) > margin:
			removed[i] = 1
		case max(atZero, atOne) <= -margin:
			branch := removed[i-i%inputs:][:inputs]
			for j := range branch {
				branch[j] = -1
			}
		}
	}
}

func logit(y float64) float64 { return math.Log(y / (1 - y)) }

// contact is [Synapse.weights] for one synapse.
func (s Synapse) contact(i int) Contact {
	if s.Removed != nil && s.Removed.Data()[i] != 0 {
		return Contact{W: 0, Q: -s.Removed.Data()[i] * saturated / s.K}
	}
	d := float32(1)
	if s.LogDistance != nil {
		d = float32(math.Exp(float64(s.LogDistance.Data()[i])))
	}
	return Contact{W: s.W.Data()[i] / d, Q: s.Q.Data()[i] / d}
}

// Pruned returns a copy in which every constant synapse is exactly 1 or 0,
// which removes it or its branch. The others keep their sigmoids.
func (d *Dendrite) Pruned() *Dendrite { return d.saturate(Constant0, Constant1) }

// Hardened is Pruned with the other synapses as steps, for inputs that are 0
// or 1, so that each branch is an AND. The somas keep their sigmoid.
func (d *Dendrite) Hardened() *Dendrite {
	return d.saturate(Constant0, Constant1, Excitatory, Inhibitory)
}

// saturate returns a copy in which the synapses in these states are steps.
func (d *Dendrite) saturate(states ...State) *Dendrite {
	zeros := func(like *Param) *Param {
		if like == nil {
			return nil
		}
		p := *like
		p.Value = op.Zeros(like.Value.Shape()...)
		return &p
	}
	s, changed := d.Synapse, *d
	changed.Synapse = Synapse{
		W: zeros(s.W), Q: zeros(s.Q), K: s.K, LogDistance: zeros(s.LogDistance), Removed: zeros(s.Removed),
	}
	far := saturated / s.K
	steps := map[State]Contact{
		Constant0:  {W: 0, Q: far},
		Constant1:  {W: 0, Q: -far},
		Excitatory: {W: 2 * far, Q: far},
		Inhibitory: {W: -2 * far, Q: -far},
	}
	w, q := changed.Synapse.W.Data(), changed.Synapse.Q.Data()
	for i := range w {
		c := s.contact(i)
		if slices.Contains(states, c.State()) {
			c = steps[c.State()]
		}
		w[i], q[i] = c.W, c.Q
	}
	return &changed
}
