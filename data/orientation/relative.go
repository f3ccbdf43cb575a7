package orientation

import (
	"math"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/region"
	"github.com/striate/striate/internal/parallel"
)

// A Relative describes structure by φ, its angle to an axis or a boundary: from 0 degrees, along, to 90, across.
// All is NaN where there is no structure, or no axis.
type Relative struct {
	Angle  float64 // φ of the dominant direction
	Mean   float64 // of φ, along the structure's length: 45 if there is no preference
	Order  float64 // the mean of cos 2φ: 1 for along, and -1 for across
	Along  float64 // the share of the length with φ under 30
	Across float64 // and over 60
}

// To describes the structure by its angle to an axis, in degrees.
func (s Summary) To(axis float64) Relative {
	if nan := math.NaN(); math.IsNaN(s.Order) || math.IsNaN(axis) {
		return Relative{nan, nan, nan, nan, nan}
	}
	axis = data.WrapAngle(axis)
	acute := func(angle float64) float64 { return 90 - math.Abs(90-math.Abs(angle-axis)) }
	r := Relative{Angle: acute(s.Angle)}
	if !math.IsNaN(s.Angle) {
		r.Order = s.Order * math.Cos(r.Angle*math.Pi/90)
	}
	for bin, share := range s.Histogram {
		phi := acute(float64(bin))
		r.Mean += share * phi
		r.Along += share * min(max(30.5-phi, 0), 1) // A bin reaches half a degree each way.
		r.Across += share * min(max(phi-59.5, 0), 1)
	}
	return r
}

// Tangents hold, for each cell of a map, the part of a boundary that is nearest.
type Tangents struct {
	cells   Cells
	nearest [][]region.Nearest // by row and column
}

// Tangents looks up a boundary of the map's image.
func (m *Map) Tangents(b *region.Boundary) Tangents {
	bounds := m.Cells.Bounds
	t := Tangents{m.Cells, make([][]region.Nearest, bounds.Dy()/CellSide)}
	middle := func(from, n int) int { return min(max(from+CellSide/2, 0), n-1) }
	parallel.For(len(t.nearest), func(i int) {
		row := b.Row(middle(bounds.Min.Y+i*CellSide, m.Height))
		for x := bounds.Min.X; x < bounds.Max.X; x += CellSide {
			t.nearest[i] = append(t.nearest[i], row[middle(x, m.Width)])
		}
	})
	return t
}

// ToBoundary describes the part's structure by its angle to the nearest piece of a boundary.
// It also gives the mean distance of the part's pixels from that.
func (p *Part) ToBoundary(t Tangents) (_ Relative, distance float64) {
	pixel := p.m.Image.PixelSize
	angles, stretches := binsIn(pixel)
	var turned sums // as if the boundary ran along x
	var area float64
	for _, c := range p.cells {
		at := c.corner.Sub(t.cells.Bounds.Min).Div(CellSide)
		nearest := t.nearest[at.Y][at.X]
		distance, area = distance+c.share*nearest.Distance, area+c.share
		for bin, length := range t.cells.At(c.corner.X, c.corner.Y) {
			place := (angles[bin]-nearest.Angle)/binWidth - 0.5 + 2*CellBins
			below, mass := int(place), c.weight*stretches[bin]*float64(length)
			turned.lengths[below%CellBins] += mass * (float64(below+1) - place)
			turned.lengths[(below+1)%CellBins] += mass * (place - float64(below))
		}
	}
	s := Summary{Angle: math.NaN(), Order: math.NaN(), Histogram: make([]float64, Bins)}
	if p.sums.structured {
		s.describe(turned.lengths, data.PixelSize{})
	}
	return s.To(0), distance / area
}

// binsIn gives the angle of each of a cell's bins in the specimen, and how much longer a fibre is there.
func binsIn(pixel data.PixelSize) (angles, stretches [CellBins]float64) {
	for bin := range CellBins {
		sin, cos := math.Sincos((float64(bin) + 0.5) * binWidth * math.Pi / 180)
		angles[bin] = math.Atan2(sin*pixel.Aspect(), cos) * 180 / math.Pi
		stretches[bin] = math.Hypot(sin*pixel.Aspect(), cos)
	}
	return angles, stretches
}
