package main

import (
	"cmp"

	G "gorgonia.org/gorgonia"
)

// Lion is the optimizer of Chen et al. (2023), with their constants:
//
//	w -= rate sign(0.9 m + 0.1 g);  m = 0.99 m + 0.01 g
type Lion struct {
	rate    float32
	momenta [][]float32 // for each parameter
}

func (o *Lion) Step(params []G.ValueGrad) error {
	for i, p := range params {
		grad, err := p.Grad()
		if err != nil {
			return err
		}
		w := p.Value().Data().([]float32)
		if len(o.momenta) == i {
			o.momenta = append(o.momenta, make([]float32, len(w)))
		}
		m := o.momenta[i]
		for j, g := range grad.Data().([]float32) {
			w[j] -= o.rate * float32(cmp.Compare(0.9*m[j]+0.1*g, 0))
			m[j] = 0.99*m[j] + 0.01*g
		}
		G.ZeroValue(grad)
	}
	return nil
}

// SetRate lets Lion follow the schedule. State and Restore let its runs be resumed.
func (o *Lion) SetRate(rate float64)             { o.rate = float32(rate) }
func (o *Lion) State() [][]float32               { return o.momenta }
func (o *Lion) Restore(_ int, state [][]float32) { o.momenta = state }
