package kernel

import "math"

// A Rule is the coefficients of the one recurrence that all the optimizers share.
// The assembly knows their order.
//
//	g = grad + Decay w
//	m = KeepM m + AddM g
//	v = KeepV v + AddV g²
//	w -= Shrink w + Rate m / (ScaleV √v + Epsilon), or without the divisor if AddV is 0
type Rule struct {
	Decay, Shrink   float32
	KeepM, AddM     float32
	KeepV, AddV     float32
	ScaleV, Epsilon float32
	Rate            float32
}

// Update takes one step of the weights w, and of their running means m and v.
func Update[T float32 | float64](r *Rule, w, grad []T, m, v []float32) {
	if single, ok := any(w).([]float32); ok && hasSIMD() {
		n := len(w)
		body := widest(updateSIMD, updateAVX512)
		body(&single[0], at(any(grad).([]float32), 0, n), at(m, 0, n), at(v, 0, n), &r.Decay, n, flag(r.AddV != 0))
		return
	}
	// The conversions forbid fused products, so that every body gives the same bits.
	for i := range w {
		g := float32(grad[i]) + float32(r.Decay*float32(w[i]))
		m[i] = float32(r.KeepM*m[i]) + float32(r.AddM*g)
		step := m[i]
		if r.AddV != 0 {
			v[i] = float32(r.KeepV*v[i]) + float32(r.AddV*g*g)
			step /= float32(float32(math.Sqrt(float64(v[i])))*r.ScaleV) + r.Epsilon
		}
		w[i] -= T(float32(r.Shrink*float32(w[i])) + float32(r.Rate*step))
	}
}
