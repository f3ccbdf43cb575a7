package simd

import "math"

// Smooth filters a one-channel run with (side, 16 - 2 side, side)/16 along both
// axes, and rounds (pixel - black) * gain to a byte.
var Smooth = smooth

func taps(side int) (centre, edge, corner int) {
	return (16 - 2*side) * (16 - 2*side), (16 - 2*side) * side, side * side
}

func smooth(dst []uint8, w Windows, side, black, gain int) {
	centre, edge, corner := taps(side)
	for i := range dst[:w.N] {
		at := func(row, column int) int { return int(w.Pix[i+row*w.Width+column]) }
		total := centre*at(1, 1) + edge*(at(0, 1)+at(1, 0)+at(1, 2)+at(2, 1)) + corner*(at(0, 0)+at(0, 2)+at(2, 0)+at(2, 2))
		dst[i] = uint8(((total-256*black)*gain + 128) >> 8)
	}
}

// Ladder gives each of n windows the sum, over the rungs, of its code's four
// floats in that rung's table. codes is [rungs, stride] and tables [rungs, 256, 4].
var Ladder = ladder

func ladder(out, tables []float32, codes []uint8, n, stride int) {
	clear(out[:4*n])
	for rung := range len(tables) / 1024 {
		for i, code := range codes[rung*stride:][:n] {
			add(out[4*i:], tables[rung*1024+4*int(code):][:4])
		}
	}
}

// Convolve sets dst[i] to the sum over t of weights[4t + i%4] * src[i + t*stride].
// The length of dst is a multiple of 4.
var Convolve = convolve

func convolve(dst, src, weights []float32, stride int) {
	clear(dst)
	for t := range len(weights) / 4 {
		w := (*[4]float32)(weights[4*t:])
		for i, v := range src[t*stride:][:len(dst)] {
			dst[i] += w[i&3] * v
		}
	}
}

// Polar reads four sums a pixel: A, B, E and a spare. The angle is atan2(B, A)/2
// in degrees in [0, 180), or NaN if (A, B) is nothing beside E; the coherency is
// |(A, B)|/E, up to 1; and the energy is E.
var Polar = polar

func polar(angle, coherency, energy, sums []float32) {
	for i := range len(sums) / 4 {
		a, b, e := float64(sums[4*i]), float64(sums[4*i+1]), float64(sums[4*i+2])
		angle[i], coherency[i], energy[i] = float32(math.NaN()), 0, float32(e)
		if length := math.Sqrt(a*a + b*b); length > 1e-5*e {
			coherency[i] = float32(min(length/e, 1))
			if angle[i] = float32(math.Atan2(-b, -a)*90/math.Pi + 90); angle[i] >= 180 {
				angle[i] = 0
			}
		}
	}
}
