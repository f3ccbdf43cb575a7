package orientation

import (
	"math"
	"testing"

	"github.com/striate/striate/data"
)

func TestCoherencyDoesNotDependOnTheUnits(t *testing.T) {
	const side, middle = 32, 16*32 + 16
	measure := func(unit float64) (pixel float32, whole Summary) {
		values := make([]float32, side*side)
		for i := range values {
			x, y := float64(i%side), float64(i/side)
			values[i] = float32(unit * (math.Sin(0.35*x+0.6*y) + 0.5*math.Sin(0.6*x-0.3*y)))
		}
		img := data.FromFloats(side, side, 1, values)
		coherency, _ := StructureTensor(img)
		return coherency[middle], summary(t, blankMap(img), Region{})
	}
	wantPixel, want := measure(1)
	for _, unit := range []float64{1e-18, 1e-11, 1e10, 1e18} {
		if got, _ := measure(unit); !(math.Abs(float64(got-wantPixel)) < 1e-4) {
			t.Errorf("at %g a pixel's coherency is %v, want %v", unit, got, wantPixel)
		}
	}
	for _, unit := range []float64{1e-30, 1e-21, 1e19, 1e30} {
		_, got := measure(unit)
		if !(math.Abs(got.Coherency-want.Coherency)+math.Abs(got.Energy/(unit*unit)-want.Energy) < 1e-4) {
			t.Errorf("at %g the coherency is %v and the energy %v", unit, got.Coherency, got.Energy)
		}
	}
}
