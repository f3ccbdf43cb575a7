package raster

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Range is the range of a deep picture's values, less hot pixels and what lies far beyond the rest.
// Low is not below high if the picture is flat.
func (p Planes) Range() (low, high float64) {
	low, high = p.extremes()
	if sample := p.sample(); len(sample) > 0 {
		return p.closeGaps(sample, low, high)
	}
	return low, high
}

// Span is what a stretch of this picture alone spreads over 8 bits: its Range, or else that of its type.
func (p Planes) Span() (low, high float64) {
	if p.Deep() && len(p.Pix) > 0 {
		if low, high = p.Range(); low < high {
			return low, high
		}
	}
	if p.Kind == Float {
		return 0, 1
	}
	return 0, math.Ldexp(1, p.Bits) - 1
}

// Quantise returns an opaque 8-bit picture in which low is 0 and high is 255, and
// invalid pixels are filled from their surroundings. Bytes keep their levels.
func (p Planes) Quantise(low, high float64) Planes {
	out := Planes{Width: p.Width, Height: p.Height, Channels: p.Channels, Type: Uint8, Pix: p.Pix}
	holes := p.Holes()
	switch {
	case p.Deep():
		out.Pix = make([]uint8, p.Width*p.Height*p.Channels)
		values := make([]float64, p.Width)
		for c := range p.Channels {
			for y := range p.Height {
				p.values(values, c, y)
				quantise(out.row(c, y), values, low, high)
			}
		}
	case holes != nil:
		out.Pix = slices.Clone(p.Pix)
	}
	if p.Inverted {
		invert(out.Pix)
	}
	if p.Opacity != nil {
		out.Opacity, out.premultiplied = p.Opacity, p.premultiplied
		out.composite()
		out.Opacity = nil
	}
	for c := 0; holes != nil && c < p.Channels; c++ {
		fill(out.plane(c), holes, p.Width, p.Height, rand.New(rand.NewPCG(uint64(c), 0)))
	}
	return out
}

func invert(levels []uint8) {
	for i, v := range levels {
		levels[i] = ^v
	}
}

// quantise maps low to 0 and high to 255, clipping beyond them. NaN is 0.
func quantise(dst []uint8, values []float64, low, high float64) {
	scale := 255 / (high - low)
	for x, v := range values {
		switch level := (v-low)*scale + 0.5; {
		case level >= 255:
			dst[x] = 255
		case level >= 0:
			dst[x] = uint8(level)
		default:
			dst[x] = 0
		}
	}
}

// extremes is the range of the values that belong to the picture. Percentiles
// would drop a thin line along with the hot pixels, as both are rare. They
// differ in having neighbours, so a pixel counts only as far as one of the
// eight around it goes too.
func (p Planes) extremes() (low, high float64) {
	// Faulty pixels also come in small clusters, and by chance in pairs.
	n := p.Width * p.Height
	ignored := max(min(n/1024, 9), n/50000)
	bright, dark := newPeaks(1, ignored), newPeaks(-1, ignored)
	var rows [3][]float64 // with a margin of NaN, which no comparison picks
	for c := range p.Channels {
		for i := range rows {
			rows[i] = slices.Repeat([]float64{math.NaN()}, p.Width+2)
		}
		for y := range p.Height + 1 {
			rows[0], rows[1], rows[2] = rows[1], rows[2], rows[0]
			next := rows[2][1 : p.Width+1]
			if y < p.Height {
				p.values(next, c, y)
			}
			for x, v := range next {
				if y == p.Height || math.Abs(v) > largest {
					next[x] = math.NaN()
				}
			}
			bright.scan(&rows)
			dark.scan(&rows)
		}
	}
	// On a flat ground, the little that stands out is all there is to show.
	for _, rank := range []int{ignored, 0} {
		if low, high = dark.ranked(rank), bright.ranked(rank); low < high {
			return low, high
		}
	}
	return -dark.furthest, bright.furthest
}

// peaks keeps the most extreme values in one direction.
type peaks struct {
	sign     float64   // 1 for the highest, -1 for the lowest; values are kept times this
	keep     int       // how many are needed
	values   []float64 // each limited to that of its pixel's furthest neighbour
	floor    float64   // what a value must pass to matter
	furthest float64   // of any pixel, even a lone one
}

func newPeaks(sign float64, ignored int) *peaks {
	return &peaks{sign: sign, keep: ignored + 1, floor: math.Inf(-1), furthest: math.Inf(-1)}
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
