package lissom

import (
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
)

// smoothing is the share of a unit's average activity that each step keeps.
const smoothing = 0.991

// Learn takes step number step, from 0, of a run of so many: the sheet settles
// on one image, and the free parameters change. The last step prunes.
func (m *Model) Learn(f *graph.Features, free []*layers.Param, step, steps int) {
	if step == 0 {
		m.response = m.Sheet.newResponse()
		m.record.start(m.Measure())
	}
	isFree := func(p *layers.Param) bool { return slices.Contains(free, p) }
	progress, s := float64(step+1)/float64(steps), m.Sheet
	rate := func(i int, p *Projection) float32 {
		if !isFree(p.W) {
			return 0
		}
		return float32(m.rates[i].At(progress))
	}
	m.response.See(f.Floats)
	m.response.Settle()
	m.response.Learn(rate(0, s.Afferent), rate(1, s.Excitatory), rate(2, s.Inhibitory))

	// The floor keeps a silent unit's average clear of subnormal numbers.
	average := m.average.Data()
	for i, y := range m.response.Activity {
		average[i] = smoothing*average[i] + (1-smoothing)*y + 1e-20
	}
	m.early.add(step, m.response.Activity)
	m.adapt(progress, isFree)
	if step+1 == steps && m.Input.shared.Prune > 0 && isFree(s.Inhibitory.W) {
		s.Inhibitory.Prune(float32(m.Input.shared.Prune) / float32(s.Inhibitory.Links()))
	}
	if m.record.due(step+1, steps) {
		m.record.add(step+1, m.Measure())
	}
}

// silence is the mean activity below which a sheet learns nothing.
const silence = 0.001

// An opening is a run's first steps, while the units' averages still hold their starting value.
type opening struct {
	steps int
	sum   float64 // of the sheet's mean activity
}

func (o *opening) add(step int, activity []float32) {
	if step != o.steps || step > 500 {
		*o = opening{}
	}
	if step == o.steps {
		o.steps, o.sum = step+1, o.sum+float64(vek32.Mean(activity))
	}
}

func (o opening) silent() bool { return o.steps >= 30 && o.sum < silence*float64(o.steps) }

// Warning says if the sheet has lately been silent or saturated, and which
// settings to change. Otherwise it is empty.
func (m *Model) Warning() string {
	switch activity := m.activity(); {
	case activity < silence || m.early.silent():
		return "the sheet is silent, so it learns nothing: " + m.ifSilent
	case activity > 1.0/3:
		return "the sheet is saturated, so all units learn alike: " + m.ifSaturated
	}
	return ""
}

// activity is the sheet's mean over about the last hundred steps.
func (m *Model) activity() float64 { return float64(vek32.Mean(m.average.Data())) }
