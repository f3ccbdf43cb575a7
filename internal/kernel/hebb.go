package kernel

// Fields are the connection fields of a run of units: each unit has its own
// weights on a window of one source plane.
type Fields struct {
	Corners []int32 // of each unit's window in the source; they do not decrease
	Rows    int     // of a window
	Width   int     // of a window, and from one row of weights to the next
	Stride  int     // from one row of the source to the next
	Size    int     // from one unit's weights to the next; 0 if all share theirs
}

// Slack is the number of floats past a window's end that a kernel may read in a
// source, where they must be finite, or write in a patch.
const Slack = 8

var laneMasks = [16]int32{-1, -1, -1, -1, -1, -1, -1, -1}

// lastLanes masks the last vector of n floats.
func lastLanes(n int) *int32 { return &laneMasks[7-(n-1)&7] }

// weighFields has a body for each number of vectors, from 1, in a window's last strip.
var weighFields = [...]func(
	sums, weights, source *float32, corners, mask *int32, n, rows, width, stride, size, strips int, gain, floor float32,
){weighFields1SIMD, weighFields2SIMD, weighFields3SIMD, weighFields4SIMD}

// Weigh adds gain times the dot product of its weights and its window to each
// unit's sum, if that is above floor.
func Weigh(sums, weights, source []float32, f *Fields, gain, floor float32) {
	if !hasSIMD() {
		weigh(sums, weights, source, f, gain, floor)
		return
	}
	n := len(f.Corners)
	_, _ = sums[n-1], weights[(n-1)*f.Size+f.Rows*f.Width-1]
	_, _ = source[f.Corners[0]], source[int(f.Corners[n-1])+(f.Rows-1)*f.Stride+f.Width+Slack-1]
	before := (f.Width - 1) / 8 // vectors before a row's last; four make a strip
	weighFields[before%4](&sums[0], &weights[0], &source[0], &f.Corners[0], lastLanes(f.Width),
		n, f.Rows, f.Width, f.Stride, f.Size, before/4, gain, floor)
}

func weigh(sums, weights, source []float32, f *Fields, gain, floor float32) {
	for i, corner := range f.Corners {
		if sums[i] <= floor {
			continue
		}
		var a, b, c, d float32 // four sums, so that no addition waits for the last
		for y := range f.Rows {
			w, x := weights[i*f.Size+y*f.Width:][:f.Width], source[int(corner)+y*f.Stride:][:f.Width]
			k := 3
			for ; k < len(w); k += 4 {
				a, b, c, d = a+w[k-3]*x[k-3], b+w[k-2]*x[k-2], c+w[k-1]*x[k-1], d+w[k]*x[k]
			}
			for k -= 3; k < len(w); k++ {
				a += w[k] * x[k]
			}
		}
		sums[i] += gain * (a + b + c + d)
	}
}

// Patch copies a square window, whose rows are stride apart, to the start of dst.
func Patch(dst, source []float32, side, stride int) {
	if !hasSIMD() {
		patch(dst, source, side, stride)
		return
	}
	_, _ = dst[side*side+Slack-1], source[(side-1)*stride+side+Slack-1]
	patchSIMD(&dst[0], &source[0], side, stride)
}

func patch(dst, source []float32, side, stride int) {
	for y := range side {
		copy(dst[y*side:][:side], source[y*stride:])
	}
}

// Faintest is the least weight of a link. It keeps links that fade from being
// taken for absent ones, and their arithmetic clear of subnormal numbers.
const Faintest = 1e-20

// Hebb adds rate times x to the weights that are above 0, then scales them to
// sum to 1. The others become 0. It overwrites x.
func Hebb(weights, x []float32, rate float32) {
	n := len(weights)
	if !hasSIMD() || n <= 8 {
		hebb(weights, x, rate)
		return
	}
	_ = x[n+Slack-1]
	hebbSIMD(&weights[0], &x[0], lastLanes(n), (n-1)&^7, rate, Faintest)
}

func hebb(weights, x []float32, rate float32) {
	var sum float32
	x = x[:len(weights)]
	for i, w := range weights {
		if w > 0 {
			weights[i] = w + rate*x[i]
			sum += weights[i]
		}
	}
	scale := 1 / sum
	for i, w := range weights {
		switch {
		case w*scale > Faintest && w > 0:
			weights[i] = w * scale
		case w > 0:
			weights[i] = Faintest
		default:
			weights[i] = 0
		}
	}
}
