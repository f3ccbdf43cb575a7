package orientation

import (
	"image"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/internal/parallel"
)

// Summarise measures a region of the map.
func (m *Map) Summarise(region Region) (Summary, error) {
	if err := region.Check(m.Width, m.Height); err != nil {
		return Summary{}, err
	}
	return m.summary(m.sum(region)), nil
}

// sums are what a region adds up to.
type sums struct {
	lengths    [CellBins]float64
	squares    float64 // of each cell's length in each bin
	xx, yy, xy float64 // of the slopes' products
	sloped     float64 // pixels that have a slope
	pixels     float64 // that are valid
}

func (s *sums) add(t sums) {
	for bin, length := range t.lengths {
		s.lengths[bin] += length
	}
	s.squares += t.squares
	s.xx, s.yy, s.xy = s.xx+t.xx, s.yy+t.yy, s.xy+t.xy
	s.sloped, s.pixels = s.sloped+t.sloped, s.pixels+t.pixels
}

// sum adds up a region, in bands on all cores.
func (m *Map) sum(region Region) (total sums) {
	const band = 32 * CellSide
	area := m.Cells.covering(region.bounds(m.Image))
	bands := make([]sums, (area.Dy()+band-1)/band)
	parallel.For(len(bands), func(i int) {
		top := area.Min.Y + i*band
		bands[i] = m.sumCells(region, image.Rect(area.Min.X, top, area.Max.X, min(top+band, area.Max.Y)))
	})
	for _, s := range bands {
		total.add(s)
	}
	return total
}

// sumCells adds up some whole cells. Each counts for the share of its valid pixels that are in the region.
func (m *Map) sumCells(region Region, cells image.Rectangle) (s sums) {
	area := cells.Intersect(m.Image.Bounds())
	slopes, n := newGradients(m.Image, area.Min.X, area.Max.X), area.Dx()
	weights, scratch := make([]float32, n), make([]float32, n)
	valid, chosen := make([]float32, cells.Dx()), make([]float32, cells.Dx()) // in each column of a row of cells
	columns := func(all []float32) []float32 { return all[area.Min.X-cells.Min.X:][:n] }
	for top := cells.Min.Y; top < cells.Max.Y; top += CellSide {
		for y := max(top, area.Min.Y); y < min(top+CellSide, area.Max.Y); y++ {
			values, dx, dy := slopes.at(y)
			region.weights(weights, scratch, y, area.Min.X)
			keepKnown(vek32.Ones_Into(scratch, n), values)
			vek32.Add_Inplace(columns(valid), scratch)
			vek32.Mul_Inplace(weights, scratch)
			vek32.Add_Inplace(columns(chosen), weights)
			s.addSlopes(weights, dx, dy)
		}
		for x := 0; x < len(valid); x += CellSide {
			if pixels := vek32.Sum(chosen[x : x+CellSide]); pixels > 0 {
				share := float64(pixels / vek32.Sum(valid[x:x+CellSide]))
				cell := m.Cells.At(cells.Min.X+x, top)
				s.squares += share * float64(vek32.Dot(cell, cell))
				for bin, length := range cell {
					s.lengths[bin] += share * float64(length)
				}
				s.pixels += float64(pixels)
			}
		}
		clear(valid)
		clear(chosen)
	}
	return s
}

// addSlopes adds the products of the slopes that have a weight of 1. It changes all three slices.
func (s *sums) addSlopes(weights, dx, dy []float32) {
	for _, slope := range [2][]float32{dx, dy} {
		keepKnown(weights, slope)
		keepKnown(slope, slope)
	}
	vek32.Mul_Inplace(dx, weights)
	vek32.Mul_Inplace(dy, weights)
	s.xx += float64(vek32.Dot(dx, dx))
	s.yy += float64(vek32.Dot(dy, dy))
	s.xy += float64(vek32.Dot(dx, dy))
	s.sloped += float64(vek32.Sum(weights))
}

// keepKnown zeroes x where values are NaN.
func keepKnown(x, values []float32) {
	if !hasNaN(values) {
		return
	}
	for i, v := range values {
		if v != v {
			x[i] = 0
		}
	}
}
