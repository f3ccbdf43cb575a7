package probe

import (
	"fmt"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
)

// Tuning is a stage's tuning curves.
type Tuning struct {
	Sweep data.Sweep
	// Stage holds the responses, with the sweep's values as a last axis. A map's
	// response is its mean.
	Stage
}

// Tune records the stages that have these paths at each value of the sweep.
func Tune(m graph.Model, sweep data.Sweep, paths ...string) ([]Tuning, error) {
	r, n := newRecorder(m), len(sweep.Values)
	if n == 0 {
		return nil, fmt.Errorf("the sweep of %s has no values", sweep.Setting)
	}
	swept := Axis{Name: sweep.Setting}
	for _, v := range sweep.Values {
		swept.Labels = append(swept.Labels, fmt.Sprint(v))
	}
	tunings, responses := make([]Tuning, len(paths)), make([][]float32, len(paths))
	for v := range n {
		stages, err := r.show(sweep, v)
		if err != nil {
			return nil, err
		}
		for i, path := range paths {
			s, err := stages.Find(path)
			if err != nil {
				return nil, err
			}
			if v == 0 {
				responses[i] = make([]float32, s.Units()*n)
				axes := append(slices.Clone(s.Axes), swept)
				tunings[i] = Tuning{Sweep: sweep, Stage: Array(path, responses[i], axes...)}
			}
			for unit := range s.Units() {
				responses[i][unit*n+v] = mean(s.Unit(unit))
			}
		}
	}
	return tunings, nil
}

func (r *recorder) show(sweep data.Sweep, i int) (Stages, error) {
	p, err := sweep.At(i)
	if err != nil {
		return nil, err
	}
	img, err := p.Image()
	if err != nil {
		return nil, err
	}
	return r.record(img)
}

func mean(values []float32) float32 {
	var sum float64
	for _, v := range values {
		sum += float64(v)
	}
	return float32(sum / float64(len(values)))
}

// Curves returns each unit's name, and its response at each value of the sweep.
func (t Tuning) Curves() (units []string, curves [][]float64) {
	n, cells := len(t.Sweep.Values), Stage{Axes: t.Axes[:len(t.Axes)-1]}
	for unit := range cells.Units() {
		curve := make([]float64, n)
		for v := range curve {
			curve[v] = float64(t.Unit(unit*n + v)[0])
		}
		units, curves = append(units, cells.Label(unit)), append(curves, curve)
	}
	return units, curves
}
