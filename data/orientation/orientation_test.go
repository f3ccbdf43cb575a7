package orientation

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/striate/striate/data"
)

// summaryOf summarises a map of perfectly coherent pixels with these angles.
func summaryOf(t *testing.T, angle func(i int) float64) Summary {
	const n = 100000
	ones := slices.Repeat([]float32{1}, n)
	m := &Map{Width: 1000, Height: 100, Step: 1, Angle: make([]float32, n), Coherency: ones, Energy: ones}
	for i := range m.Angle {
		m.Angle[i] = float32(math.Mod(math.Round(1000*data.WrapAngle(angle(i)))/1000, 180))
	}
	s, err := m.Summarise(Region{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestWrappedNormal(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, mean := range []float64{0, 178, 64.3} {
		s := summaryOf(t, func(int) float64 { return mean + 15*r.NormFloat64() })
		order := math.Exp(-2 * (math.Pi / 12) * (math.Pi / 12))
		if data.AngleError(s.Angle, mean) > 0.2 || math.Abs(s.Dispersion-15) > 0.2 || math.Abs(s.Order-order) > 0.005 {
			t.Errorf("mean %v: angle %v, dispersion %v, order %v", mean, s.Angle, s.Dispersion, s.Order)
		}
		if len(s.Peaks) != 1 || data.AngleError(s.Peaks[0].Angle, mean) > 0.5 || math.Abs(s.Peaks[0].Share-1) > 1e-6 {
			t.Errorf("mean %v: peaks %v", mean, s.Peaks)
		}
	}
}

func TestPeaksAndTheirShares(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	s := summaryOf(t, func(i int) float64 {
		if i%100 == 0 { // too few to count
			return 90
		}
		return []float64{175, 175, 175, 50, 50, 125}[i%6] + 4*r.NormFloat64()
	})
	want := []Peak{{175, 0.5}, {50, 0.33}, {125, 0.17}}
	if !slices.EqualFunc(s.Peaks, want, func(a, b Peak) bool { return math.Abs(a.Angle-b.Angle) < 0.3 && math.Abs(a.Share-b.Share) < 0.02 }) {
		t.Errorf("peaks %v, want %v", s.Peaks, want)
	}
}

func TestOneAngleAndAllAngles(t *testing.T) {
	if s := summaryOf(t, func(int) float64 { return 45 }); s.Angle != 45 || s.Dispersion > 1e-3 || s.Peaks[0].Angle != 45 {
		t.Errorf("one angle: %v, dispersion %v, peaks %v", s.Angle, s.Dispersion, s.Peaks)
	}
	if s := summaryOf(t, func(i int) float64 { return float64(i%1000) * 0.18 }); s.Order > 1e-4 || len(s.Peaks) > 0 {
		t.Errorf("all angles: order %v, peaks %v", s.Order, s.Peaks)
	}
}
