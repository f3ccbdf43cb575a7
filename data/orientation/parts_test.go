package orientation

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/region"
	_ "github.com/striate/striate/internal/seeded"
)

// fieldMap is the exact map of a field of angles, given in degrees with y down.
func fieldMap(side int, angle func(x, y float64) float64) *Map {
	m := blankMap(data.NewImage(side, side, 1))
	for i := range side * side {
		a := data.WrapAngle(angle(float64(i%side)+0.5, float64(i/side)+0.5))
		addFibre(m.Cells.At(i%side, i/side), a, 0.2)
		m.Angle, m.Confidence = append(m.Angle, float32(a)), append(m.Confidence, 1)
	}
	return m
}

func partOf(t *testing.T, m *Map, r Region) *Part {
	parts, err := m.Parts(r)
	if err != nil {
		t.Fatal(err)
	}
	return &parts[0]
}

func TestPartsAgainstAPlainLoop(t *testing.T) {
	const side = 21
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		values, gaps := make([]float32, side*side), r.IntN(2)*40
		for i := range values {
			values[i] = r.Float32()
		}
		for range gaps {
			values[r.IntN(len(values))] = float32(math.NaN())
		}
		m := blankMap(data.FromFloats(side, side, 1, values))
		m.Cells.Bounds = m.Cells.Bounds.Sub(image.Pt(1, 2))
		for i := range m.Cells.Lengths {
			m.Cells.Lengths[i] = r.Float32()
		}
		regions := make([]Region, 3)
		for i := range regions {
			x, y := r.IntN(side-1), r.IntN(side-1)
			regions[i].Pixels = region.Rectangle(image.Rect(x, y, x+1+r.IntN(side-x), y+1+r.IntN(side-y)))
		}
		parts, _ := m.Parts(regions...)
		valid := map[*float32]float64{} // by cell
		for i, v := range values {
			if v == v {
				valid[&m.Cells.At(i%side, i/side)[0]]++
			}
		}
		slopes := newGradients(m.Image, 0, side)
		for k, part := range parts {
			var length, xy float64
			for i, v := range values {
				if x, y := i%side, i/side; v == v && regions[k].Pixels.Contains(x, y) {
					cell := m.Cells.At(x, y)
					length += float64(cell[0]) / valid[&cell[0]]
					if _, dx, dy := slopes.at(y); !math.IsNaN(float64(dx[x] * dy[x])) {
						xy += float64(dx[x] * dy[x])
					}
				}
			}
			if math.Abs(part.sums.lengths[0]-length) > 1e-6 || math.Abs(part.sums.xy-xy) > 1e-3 {
				t.Fatalf("region %d has %v and %v, not %v and %v", k, part.sums.lengths[0], part.sums.xy, length, xy)
			}
		}
	})
}

func TestAnglesToAnAxis(t *testing.T) {
	s := summaryOf(t, func(int) float64 { return 170 })
	if r := s.To(-300); math.Abs(r.Angle-70) > 0.1 || math.Abs(r.Mean-70) > 0.1 || r.Across < 0.99 ||
		math.Abs(r.Order-math.Cos(140*math.Pi/180)) > 0.005 {
		t.Errorf("170 to 60: %+v", r)
	}
	r := summaryOf(t, func(i int) float64 { return float64(i%1000) * 0.18 }).To(12.3)
	if math.Abs(r.Mean-45) > 0.1 || math.Abs(r.Order) > 0.001 ||
		math.Abs(r.Along-1./3)+math.Abs(r.Across-1./3) > 0.002 {
		t.Errorf("all angles: %+v", r)
	}
}

// A logarithmic spiral meets every circle about its centre at one angle.
func TestSpiralsMeetACircle(t *testing.T) {
	var disc region.Pixels
	for i := range 240 * 240 {
		if x, y := i%240, i/240; math.Hypot(float64(x)-119.5, float64(y)-119.5) < 50 {
			disc.Add(region.Span{Y: y, From: x, To: x + 1})
		}
	}
	for _, want := range []float64{0, 25, 90} {
		m := fieldMap(240, func(x, y float64) float64 { return math.Atan2(120-y, x-120)*180/math.Pi + 90 + want })
		b, _ := region.NewBoundary([]region.Shape{{Pixels: disc}}, m.Image.Bounds(), data.PixelSize{})
		bands, _ := b.Bands(25)
		r, distance := partOf(t, m, Region{Pixels: bands[3].Pixels}).ToBoundary(m.Tangents(b))
		if math.Abs(r.Angle-want) > 0.5 || math.Abs(r.Mean-want) > 5 || math.Abs(distance-38) > 1 {
			t.Errorf("%v degrees gave %+v, at a distance of %v", want, r, distance)
		}
	}
}

// If the angle grows by k radians a pixel, the order at a distance r is the Bessel function J0(2kr).
func TestDecayOfATurningField(t *testing.T) {
	const k, halves = 0.02, 1.5211 // J0 is a half there
	m := fieldMap(640, func(x, y float64) float64 { return k * (0.6*x + 0.8*y) * 180 / math.Pi })
	m.Image.PixelSize = data.PixelSize{X: 0.5, Y: 0.5, Unit: "µm"}
	d := partOf(t, m, Region{}).Decay()
	if want := 0.5 * halves / (2 * k); math.Abs(d.HalfLength()/want-1) > 0.03 || d.Unit != "µm" {
		t.Errorf("it halves at %v %s, not %v", d.HalfLength(), d.Unit, want)
	}
	for i, distance := range d.Distance[:10] {
		if want := math.J0(4 * k * distance); math.Abs(d.Order[i]-want) > 0.03 {
			t.Errorf("%v at %v, not %v", d.Order[i], distance, want)
		}
	}
	parallel := partOf(t, fieldMap(99, func(_, _ float64) float64 { return 20 }), Region{}).Decay()
	if !math.IsNaN(parallel.HalfLength()) || parallel.Order[len(parallel.Order)-1] < 0.99 {
		t.Errorf("parallel lines have %+v", parallel)
	}
}

func TestOneDefect(t *testing.T) {
	const x0, y0, direction = 41.0, 57.0, 100.0
	for _, charge := range []float64{0.5, -0.5, 1, 0} {
		found := DefaultDefectFinder().Find(fieldMap(100, func(x, y float64) float64 {
			return direction + charge*(math.Atan2(y0-y, x-x0)*180/math.Pi-direction)
		}))
		if len(found) != int(math.Abs(2*charge)) {
			t.Errorf("a charge of %v gave %v", charge, found)
		}
		for _, d := range found {
			if d.Charge != math.Copysign(0.5, charge) || math.Hypot(d.X-x0, d.Y-y0) > 2.5 ||
				math.Abs(d.Direction-direction) > 5 || math.IsNaN(d.Direction) != (charge == 1) {
				t.Errorf("a charge of %v gave %+v", charge, d)
			}
		}
	}
}
