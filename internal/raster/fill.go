package raster

import (
	"math"
	"math/rand/v2"
	"slices"
)

// fill gives the holes of a plane levels that meet their surroundings, and as much noise as the rest has.
// They then have no edge, either of brightness or of grain.
func fill(plane []uint8, holes []bool, width, height int, r *rand.Rand) {
	if !slices.Contains(holes, false) {
		clear(plane)
		return
	}
	ground := smoothed(width, height, func(i int) (sum, cover float32) {
		if holes[i] {
			return 0, 0
		}
		return float32(plane[i]), 1
	})
	deviation := noise(plane, holes, width, height)
	for i, hole := range holes {
		if hole {
			level := float64(ground(i%width, i/width)) + deviation*r.NormFloat64()
			plane[i] = uint8(min(max(level+0.5, 0), 255))
		}
	}
}

// smoothed interpolates a plane across its holes. Each cell gives the share of it that is covered, and its value times
// that share. The plane is halved down to one cell, and on the way back what a cell lacks is taken from the coarser
// plane: the pull-push method of Gortler et al. (1996), "The Lumigraph".
func smoothed(width, height int, cell func(i int) (sum, cover float32)) func(x, y int) float32 {
	const enough = 0.25 // of a cell, to speak for all of it; less would spread a few pixels' noise into blots
	w, h := (width+1)/2, (height+1)/2
	sums, covers := make([]float32, w*h), make([]float32, w*h)
	for i := range sums {
		for corner := range 4 {
			x, y := min(i%w*2+corner%2, width-1), min(i/w*2+corner/2, height-1)
			sum, cover := cell(y*width + x)
			sums[i] += sum / 4
			covers[i] += cover / 4
		}
	}
	if w*h == 1 {
		return func(int, int) float32 { return sums[0] / covers[0] }
	}
	coarser := smoothed(w, h, func(i int) (float32, float32) { return sums[i], covers[i] })
	for i, cover := range covers {
		if cover >= enough {
			sums[i] /= cover
		} else {
			sums[i] = sums[i]/enough + (1-cover/enough)*coarser(i%w, i/w)
		}
	}
	// A cell lies a quarter of the way from its parent to the next nearest.
	next := func(i, n int) int { return min(max(i/2+i%2*2-1, 0), n-1) }
	return func(x, y int) float32 {
		near, far, other := sums[y/2*w:], sums[next(y, h)*w:], next(x, w)
		return (9*near[x/2] + 3*near[other] + 3*far[x/2] + far[other]) / 16
	}
}

// noise is the standard deviation of the noise outside the holes. It is judged by the median response to
// (1, -2, 1) across and down, which structure hardly moves: Immerkær (1996), "Fast noise variance estimation".
func noise(plane []uint8, holes []bool, width, height int) float64 {
	const (
		gain   = 6      // the root of the sum of the squared weights
		median = 0.6745 // of the size of a standard normal variable
		lines  = 256    // about as many rows and columns are looked at
	)
	across := func(i int) float64 { return float64(plane[i-1]) - 2*float64(plane[i]) + float64(plane[i+1]) }
	broken := func(i int) bool { return holes[i-1] || holes[i] || holes[i+1] }
	var responses []float64
	for y := 1; y < height-1; y += 1 + height/lines {
		for x := 1; x < width-1; x += 1 + width/lines {
			if i := y*width + x; !broken(i-width) && !broken(i) && !broken(i+width) {
				responses = append(responses, math.Abs(across(i-width)-2*across(i)+across(i+width)))
			}
		}
	}
	if responses == nil {
		return 0
	}
	slices.Sort(responses)
	return responses[len(responses)/2] / gain / median
}
