package lissom

import (
	"math"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data"
)

// A Map is what each unit of a square sheet prefers, row by row from the top.
type Map struct {
	Side        int
	Preference  []float32 // degrees, in [0, 180)
	Selectivity []float32 // from 0 to 1
	Dominance   []float32 // from -1 for the left eye alone to 1 for the right; 0 with one eye
}

// NewMap returns a map of zeros.
func NewMap(side int) *Map {
	plane := func() []float32 { return make([]float32, side*side) }
	return &Map{Side: side, Preference: plane(), Selectivity: plane(), Dominance: plane()}
}

// Centre returns a copy of the central square of this side, or of all if that is less.
func (m *Map) Centre(side int) *Map {
	out := NewMap(min(side, m.Side))
	edge := (m.Side - out.Side) / 2
	for i := range out.Preference {
		from := (edge+i/out.Side)*m.Side + edge + i%out.Side
		out.Preference[i] = m.Preference[from]
		out.Selectivity[i] = m.Selectivity[from]
		out.Dominance[i] = m.Dominance[from]
	}
	return out
}

// Apart is the difference between two units' preferences, from 0 to 90 degrees.
func (m *Map) Apart(a, b int) float64 {
	return data.AngleError(float64(m.Preference[a]), float64(m.Preference[b]))
}

// OtherEye is 1 if two units prefer different eyes, and otherwise 0.
func (m *Map) OtherEye(a, b int) float64 {
	if (m.Dominance[a] > 0) != (m.Dominance[b] > 0) {
		return 1
	}
	return 0
}

// Neighbours is the mean of a difference, such as [Map.Apart], over all pairs of units that share a side.
func (m *Map) Neighbours(difference func(a, b int) float64) float64 {
	var sum float64
	for i := range m.Side {
		for j := range m.Side - 1 {
			sum += difference(i*m.Side+j, i*m.Side+j+1) + difference(j*m.Side+i, (j+1)*m.Side+i)
		}
	}
	return sum / float64(2*m.Side*(m.Side-1))
}

// MeanSelectivity is the mean over all units.
func (m *Map) MeanSelectivity() float64 { return float64(vek32.Mean(m.Selectivity)) }

// Histogram is the share of units in each of n bins of preference, centred on 0, 180/n, ... degrees.
func (m *Map) Histogram(n int) []float64 {
	shares := make([]float64, n)
	for _, angle := range m.Preference {
		shares[int(math.Round(data.WrapAngle(float64(angle))*float64(n)/180))%n] += 1 / float64(len(m.Preference))
	}
	return shares
}

// Monocular is the share of units that one eye drives at least three times as strongly as the other.
func (m *Map) Monocular() float64 {
	n := 0
	for _, d := range m.Dominance {
		if max(d, -d) >= 0.5 {
			n++
		}
	}
	return float64(n) / float64(len(m.Dominance))
}

// Similarity is 1 less the mean difference in preference over 45 degrees: 1 for
// the same map, and 0 for unrelated ones. With the final map, it is the stability
// index of Stevens et al. The maps must be of one size.
func (m *Map) Similarity(other *Map) float64 {
	var sum float64
	for i, angle := range m.Preference {
		sum += data.AngleError(float64(angle), float64(other.Preference[i]))
	}
	return 1 - sum/float64(len(m.Preference))/45
}
