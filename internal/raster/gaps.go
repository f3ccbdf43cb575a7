package raster

import "math"

// sample returns values from all over the picture, in order.
func (p Planes) sample() (values []float64) {
	const side = 128
	values = make([]float64, 0, min(side, p.Width)*min(side, p.Height))
	row := make([]float64, p.Width)
	for k := range min(side, p.Height) {
		p.values(row, k%p.Channels, k*p.Height/min(side, p.Height), 0)
		for x := k % (1 + p.Width/side); x < p.Width; x += 1 + p.Width/side {
			if math.Abs(row[x]) <= largest {
				values = append(values, row[x])
			}
		}
	}
	Sort(values)
	return values
}

// closeGaps narrows a range that something far from the rest of the picture has
// set: a saturated speck, a hot column, or padding of one value. Real structure
// fades into its ground, so it leaves no such gap. The outliers stay the brightest
// or darkest thing, and the picture gets at least a ninth of the levels.
func (p Planes) closeGaps(sample []float64, low, high float64) (float64, float64) {
	const room = 4 // beyond the picture's values, in multiples of their range
	first, last := len(sample)*2/5, len(sample)*3/5
	for grown := true; grown; {
		reach := room * (sample[last] - sample[first])
		grown = false
		if first > 0 && sample[first]-sample[first-1] <= reach {
			first, grown = first-1, true
		}
		if last+1 < len(sample) && sample[last+1]-sample[last] <= reach {
			last, grown = last+1, true
		}
	}
	spread := sample[last] - sample[first]
	// closed is the end of the range on the side where the picture ends at edge.
	closed := func(end, edge, sign float64, outliers []float64) float64 {
		minor := len(outliers) <= len(sample)/50 || outliers[0] == outliers[len(outliers)-1]
		if spread == 0 || !minor || sign*(end-edge) < 2*room*spread {
			return end
		}
		between, row := 0, make([]float64, p.Width)
		for i := range p.Height * p.Channels {
			p.values(row, i%p.Channels, i/p.Channels, 0)
			for _, v := range row {
				if past := sign * (v - edge) / spread; 1 < past && past < room {
					between++
				}
			}
		}
		if between > 2+p.Width*p.Height/50000 {
			return end
		}
		return edge + sign*room*spread
	}
	return closed(low, sample[first], -1, sample[:first]), closed(high, sample[last], 1, sample[last+1:])
}
