package orientation

import (
	"math"
	"math/cmplx"

	"github.com/striate/striate/data"
)

// Bins is the length of a histogram: bin i is centred on i degrees.
const Bins = 180

// A Summary describes the angles in a region, under [Map.Weights].
// With z the weighted mean of exp(2iθ):
type Summary struct {
	Angle      float64 // dominant: arg(z)/2. NaN where the region is flat, as are the next two
	Order      float64 // |z|, the mean of cos 2(θ - Angle): 0 for no alignment, 1 for perfect
	Dispersion float64 // circular standard deviation in degrees: sqrt(-2 ln |z|)/2
	Coherency  float64 // its mean, weighted by energy
	Energy     float64 // its mean
	Pixels     int
	Histogram  []float64 // each bin's share of the weight
	Peaks      []Peak    // largest share first
}

// Summarise measures a region of the map.
func (m *Map) Summarise(region Region) (Summary, error) {
	if err := region.Check(m.Width, m.Height); err != nil {
		return Summary{}, err
	}
	s := Summary{Histogram: make([]float64, Bins)}
	for _, part := range append([]*Map{m}, m.Coarser...) {
		// A coarser map is centred on the image.
		left, top := (m.Width-(part.Width-1)*part.Step)/2, (m.Height-(part.Height-1)*part.Step)/2
		if part == m {
			left, top = 0, 0
		}
		weight := part.Weights()
		for y := range part.Height {
			for x := range part.Width {
				if region.Contains(left+x*part.Step, top+y*part.Step) {
					s.add(part, y*part.Width+x, weight(y*part.Width+x))
				}
			}
		}
	}
	s.Coherency, s.Energy = s.Coherency/s.Energy, s.Energy/float64(s.Pixels)
	s.describe()
	return s, nil
}

func (s *Summary) add(m *Map, i int, weight float64) {
	if m.Step == 1 {
		s.Pixels++
		s.Energy += float64(m.Energy[i])
		s.Coherency += float64(m.Energy[i] * m.Coherency[i])
	}
	// Shared between the two nearest bins, so that the mean angle is kept.
	if w := weight * float64(m.Step*m.Step); w > 0 {
		bin := int(m.Angle[i])
		above := float64(m.Angle[i]) - float64(bin)
		s.Histogram[bin] += w * (1 - above)
		s.Histogram[(bin+1)%Bins] += w * above
	}
}

func (s *Summary) describe() {
	var total float64
	var z complex128
	for bin, w := range s.Histogram {
		total, z = total+w, z+cmplx.Rect(w, float64(bin)*math.Pi/90)
	}
	if total == 0 {
		s.Angle, s.Order, s.Dispersion = math.NaN(), math.NaN(), math.NaN()
		return
	}
	for bin := range s.Histogram {
		s.Histogram[bin] /= total
	}
	s.Angle, s.Order = hundredths(cmplx.Phase(z)*90/math.Pi), min(cmplx.Abs(z)/total, 1)
	s.Dispersion = math.Sqrt(-2*math.Log(max(s.Order, 1e-9))) * 90 / math.Pi
	if s.Order < 1e-6 { // balanced, as a circle or a cross is
		s.Angle = math.NaN()
	}
	s.Peaks = peaks(s.Histogram)
}

func hundredths(degrees float64) float64 {
	return math.Round(data.WrapAngle(math.Round(degrees*100)/100)*100) / 100
}
