package lissom

import (
	"math"
	"math/cmplx"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
)

// The gratings that measure a map.
const (
	orientations = 8
	phases       = 12
)

func angleOf(orientation int) float64 { return 180 * float64(orientation) / orientations }

// encodeGratings returns what one eye passes on of each orientation's phases.
func (m *Model) encodeGratings() (seen [][]float32) {
	grating := data.NewPattern("grating")
	grating.Size, grating.Length, grating.Period, grating.Smooth = m.Retina(), 1e4, m.Input.shared.Period, true
	for i := range orientations * phases {
		grating.Angle, grating.Phase = angleOf(i/phases), 360*float64(i%phases)/phases
		var f graph.Features
		img, _ := grating.Image() // the model's settings keep it in range
		_ = m.Encode(img, &f)
		seen = append(seen, f.Floats[:len(f.Floats)/m.Eyes()])
	}
	return seen
}

// Measure shows each eye sine gratings of full contrast, and keeps each unit's
// afferent response R(θ) at its best phase, summed over the eyes. With
// z = Σ R(θ) exp(2iθ), the preference is arg(z)/2 and the selectivity |z| / Σ R.
func (m *Model) Measure() *Map {
	n, r, gratings := m.Side()*m.Side(), m.Sheet.newResponse(), m.gratings()
	z, total, best := make([]complex128, n), make([]float32, n), make([]float32, n)
	peaks := [2][]float32{make([]float32, n), make([]float32, n)}
	for eye := range m.Eyes() {
		seen := make([]float32, m.Eyes()*len(gratings[0]))
		for o := range orientations {
			clear(best)
			for _, grating := range gratings[o*phases:][:phases] {
				copy(seen[eye*len(grating):], grating)
				r.See(seen)
				vek32.Maximum_Inplace(best, r.Drive)
			}
			vek32.Add_Inplace(total, best)
			vek32.Maximum_Inplace(peaks[eye], best)
			axis := doubled(angleOf(o))
			for i, response := range best {
				z[i] += complex(float64(response), 0) * axis
			}
		}
	}
	out := NewMap(m.Side())
	for i := range n {
		if !(total[i] > 0 && total[i] <= math.MaxFloat32) {
			continue
		}
		// Rounding to float32 may reach 180, so wrap after it too.
		out.Preference[i] = float32(data.WrapAngle(float64(float32(data.WrapAngle(cmplx.Phase(z[i]) * 90 / math.Pi)))))
		out.Selectivity[i] = float32(cmplx.Abs(z[i])) / total[i]
		if left, right := peaks[0][i], peaks[1][i]; m.Eyes() == 2 {
			out.Dominance[i] = (right - left) / (right + left)
		}
	}
	return out
}

// doubled is exp(2iθ), in which orientations can be added.
func doubled(degrees float64) complex128 { return cmplx.Rect(1, degrees*math.Pi/90) }
