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
		c, y, low, high := i/p.Height, i%p.Height, math.Inf(1), math.Inf(-1)
		if p.Kind == Unsigned && p.Size() == 2 && p.Width > 0 {
			least, greatest := kernel.Span16(view[uint16](p.row(c, y)))
			low, high = float64(least), float64(greatest)
		} else {
			p.values(row, c, y)
			for _, v := range row { // min and max would take NaN
				if v < low {
					low = v
				}
				if v > high {
					high = v
				}
			}
		}
		lowest, highest = append(lowest, reach{c, y, -low}), append(highest, reach{c, y, high})
	}
	return lowest, highest
}

// peaks scans the rows that reach furthest first, and so can soon stop.
func (p Planes) peaks(sign float64, ignored int, reaches []reach) *peaks {
	found := &peaks{sign: sign, keep: ignored + 1, floor: math.Inf(-1), furthest: math.Inf(-1)}
	var rows [3][]float64 // with a margin of NaN, which no comparison picks
	for i := range rows {
		rows[i] = slices.Repeat([]float64{math.NaN()}, p.Width+2)
	}
	slices.SortFunc(reaches, func(a, b reach) int { return cmp.Compare(b.bound, a.bound) })
	for _, r := range reaches {
		if r.bound <= found.floor {
			break
		}
		for i := range rows {
			y, row := r.y-1+i, rows[i][1:p.Width+1]
			inside := 0 <= y && y < p.Height
			if inside {
				p.values(row, r.channel, y)
			}
			for x := 0; (!inside || p.Kind == Float) && x < len(row); x++ {
				if !inside || math.Abs(row[x]) > largest {
					row[x] = math.NaN()
				}
			}
		}
		found.scan(&rows)
	}
	return found
}

// peaks keeps the most extreme values in one direction.
type peaks struct {
	sign     float64   // 1 for the highest, -1 for the lowest; values are kept times this
	keep     int       // how many are needed
	values   []float64 // each limited to that of its pixel's furthest neighbour
	floor    float64   // what a value must pass to matter
	furthest float64   // of any pixel, even a lone one
}

// scan takes in the middle one of three rows.
func (p *peaks) scan(rows *[3][]float64) {
	for x, v := range rows[1] {
		if v *= p.sign; !(v > p.floor) {
			continue
		}
		p.furthest = max(p.furthest, v)
		support := p.floor
		for _, w := range [...]float64{
			rows[0][x-1], rows[0][x], rows[0][x+1], rows[1][x-1], rows[1][x+1], rows[2][x-1], rows[2][x], rows[2][x+1],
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
