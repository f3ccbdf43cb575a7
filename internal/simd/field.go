package simd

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

// Convolve sets dst[i] to the sum over t of weights[t] * src[i + t*stride].
var Convolve = convolve

func convolve(dst, src, weights []float32, stride int) {
	clear(dst)
	for t, w := range weights {
		for i, v := range src[t*stride:][:len(dst)] {
			dst[i] += w * v
		}
	}
}
