package raster

import (
	"cmp"
	"math"
	"slices"

	"github.com/striate/striate/internal/kernel"
)

// extremes is the range of the values that belong to the picture. Percentiles
// would drop a thin line along with the hot pixels, as both are rare. They
// differ in having neighbours, so a pixel counts only as far as one of the
// eight around it goes too.
func (p Planes) extremes() (low, high float64) {
	// Faulty pixels also come in small clusters, and by chance in pairs.
	n := p.Width * p.Height
	ignored := max(min(n/1024, 9), n/50000)
	lowest, highest := p.reaches()
	dark, bright := p.peaks(-1, ignored, lowest), p.peaks(1, ignored, highest)
	// On a flat ground, the little that stands out is all there is to show.
	for _, rank := range []int{ignored, 0} {
		if low, high = dark.ranked(rank), bright.ranked(rank); low < high {
			return low, high
		}
	}
	return -dark.furthest, bright.furthest
}

// A reach bounds a row's values in one direction. A bound from below is negated.
type reach struct {
	channel, y int
	bound      float64
}

func (p Planes) reaches() (lowest, highest []reach) {
	row := make([]float64, p.Width)
	for i := range p.Channels * p.Height {
		c, y := i/p.Height, i%p.Height
		low, high := p.bounds(row, c, y, 0)
		lowest, highest = append(lowest, reach{c, y, -low}), append(highest, reach{c, y, high})
	}
	return lowest, highest
}

// bounds hold the values of a row from column x on, for as many as scratch has room.
func (p Planes) bounds(scratch []float64, c, y, x int) (low, high float64) {
	if p.Kind == Unsigned && p.Size() == 2 && len(scratch) > 0 {
		least, greatest := kernel.Span16(view[uint16](p.row(c, y))[x:][:len(scratch)])
		return float64(least), float64(greatest)
	}
	low, high = math.Inf(1), math.Inf(-1)
	p.values(scratch, c, y, x)
	for _, v := range scratch { // min and max would take NaN
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	return low, high
}

// peaks scans the rows that reach furthest first, and so can soon stop. In each it scans only the pieces that reach.
func (p Planes) peaks(sign float64, ignored int, reaches []reach) *peaks {
	const piece = 64
	found := &peaks{sign: sign, keep: ignored + 1, floor: math.Inf(-1), furthest: math.Inf(-1)}
	scratch := make([]float64, piece)
	slices.SortFunc(reaches, func(a, b reach) int { return cmp.Compare(b.bound, a.bound) })
	for _, r := range reaches {
		for x := 0; x < p.Width && r.bound > found.floor; x += piece {
			values := scratch[:min(piece, p.Width-x)]
			if low, high := p.bounds(values, r.channel, r.y, x); max(sign*low, sign*high) <= found.floor {
				continue
			}
			p.values(values, r.channel, r.y, x)
			for i, v := range values {
				if sign*v > found.floor && math.Abs(v) <= largest {
					found.add(sign*v, p.support(sign, r.channel, x+i, r.y))
				}
			}
		}
	}
	return found
}

// support is the greatest of a pixel's eight neighbours, each times sign, or -Inf if none holds a measurement.
func (p Planes) support(sign float64, c, x, y int) float64 {
	var row [3]float64
	greatest, left, right := math.Inf(-1), max(x-1, 0), min(x+2, p.Width)
	for j := max(y-1, 0); j < min(y+2, p.Height); j++ {
		p.values(row[:right-left], c, j, left)
		for i, v := range row[:right-left] {
			if centre := j == y && left+i == x; !centre && sign*v > greatest && math.Abs(v) <= largest {
				greatest = sign * v
			}
		}
	}
	return greatest
}

// peaks keeps the most extreme values in one direction.
type peaks struct {
	sign     float64   // 1 for the highest, -1 for the lowest; values are kept times this
	keep     int       // how many are needed
	values   []float64 // each limited to that of its pixel's furthest neighbour
	floor    float64   // what a value must pass to matter
	furthest float64   // of any pixel, even a lone one
}

// add takes in a value that passes the floor.
func (p *peaks) add(v, support float64) {
	p.furthest = max(p.furthest, v)
	if support > p.floor {
		p.values = append(p.values, min(v, support))
	}
	if len(p.values) > 2*p.keep {
		slices.Sort(p.values)
		p.values = slices.Delete(p.values, 0, len(p.values)-p.keep)
		p.floor = p.values[0]
	}
}

// ranked is the value that i others pass, or NaN if there are too few.
func (p *peaks) ranked(i int) float64 {
	if i >= len(p.values) {
		return math.NaN()
	}
	slices.Sort(p.values)
	return p.sign * p.values[len(p.values)-1-i]
}
