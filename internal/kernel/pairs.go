package kernel

// These kernels fill dst from the pairs x[i], y[i], and dst may be x or y. Package vek has the same, but not for ARM.

// Add writes x + y.
func Add(dst, x, y []float32) {
	dst, x, y = pairsLeft(addPairsSIMD, dst, x, y)
	for i := range dst {
		dst[i] = x[i] + y[i]
	}
}

// Subtract writes x - y.
func Subtract(dst, x, y []float32) {
	dst, x, y = pairsLeft(subtractPairsSIMD, dst, x, y)
	for i := range dst {
		dst[i] = x[i] - y[i]
	}
}

// Multiply writes x y.
func Multiply(dst, x, y []float32) {
	dst, x, y = pairsLeft(multiplyPairsSIMD, dst, x, y)
	for i := range dst {
		dst[i] = x[i] * y[i]
	}
}

// Maximum writes the greater of x and y, which must not be NaN.
func Maximum(dst, x, y []float32) {
	dst, x, y = pairsLeft(maximumPairsSIMD, dst, x, y)
	for i := range dst {
		dst[i] = max(x[i], y[i])
	}
}

// pairsLeft gives the whole vectors to a body, and returns the rest.
func pairsLeft(body func(dst, x, y *float32, n int), dst, x, y []float32) (_, _, _ []float32) {
	x, y = x[:len(dst)], y[:len(dst)]
	n := len(dst) &^ 7
	if !hasSIMD() || n == 0 {
		return dst, x, y
	}
	body(&dst[0], &x[0], &y[0], n)
	return dst[n:], x[n:], y[n:]
}
