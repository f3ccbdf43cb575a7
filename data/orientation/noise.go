package orientation

import (
	"image"
	"math"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/floats"
)

// In noise the model sees a little length, thinly spread over cells and bins. A fibre puts some pixels of length into
// one bin of a cell, which raises the sum of the squares. Coarse stripes do not, but they cover the region.
// The limits here are ours, from generated noise of up to 1200x1200 pixels.

func (s sums) plentiful() bool { return floats.Sum(s.lengths[:]) > s.pixels/200+60 }

// excess is how far the squares pass those of noise.
func (s sums) excess() float64 { return s.squares - 0.55*floats.Sum(s.lengths[:]) }

// sift decides whether the part holds more than noise. If its structure is sparse, it counts only the cells on and
// beside fibres, since over a large frame the noise would outweigh them.
func (p *Part) sift() {
	if p.sums.plentiful() {
		p.sums.structured = true
		return
	}
	p.sums.structured = p.sums.excess() > 2
	cells, near := p.cells, p.nearFibres()
	if len(near) == 0 {
		return
	}
	p.cells, p.sums.lengths, p.sums.squares = cells[:0], [CellBins]float64{}, 0
	for _, c := range cells {
		if !near[c.corner] {
			c.weight = 0
		}
		p.add(c)
	}
	// The more noise there is to choose from, the more of it looks like a fibre.
	p.sums.structured = p.sums.structured || p.sums.excess() > 2+math.Sqrt(p.sums.pixels)/25
}

// nearFibres holds the corners of the cells whose typical bin has over a pixel of length, and of their neighbours.
func (p *Part) nearFibres() map[image.Point]bool {
	near := map[image.Point]bool{}
	for _, c := range p.cells {
		cell := p.m.Cells.At(c.corner.X, c.corner.Y)
		if vek32.Dot(cell, cell) <= vek32.Sum(cell) {
			continue
		}
		for i := range 9 {
			near[c.corner.Add(image.Pt(i%3-1, i/3-1).Mul(CellSide))] = true
		}
	}
	return near
}
