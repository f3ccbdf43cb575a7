package kernel

import "math"

// Convolve sets dst[i] to the sum over t of weights[4t + i%4] * src[i + t*stride].
// The length of dst is a multiple of 4.
func Convolve(dst, src, weights []float32, stride int) {
	if !hasSIMD() || len(dst) < 64 {
		convolve(dst, src, weights, stride)
		return
	}
	convolveSIMD(dst, src[:(len(weights)/4-1)*stride+len(dst)], weights, stride)
}

func convolve(dst, src, weights []float32, stride int) {
	for i := 0; i < len(dst); i += 4 {
		var a, b, c, d float32
		for t, at := 0, i; t+4 <= len(weights); t, at = t+4, at+stride {
			w, v := weights[t:t+4:t+4], src[at:at+4:at+4]
			a, b, c, d = a+w[0]*v[0], b+w[1]*v[1], c+w[2]*v[2], d+w[3]*v[3]
		}
		*(*[4]float32)(dst[i:]) = [4]float32{a, b, c, d}
	}
}

// Polar reads four sums a pixel: A, B, E and a spare. The angle is atan2(B, A)/2
// in degrees in [0, 180), or NaN if (A, B) is nothing beside E; the coherency is
// |(A, B)|/E, up to 1; and the energy is E.
func Polar(angle, coherency, energy, sums []float32) {
	n := len(sums) / 4
	if !hasSIMD() || n < 8 {
		polar(angle, coherency, energy, sums)
		return
	}
	polarSIMD(angle[:n], coherency[:n], energy[:n], sums[:4*n])
}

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
