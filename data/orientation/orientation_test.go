package orientation

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/striate/striate/data"
)

// addFibre shares a length between the two bins nearest to an angle, as a model does.
func addFibre(cell []float32, angle, length float64) {
	at := data.WrapAngle(angle)/binWidth - 0.5 + CellBins
	above := at - math.Floor(at)
	cell[int(at)%CellBins] += float32(length * (1 - above))
	cell[(int(at)+1)%CellBins] += float32(length * above)
}

func blankMap(img *data.Image) *Map {
	bounds := image.Rect(0, 0, (img.Width+7)/8*8, (img.Height+7)/8*8)
	return &Map{Width: img.Width, Height: img.Height, Image: img, Cells: NewCells(bounds)}
}

func summary(t *testing.T, m *Map, r Region) Summary {
	s, err := m.Summarise(r)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// summaryOf summarises a map with a pixel's length of fibre at each of these angles.
func summaryOf(t *testing.T, angle func(i int) float64) Summary {
	m := blankMap(data.NewImage(80, 80, 1))
	for i := range 100000 {
		addFibre(m.Cells.At(i%80, i/80%80), angle(i), 1)
	}
	return summary(t, m, Region{})
}

func TestWrappedNormal(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, mean := range []float64{0, 178, 64.3} {
		s := summaryOf(t, func(int) float64 { return mean + 15*r.NormFloat64() })
		order := math.Exp(-2 * (math.Pi / 12) * (math.Pi / 12))
		if data.AngleError(s.Angle, mean) > 0.2 || math.Abs(s.Dispersion-15) > 0.2 || math.Abs(s.Order-order) > 0.002 {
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
	near := func(a, b Peak) bool { return math.Abs(a.Angle-b.Angle) < 0.3 && math.Abs(a.Share-b.Share) < 0.02 }
	if want := []Peak{{175, 0.5}, {50, 0.33}, {125, 0.17}}; !slices.EqualFunc(s.Peaks, want, near) {
		t.Errorf("peaks %v, want %v", s.Peaks, want)
	}
}

func TestOneAngleAndAllAngles(t *testing.T) {
	if s := summaryOf(t, func(int) float64 { return 45 }); s.Angle != 45 || s.Order < 0.998 || s.Peaks[0].Angle != 45 {
		t.Errorf("one angle: %v, order %v, peaks %v", s.Angle, s.Order, s.Peaks)
	}
	s := summaryOf(t, func(i int) float64 { return float64(i%1000) * 0.18 })
	if s.Order > 1e-4 || len(s.Peaks) > 0 || slices.Max(s.Histogram) > 1.01/Bins {
		t.Errorf("all angles: order %v, peaks %v, histogram %v", s.Order, s.Peaks, s.Histogram)
	}
}

func TestACellCountsForItsShareOfARegion(t *testing.T) {
	m := blankMap(data.NewImage(16, 8, 1))
	addFibre(m.Cells.At(0, 0), 30, 40)
	addFibre(m.Cells.At(8, 0), 120, 40)
	mask := data.NewImage(16, 8, 1)
	for i := range mask.Pix {
		mask.Pix[i] = uint8(max(0, 10-i%16))
	}
	for _, region := range []Region{{Rect: image.Rect(0, 0, 10, 8)}, {Mask: mask}} {
		if s := summary(t, m, region); math.Abs(s.Length-50) > 1e-4 || math.Abs(s.Order-0.6) > 0.005 || s.Pixels != 80 {
			t.Errorf("length %v, order %v, %d pixels", s.Length, s.Order, s.Pixels)
		}
	}
}

func TestOblongPixels(t *testing.T) {
	m := blankMap(data.NewImage(8, 8, 1))
	m.Image.PixelSize = data.PixelSize{X: 1, Y: 2}
	addFibre(m.Cells.At(0, 0), math.Atan(0.5)*180/math.Pi, 20*math.Sqrt(5)) // 40 across and 20 up
	if s := summary(t, m, Region{}); math.Abs(s.Angle-45) > 0.3 || math.Abs(s.Length-40*math.Sqrt2) > 0.2 {
		t.Errorf("angle %v, length %v", s.Angle, s.Length)
	}
}

func TestTensorOfRampsAndWaves(t *testing.T) {
	const side = 60
	draw := func(at func(x, y float64) float64) *data.Image {
		values := make([]float32, side*side)
		for i := range values {
			values[i] = float32(at(float64(i%side), float64(i/side)))
		}
		return data.FromFloats(side, side, 1, values)
	}
	middle := Region{Rect: image.Rect(15, 15, 45, 45)}
	ramp := draw(func(x, y float64) float64 {
		if x == 30 && y == 28 {
			return math.NaN()
		}
		return 5000 + 3*x - 4*y
	})
	coherency, energy := StructureTensor(ramp)
	s := summary(t, blankMap(ramp), middle)
	for _, got := range [][2]float64{{s.Coherency, s.Energy}, {float64(coherency[1830]), float64(energy[1830])}} {
		if math.Abs(got[0]-1) > 1e-3 || math.Abs(got[1]-25) > 0.1 {
			t.Errorf("a slope of 5 has the coherency %v and the energy %v", got[0], got[1])
		}
	}
	if i := 28*side + 30; energy[i] == energy[i] || s.Pixels != 899 {
		t.Errorf("an invalid pixel has the energy %v, and %d are counted", energy[i], s.Pixels)
	}
	// Each wave's mean squared slope is half of (amplitude 2π/period)².
	plaid := draw(func(x, y float64) float64 { return 20*math.Sin(math.Pi*x/5) + 10*math.Sin(math.Pi*y/5) })
	s = summary(t, blankMap(plaid), middle)
	if math.Abs(s.Coherency-0.6) > 0.002 || math.Abs(s.Energy/(10*math.Pi*math.Pi)-1) > 0.005 {
		t.Errorf("a plaid has the coherency %v and the energy %v", s.Coherency, s.Energy)
	}
}
