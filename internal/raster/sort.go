package raster

import (
	"math"
	"math/bits"
)

// Sort sorts values, none of which is NaN, by radix. It passes over the bits in which they agree, and those are most of
// them in samples of 16 bits.
func Sort(values []float64) {
	const width = 9 // of a digit, in bits
	keys, differing := view[uint64](values), uint64(0)
	for i, v := range values { // so that the bits rise with the value
		if keys[i] ^= 1 << 63; math.Signbit(v) {
			keys[i] ^= 1<<63 - 1
		}
		differing |= keys[i] ^ keys[0]
	}
	from, to := keys, make([]uint64, len(keys))
	for shift := bits.TrailingZeros64(differing); shift < bits.Len64(differing); shift += width {
		digit := func(key uint64) uint64 { return key >> (shift & 63) % (1 << width) }
		var starts [1<<width + 1]int
		for _, key := range from {
			starts[digit(key)+1]++
		}
		for d := range 1 << width {
			starts[d+1] += starts[d]
		}
		for _, key := range from {
			to[starts[digit(key)]] = key
			starts[digit(key)]++
		}
		from, to = to, from
	}
	for i, key := range from {
		if keys[i] = key ^ 1<<63; key < 1<<63 {
			keys[i] = ^key
		}
	}
}
