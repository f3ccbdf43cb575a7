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
	const piece = 128
	found := &peaks{sign: sign, keep: ignored + 1, floor: math.Inf(-1), furthest: math.Inf(-1)}
	var rows [3][piece + 2]float64
	slices.SortFunc(reaches, func(a, b reach) int { return cmp.Compare(b.bound, a.bound) })
	for _, r := range reaches {
		for x := 0; x < p.Width && r.bound > found.floor; x += piece {
			n := min(piece, p.Width-x)
			if low, high := p.bounds(rows[1][:n], r.channel, r.y, x); max(sign*low, sign*high) <= found.floor {
				continue
			}
			for i := range rows {
				p.usable(rows[i][:n+2], r.channel, r.y-1+i, x-1)
			}
			found.scan(rows[0][:n+2], rows[1][:n+2], rows[2][:n+2])
		}
	}
	return found
}

// usable is values for a stretch that may pass the edges by a pixel. There, and for a value that is too large to be a
// measurement, it gives NaN, which no comparison picks.
func (p Planes) usable(dst []float64, c, y, x int) {
	from, to := max(x, 0)-x, min(x+len(dst), p.Width)-x
	inside := 0 <= y && y < p.Height
	dst[0], dst[len(dst)-1] = math.NaN(), math.NaN()
	if inside {
		p.values(dst[from:to], c, y, x+from)
	}
	for i := 0; (!inside || p.Kind == Float) && i < len(dst); i++ {
		if !inside || math.Abs(dst[i]) > largest {
			dst[i] = math.NaN()
		}
	}
}

// peaks keeps the most extreme values in one direction.
type peaks struct {
	sign     float64   // 1 for the highest, -1 for the lowest; values are kept times this
	keep     int       // how many are needed
	values   []float64 // each limited to that of its pixel's furthest neighbour
	floor    float64   // what a value must pass to matter
	furthest float64   // of any pixel, even a lone one
}

// scan takes in the middle one of three rows, but for its ends.
func (p *peaks) scan(above, row, below []float64) {
	for x := 1; x < len(row)-1; x++ {
		v := p.sign * row[x]
		if !(v > p.floor) {
			continue
		}
		p.furthest = max(p.furthest, v)
		support := p.floor
		for _, w := range [...]float64{
			above[x-1], above[x], above[x+1], row[x-1], row[x+1], below[x-1], below[x], below[x+1],
		} {
			if w *= p.sign; w > support {
				support = w
			}
		}
		if support > p.floor {
			p.values = append(p.values, min(v, support))
		}
		if len(p.values) > 2*p.keep {
			slices.Sort(p.values)
			p.values = slices.Delete(p.values, 0, len(p.values)-p.keep)
			p.floor = p.values[0]
		}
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
