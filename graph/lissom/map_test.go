package lissom

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/striate/striate/data"
	_ "github.com/striate/striate/internal/seeded"
)

// mapOf has the preferences arg(z)/2, with y upwards.
func mapOf(side int, z func(x, y float64) complex128) *Map {
	m := NewMap(side)
	for i := range m.Preference {
		m.Preference[i] = float32(data.WrapAngle(cmplx.Phase(z(float64(i%side), -float64(i/side))) * 90 / math.Pi))
	}
	return m
}

func within(t interface{ Errorf(string, ...any) }, name string, got, want, tolerance float64) {
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", name, got, want, tolerance)
	}
}

func TestOnePinwheel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Pinwheel{rapid.IntRange(0, 10).Draw(t, "x"), rapid.IntRange(0, 10).Draw(t, "y"),
			rapid.SampledFrom([]int{1, -1}).Draw(t, "sign")}
		turn := doubled(rapid.Float64Range(0, 180).Draw(t, "turn"))
		m := mapOf(12, func(x, y float64) complex128 {
			return turn * complex(x-float64(want.X)-0.3, float64(want.Sign)*(y+float64(want.Y)+0.6))
		})
		if got := m.Pinwheels(); !slices.Equal(got, []Pinwheel{want}) {
			t.Fatalf("found %v, want %v", got, want)
		}
	})
}

func TestStripesAndLattice(t *testing.T) {
	const k = 2 * math.Pi / 12
	stripes := mapOf(60, func(x, _ float64) complex128 { return cmplx.Rect(1, k*x) })
	within(t, "spacing", stripes.Spectrum().Spacing(), 12, 0.2)
	within(t, "density", stripes.PinwheelDensity(), 0, 0)
	within(t, "neighbours", stripes.Neighbours(stripes.Apart), 7.5, 1e-3) // 15 across and 0 along
	within(t, "rarest", slices.Min(stripes.Histogram(12)), 1.0/12, 1e-9)
	within(t, "similarity to itself", stripes.Similarity(stripes), 1, 0)
	flat := NewMap(60)
	within(t, "similarity to a flat map", stripes.Similarity(flat), 0, 1e-3)
	within(t, "a flat map's spacing", flat.Spectrum().Spacing(), 0, 0)

	lattice := mapOf(61, func(x, y float64) complex128 { return complex(math.Sin(k*(x+2.5)), math.Sin(k*(y+2.5))) })
	within(t, "a square lattice's density", lattice.PinwheelDensity(), 4, 0.12)

	for i := range flat.Dominance {
		flat.Dominance[i] = float32(math.Sin(k * (float64(i%60) + 0.5)))
	}
	within(t, "dominance spacing", flat.DominanceSpectrum().Spacing(), 12, 0.2)
	within(t, "monocular", flat.Monocular(), 2.0/3, 1e-9)
	within(t, "neighbours of the other eye", flat.Neighbours(flat.OtherEye), 9.0/59/2, 1e-9)
}

// Random waves of one length have π zeros a square wavelength: k²/4π in unit area.
// The maps are of the size and spacing at which GCAL is measured.
func TestRandomWavesHaveDensityPi(t *testing.T) {
	const maps, waves, k = 40, 24, 2 * math.Pi / 12.5
	r, mean := rand.New(rand.NewPCG(1, 1)), 0.0
	for range maps {
		var amplitudes, directions [waves]complex128
		for i := range waves {
			amplitudes[i], directions[i] = complex(r.NormFloat64(), r.NormFloat64()),
				cmplx.Rect(k, 2*math.Pi*float64(i)/waves)
		}
		mean += mapOf(49, func(x, y float64) (z complex128) {
			for i, d := range directions {
				z += amplitudes[i] * cmplx.Rect(1, real(d)*x+imag(d)*y)
			}
			return z
		}).PinwheelDensity() / maps
	}
	t.Log(mean)
	within(t, "density", mean, math.Pi, 0.1)
}
