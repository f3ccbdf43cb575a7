//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		Weigh, Patch, Hebb = fastWeigh, fastPatch, fastHebb
	}
}

var lanes = [16]int32{-1, -1, -1, -1, -1, -1, -1, -1}

// lastLanes masks the last vector of n floats.
func lastLanes(n int) *int32 { return &lanes[7-(n-1)&7] }

func fastWeigh(sums, weights, source []float32, f *Fields, gain, floor float32) {
	n := len(f.Corners)
	_, _ = sums[n-1], weights[(n-1)*f.Size+f.Rows*f.Width-1]
	_, _ = source[f.Corners[0]], source[int(f.Corners[n-1])+(f.Rows-1)*f.Stride+f.Width+Slack-1]
	s, w, x, mask, strips := &sums[0], &weights[0], &source[0], lastLanes(f.Width), (f.Width-1)>>5
	switch (f.Width - 1) >> 3 & 3 {
	case 0:
		weigh1AVX2(s, w, x, &f.Corners[0], mask, n, f.Rows, f.Width, f.Stride, f.Size, strips, gain, floor)
	case 1:
		weigh2AVX2(s, w, x, &f.Corners[0], mask, n, f.Rows, f.Width, f.Stride, f.Size, strips, gain, floor)
	case 2:
		weigh3AVX2(s, w, x, &f.Corners[0], mask, n, f.Rows, f.Width, f.Stride, f.Size, strips, gain, floor)
	default:
		weigh4AVX2(s, w, x, &f.Corners[0], mask, n, f.Rows, f.Width, f.Stride, f.Size, strips, gain, floor)
	}
}

func fastPatch(dst, source []float32, side, stride int) {
	_, _ = dst[side*side+Slack-1], source[(side-1)*stride+side+Slack-1]
	patchAVX2(&dst[0], &source[0], side, stride)
}

func fastHebb(weights, x []float32, rate float32) {
	n := len(weights)
	if n <= 8 {
		hebb(weights, x, rate)
		return
	}
	_ = x[n+Slack-1]
	hebbAVX2(&weights[0], &x[0], lastLanes(n), (n-1)&^7, rate, Faintest)
}
