package orientation

import (
	"image"
	"math"
	"slices"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/data/region"
)

// A Decay gives local order against distance: the mean of cos 2(θ1 - θ2), over the pairs of pieces of structure
// that lie so far apart. It is 1 where they are parallel, and 0 where they are unrelated.
type Decay struct {
	Distance []float64 // in Unit. The first is 0, for pieces in one cell
	Order    []float64
	Unit     string
}

// HalfLength is the distance at which the order first falls to half of that at 0, or NaN if it does not.
func (d Decay) HalfLength() float64 {
	for i := 1; i < len(d.Order); i++ {
		if half := d.Order[0] / 2; d.Order[i] < half {
			share := (d.Order[i-1] - half) / (d.Order[i-1] - d.Order[i])
			return d.Distance[i-1] + share*(d.Distance[i]-d.Distance[i-1])
		}
	}
	return math.NaN()
}

// Decay measures the part's order out to half of its longer side. It is empty where there is no structure, and
// for a part that touches under 1% of the cells within its bounds, since the work is over all of those.
func (p *Part) Decay() Decay {
	const (
		directions = 8    // in which pairs are taken, at each distance
		growth     = 1.25 // from one distance to the next
		fewest     = 0.01 // pairs at a distance, as a share of those at 0
	)
	width, height, unit := region.Scale(p.m.Image.PixelSize)
	d, bounds := Decay{Unit: unit}, p.m.Cells.covering(p.Pixels.Bounds())
	size := bounds.Size().Div(CellSide)
	if !p.sums.structured || 100*len(p.cells) < size.X*size.Y {
		return d
	}
	aspect := height / width
	reach := max(float64(size.X), float64(size.Y)*aspect) / 2 // in the widths of cells
	stride := size.X + min(int(reach)+1, size.X)              // with zeros, so that no pair wraps round
	vectors, lengths := p.directors(bounds, stride)
	own := float64(vek32.Dot(lengths, lengths))
	d.Distance, d.Order = []float64{0}, []float64{float64(vek32.Dot(vectors, vectors)) / own}
	for r := 1.0; r <= reach; r = max(r+1, math.Round(r*growth)) {
		var lags []image.Point
		var agreement, pairs, distance float64
		for i := range directions {
			sin, cos := math.Sincos(math.Pi * float64(i) / directions)
			lag := image.Pt(int(math.Round(r*cos)), int(math.Round(r*sin/aspect)))
			if lag.Y == 0 {
				lag.X = max(lag.X, -lag.X)
			}
			shift := lag.Y*stride + lag.X
			if shift == 0 || lag.Y >= size.Y || max(lag.X, -lag.X) >= size.X || slices.Contains(lags, lag) {
				continue
			}
			lags = append(lags, lag)
			weight := float64(vek32.Dot(lengths[shift:], lengths[:len(lengths)-shift]))
			agreement += float64(vek32.Dot(vectors[2*shift:], vectors[:len(vectors)-2*shift]))
			pairs += weight
			distance += weight * CellSide * math.Hypot(float64(lag.X)*width, float64(lag.Y)*height)
		}
		if pairs > fewest*own && distance/pairs > d.Distance[len(d.Distance)-1] {
			d.Distance, d.Order = append(d.Distance, distance/pairs), append(d.Order, agreement/pairs)
		}
	}
	return d
}

// directors gives, for each cell within bounds, the sum of (cos 2θ, sin 2θ) along the structure, and its length.
func (p *Part) directors(bounds image.Rectangle, stride int) (vectors, lengths []float32) {
	var cosines, sines, ones [CellBins]float32
	angles, stretches := binsIn(p.m.Image.PixelSize)
	for bin, stretch := range stretches {
		sin, cos := math.Sincos(angles[bin] * math.Pi / 90)
		cosines[bin], sines[bin], ones[bin] = float32(stretch*cos), float32(stretch*sin), float32(stretch)
	}
	n := bounds.Dy() / CellSide * stride
	vectors, lengths = make([]float32, 2*n), make([]float32, n)
	for _, c := range p.cells {
		at, cell := c.corner.Sub(bounds.Min).Div(CellSide), p.m.Cells.At(c.corner.X, c.corner.Y)
		i, share := at.Y*stride+at.X, float32(c.weight)
		vectors[2*i], vectors[2*i+1] = share*vek32.Dot(cell, cosines[:]), share*vek32.Dot(cell, sines[:])
		lengths[i] = share * vek32.Dot(cell, ones[:])
	}
	return vectors, lengths
}
