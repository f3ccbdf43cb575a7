package kernel

import "math"

// AddLogs adds w ln(c + x) to the sums. Each weight serves a row of them, and c + x must be above 0.
func AddLogs(sums, x, weights []float32, c float32) {
	width := len(sums) / len(weights)
	if hasSIMD() {
		addLogsSIMD(&sums[0], at(x, 0, len(sums)), weights, width, c)
		return
	}
	for i, v := range x[:len(sums)] {
		sums[i] += weights[i/width] * float32(math.Log(float64(c+v)))
	}
}

// expReach is that beyond which [Exp] is flat, on either side. It keeps products clear of subnormal numbers.
const expReach = 60

// Exp writes exp(x) + c, for each of x. dst may be x.
func Exp(dst, x []float32, c float32) {
	if n := len(x); hasSIMD() && n > 0 {
		expSIMD(at(dst, 0, n), &x[0], n, c)
		return
	}
	for i, v := range x {
		dst[i] = float32(math.Exp(float64(max(-expReach, min(v, expReach))))) + c
	}
}
