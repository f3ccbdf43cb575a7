package kernel

import (
	"math/bits"
	"slices"
	"unsafe"
)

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
}

// Skip returns the run without its first n windows.
func (w Windows) Skip(n int) Windows {
	w.Pix, w.N = w.Pix[n:], w.N-n
	return w
}

// checked returns Pix, after checking that it holds every window.
func (w *Windows) checked() []uint8 {
	_ = w.Pix[(w.Channels-1)*w.Plane+2*w.Width+w.N+1]
	return w.Pix
}

// differences gives, for the eight windows from i on and every step-th neighbour,
// the largest distance in any channel from the centre.
func (w *Windows) differences(d *[8]word, i, step int) {
	*d = [8]word{}
	offsets := [8]int{1, 1 - w.Width, -w.Width, -1 - w.Width, -1, w.Width - 1, w.Width, w.Width + 1}
	pix := w.Pix
	for c := range w.Channels {
		at := c*w.Plane + i + w.Width + 1
		centre := load(pix[at:])
		for bit := 0; bit < 8; bit += step {
			switch neighbour := load(pix[at+offsets[bit&7]:]); {
			case neighbour == centre:
			case c == 0:
				d[bit&7] = centre.distance(neighbour)
			default:
				d[bit&7] = d[bit&7].max(centre.distance(neighbour))
			}
		}
	}
}

// OnOff writes the windows' codes, [thresholds, N]: a bit is set where the
// neighbour is within the threshold of the centre in every channel.
func OnOff(codes []uint8, w Windows, thresholds []uint8) {
	if !hasSIMD() || w.N < 32 {
		onOff(codes, w, thresholds)
		return
	}
	_ = codes[len(thresholds)*w.N-1]
	onOffSIMD(codes, w.checked(), w.N, w.Width, w.Plane, w.Channels, thresholds)
}

func onOff(codes []uint8, w Windows, thresholds []uint8) {
	var d [8]word
	for i := 0; i < w.N; i += 8 {
		w.differences(&d, i, 1)
		for t, threshold := range thresholds {
			limit := word(threshold) * ones
			off := d[0].above(limit)>>7 | d[1].above(limit)>>6 | d[2].above(limit)>>5 | d[3].above(limit)>>4 |
				d[4].above(limit)>>3 | d[5].above(limit)>>2 | d[6].above(limit)>>1 | d[7].above(limit)
			(^off).store(codes[t*w.N+i : (t+1)*w.N])
		}
	}
}

// Steps sums the differences, and their squares, between the centres whose
// mask is 255 and their four nearest neighbours.
func Steps(w Windows, mask []uint8) (sum, squares int) {
	if !hasSIMD() || w.N < 32 {
		return steps(w, mask)
	}
	const most = 1 << 16 // windows whose squares fit the 32-bit lanes
	block := func(w Windows, mask []uint8) {
		var lanes [16]uint32
		stepsSIMD(&lanes, w.checked(), mask, w.Width, w.Plane, w.Channels)
		for i := range 8 {
			sum, squares = sum+int(lanes[i]), squares+int(lanes[8+i])
		}
	}
	whole := w.N &^ 31
	for i := 0; i < whole; i += most {
		block(w.Skip(i), mask[i:min(i+most, whole)])
	}
	var rest [32]uint8
	copy(rest[32-w.N%32:], mask[whole:w.N])
	block(w.Skip(w.N-32), rest[:])
	return sum, squares
}

func steps(w Windows, mask []uint8) (sum, squares int) {
	var d [8]word
	for i := 0; i < w.N; i += 8 {
		keep := load(mask[i:w.N])
		if keep == 0 {
			continue
		}
		w.differences(&d, i, 2)
		for right, up, left, down := d[0]&keep, d[2]&keep, d[4]&keep, d[6]&keep; right|up|left|down != 0; {
			a, b, c, d := int(right&255), int(up&255), int(left&255), int(down&255)
			sum, squares = sum+a+b+c+d, squares+a*a+b*b+c*c+d*d
			right, up, left, down = right>>8, up>>8, left>>8, down>>8
		}
	}
	return sum, squares
}

// Count adds each code whose mask is 255 to counts[level*256 + code], where
// level is centre*levels/256. It passes over the blank codes, 0 and 255.
func Count(counts []uint32, codes, mask, centres []uint8, levels int) {
	n := len(codes) &^ 63
	switch {
	case !hasSIMD() || n == 0:
		n = 0
	case levels == 1:
		countSIMD(counts[:256], codes[:n], mask[:n], centres[:n], levels)
	default:
		countLevelsSIMD(counts[:256*levels], codes[:n], mask[:n], centres[:n], levels)
	}
	count(counts, codes[n:], mask[n:], centres[n:], levels)
}

func count(counts []uint32, codes, mask, centres []uint8, levels int) {
	for i := 0; i < len(codes); i += 8 {
		for todo := load(mask[i:len(codes)]) & tops &^ load(codes[i:]).extremes(); todo != 0; todo &= todo - 1 {
			at := i + bits.TrailingZeros64(uint64(todo))/8
			counts[int(centres[at])*levels&^255|int(codes[at])]++
		}
	}
}

// Span returns the least and greatest of pix, which must not be empty.
func Span(pix []uint8) (low, high uint8) {
	if !hasSIMD() || len(pix) < 32 {
		return span(pix)
	}
	var ends [64]uint8
	spanSIMD(&ends, pix)
	return slices.Min(ends[:32]), slices.Max(ends[32:])
}

func span(pix []uint8) (low, high uint8) { return slices.Min(pix), slices.Max(pix) }

// Span16 is Span for samples of 16 bits.
func Span16(pix []uint16) (low, high uint16) {
	if !hasSIMD() || len(pix) < 16 {
		return slices.Min(pix), slices.Max(pix)
	}
	var ends [32]uint16
	span16SIMD((*[64]byte)(unsafe.Pointer(&ends)), unsafe.Slice((*byte)(unsafe.Pointer(&pix[0])), 2*len(pix)))
	return slices.Min(ends[:16]), slices.Max(ends[16:])
}

// NextSpike returns the first window of a one-channel run whose centre is 0 or
// 255 and more than gap from all its neighbours, or N if there is none.
func NextSpike(w Windows, gap uint8) int {
	if !hasSIMD() || w.N < 32 {
		return nextSpike(w, gap)
	}
	return nextSpikeSIMD(w.checked(), w.N, w.Width, int(gap))
}

func nextSpike(w Windows, gap uint8) int {
	var d [8]word
	for i := 0; i < w.N; i += 8 {
		spikes := load(w.Pix[i+w.Width+1:]).extremes()
		if spikes == 0 {
			continue
		}
		w.differences(&d, i, 1)
		for _, distance := range &d {
			spikes &= distance.above(word(gap) * ones)
		}
		if spikes != 0 {
			return min(i+bits.TrailingZeros64(uint64(spikes))/8, w.N)
		}
	}
	return w.N
}
