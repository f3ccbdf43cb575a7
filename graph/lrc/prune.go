package lrc

import (
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/layers"
)

// Regularise returns p's part of the length penalty, λ/2 Σ length w², and adds its gradient to grad.
func (m *Model) Regularise(p *layers.Param, grad []float32, _ float64) float64 {
	if p != m.Lateral.W || m.Settings.Penalty == 0 {
		return 0
	}
	if len(m.lengths) != len(grad) {
		m.lengths, m.pull = m.Lateral.Lengths(), make([]float32, len(grad))
	}
	vek32.MulNumber_Inplace(vek32.Mul_Into(m.pull, m.lengths, p.Data()), float32(m.Settings.Penalty))
	vek32.Add_Inplace(grad, m.pull)
	return float64(vek32.Dot(m.pull, p.Data())) / 2
}

// A run is pruned as each twentieth ends, from the fourth on: weights need some
// steps to show their worth. So a short run waits for the hundredth step.
const prunings, firstPruning, firstPrunedStep = 20, 4, 100

// Prune implements train.Pruner.
func (m *Model) Prune(free []*layers.Param, step, steps int) map[*layers.Param][]int {
	part := (step + 1) * prunings / steps
	due := part > step*prunings/steps && part >= firstPruning && step+1 >= firstPrunedStep
	if !due || !slices.Contains(free, m.Lateral.W) {
		return nil
	}
	if kept := m.removeWeak(); kept != nil {
		return map[*layers.Param][]int{m.Lateral.W: kept}
	}
	return nil
}

// removeWeak removes the links that are weaker than the setting. The strongest always stays, so that training
// has the same parameters throughout. It returns the old indices of those that are left, or nil if none went.
func (m *Model) removeWeak() (kept []int) {
	strengths := vek32.Abs(m.Lateral.W.Data())
	for i, strength := range strengths {
		if float64(strength) >= m.Settings.Prune {
			kept = append(kept, i)
		}
	}
	if kept == nil {
		kept = []int{vek32.ArgMax(strengths)}
	}
	if len(kept) == len(strengths) {
		return nil
	}
	m.keep(kept)
	return kept
}

func (m *Model) keep(indices []int) {
	m.Lateral.Keep(indices)
	m.Settings.Links, m.lengths = m.Lateral.Len(), nil
}

// Census counts the lateral links.
func (m *Model) Census() layers.Census { return m.Lateral.Census(m.Settings.Reach) }

// Measures sums up the lateral links, for `striate inspect`.
func (m *Model) Measures() map[string]float64 {
	c := m.Census()
	return map[string]float64{
		"local links": float64(c.Links - c.Long), "long links": float64(c.Long), "total length": c.Length,
	}
}
