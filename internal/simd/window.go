package simd

import "slices"

// Ring gives the (x, y) of a window's neighbours, anticlockwise from the right,
// with y down. Bit i of an on-off code belongs to Ring[i].
var Ring = [8][2]int{{1, 0}, {1, -1}, {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}, {0, 1}, {1, 1}}

// Windows is a run of 3x3 windows whose centres follow one another in memory.
// The run carries on over the ends of rows, so callers mask the windows there.
type Windows struct {
	Pix      []uint8 // from the top left pixel of the first window
	N        int     // windows in the run
	Width    int     // distance between rows
	Plane    int     // distance between channels
	Channels int
	Diagonal int // distance to the copy of the image, if any, in which diagonal neighbours are compared
}

// Skip returns the run without its first n windows.
func (w Windows) Skip(n int) Windows {
	w.Pix, w.N = w.Pix[n:], w.N-n
	return w
}

// difference is the largest distance, in any channel, from window i's centre to a neighbour.
func (w *Windows) difference(i int, neighbour [2]int) (d uint8) {
	for c := range w.Channels {
		centre := c*w.Plane + i + w.Width + 1 + neighbour[0]*neighbour[1]&1*w.Diagonal
		a, b := w.Pix[centre], w.Pix[centre+neighbour[1]*w.Width+neighbour[0]]
		d = max(d, max(a, b)-min(a, b))
	}
	return d
}

// OnOff writes the windows' codes, [thresholds, N]: a bit is set where the
// neighbour is within the threshold of the centre in every channel.
var OnOff = onOff

func onOff(codes []uint8, w Windows, thresholds []uint8) {
	for i := range w.N {
		var d [8]int
		for bit, neighbour := range Ring {
			d[bit] = int(w.difference(i, neighbour))
		}
		for t, limit := range thresholds {
			code := 0
			for bit, d := range d {
				code |= (d - int(limit) - 1) >> 63 & (1 << bit)
			}
			codes[t*w.N+i] = uint8(code)
		}
	}
}

// Steps sums the differences, and their squares, between the centres whose
// mask is 255 and their four nearest neighbours.
var Steps = steps

func steps(w Windows, mask []uint8) (sum, squares int) {
	for i, keep := range mask[:w.N] {
		for bit := 0; keep != 0 && bit < 8; bit += 2 {
			d := int(w.difference(i, Ring[bit]))
			sum, squares = sum+d, squares+d*d
		}
	}
	return sum, squares
}

// Count adds each code whose mask is 255 to counts[level*256 + code], where
// level is centre*levels/256. It passes over the blank codes, 0 and 255.
var Count = count

func count(counts []uint32, codes, mask, centres []uint8, levels int) {
	for i, code := range codes {
		if (code+1)&mask[i] > 1 {
			counts[int(centres[i])*levels&^255|int(code)]++
		}
	}
}

// Span returns the least and greatest of pix, which must not be empty.
var Span = span

func span(pix []uint8) (low, high uint8) { return slices.Min(pix), slices.Max(pix) }

// NextSpike returns the first window of a one-channel run whose centre is 0 or
// 255 and more than gap from all its neighbours, or N if there is none.
var NextSpike = nextSpike

func nextSpike(w Windows, gap uint8) int {
	near := func(i int) bool {
		return slices.ContainsFunc(Ring[:], func(n [2]int) bool { return w.difference(i, n) <= gap })
	}
	for i := range w.N {
		if w.Pix[i+w.Width+1]+1 <= 1 && !near(i) {
			return i
		}
	}
	return w.N
}
