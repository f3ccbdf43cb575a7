package retina

import (
	"math/bits"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/kernel"
)

// A spike is a pixel, off the border, that is 0 or 255 and more than SpikeGap
// from all its neighbours. A channel is left alone unless one pixel in
// SparseSpikes is a spike, and is taken for salt and pepper from one in DenseSpikes.
// The three numbers are ours, and saved models were trained with them.
const (
	SpikeGap     = 48
	SparseSpikes = 65536
	DenseSpikes  = 300
)

// Despeckle mends hot pixels and salt and pepper, channel by channel. It returns
// img itself if there are none, and otherwise a copy that holds until the next call.
//
// Where spikes are few, only they are mended. Where they abound, so is every 0
// and 255 that is not in a chain of five, which spares lines and filled areas.
func (s *Scanner) Despeckle(img *data.Image) *data.Image {
	out := img
	for c := range img.Channels {
		plane := Channel(img, c)
		n := len(plane.Pix)
		spikes := s.findSpikes(plane, (n+DenseSpikes-1)/DenseSpikes)
		if len(spikes)*SparseSpikes < n {
			continue
		}
		if out == img {
			out = imageIn(&s.clean, img.Width, img.Height, img.Channels)
			copy(out.Pix, img.Pix)
		}
		clean := out.Plane(c)
		if len(spikes)*DenseSpikes >= n {
			s.mendPlane(clean, plane)
			continue
		}
		for _, i := range spikes {
			var ring [8]int32
			for bit, offset := range ringOffsets(img.Width) {
				ring[bit] = int32(plane.Pix[i+offset])
			}
			clean[i] = mend(&ring, clean[i])
		}
	}
	return out
}

// Desalt is [Scanner.Despeckle] for salt and pepper alone. Those fall on every channel, so it looks for them in one.
func (s *Scanner) Desalt(img *data.Image) *data.Image {
	dense := (img.Width*img.Height + DenseSpikes - 1) / DenseSpikes
	if len(s.findSpikes(Channel(img, img.Channels/2), dense)) < dense {
		return img
	}
	out := imageIn(&s.clean, img.Width, img.Height, img.Channels)
	copy(out.Pix, img.Pix)
	for c := range img.Channels {
		s.mendPlane(out.Plane(c), Channel(img, c))
	}
	return out
}

func (s *Scanner) mendPlane(clean []uint8, plane *data.Image) {
	for top := 0; top < plane.Height; top += speckledRows {
		s.mendRows(clean, plane, top, min(top+speckledRows, plane.Height))
	}
}

// findSpikes returns the positions of the first spikes, up to a limit, until the next call.
func (s *Scanner) findSpikes(plane *data.Image, limit int) []int {
	if low, high := kernel.Span(plane.Pix); low > 0 && high < 255 {
		return nil
	}
	width, found := plane.Width, grow(&s.spikes, limit)[:0]
	run := kernel.Windows{Pix: plane.Pix, N: width*(plane.Height-2) - 2, Width: width, Channels: 1}
	for i := 0; len(found) < limit; i++ {
		i += kernel.NextSpike(run.Skip(i), SpikeGap)
		if i >= run.N {
			break
		}
		if i%width < width-2 {
			found = append(found, i+width+1)
		}
	}
	return found
}

func ringOffsets(width int) (offsets [8]int) {
	for bit, n := range &kernel.Ring {
		offsets[bit] = n[1]*width + n[0]
	}
	return offsets
}

// flanked reports whether a code has two neighbours at least 135 degrees apart.
func flanked(code uint8) bool { return code&(code<<3|code>>5|code<<4|code>>4) != 0 }

const (
	speckledRows = 64      // that are mended together
	halo         = 3       // a neighbour's chain reaches this far
	invalid      = 1 << 12 // stands for a pixel that is outside the image, or isolated
)

// mendRows mends the isolated pixels in some rows: each 0 and 255 that is not
// flanked by two like it which are flanked too.
func (s *Scanner) mendRows(clean []uint8, plane *data.Image, top, bottom int) {
	width := plane.Width + 2
	n, first := width*(bottom-top+2*halo), top-halo
	// The rows are framed in grey, which is like neither salt nor pepper.
	pix, valid := grow(&s.framed, n), grow(&s.valid, n)
	for y := first; y < bottom+halo; y++ {
		row, values := pix[(y-first)*width:][:width], valid[(y-first)*width:][:width]
		if y < 0 || y >= plane.Height {
			for x := range row {
				row[x], values[x] = 128, invalid
			}
			continue
		}
		copy(row[1:], plane.Pix[y*plane.Width:][:plane.Width])
		for x, v := range row {
			values[x] = int32(v)
		}
		row[0], row[width-1], values[0], values[width-1] = 128, 128, invalid, invalid
	}
	alike, offsets := grow(&s.codes, n), ringOffsets(width)
	kernel.OnOff(alike[width+1:], kernel.Windows{Pix: pix, N: n - 2*width - 2, Width: width, Channels: 1}, []uint8{0})

	isolated := kernel.AppendExtremes(s.isolated[:0], pix, 2*width, n-2*width)
	s.isolated = slices.DeleteFunc(isolated, func(i int) bool {
		if code := alike[i]; flanked(code) {
			for rest := code; rest != 0; rest &= rest - 1 {
				if bit := bits.TrailingZeros8(rest); !flanked(alike[i+offsets[bit]]) {
					code &^= 1 << bit
				}
			}
			if flanked(code) {
				return true
			}
		}
		valid[i] = invalid
		return false
	})
	y := top
	for _, i := range s.isolated {
		if i < halo*width || i >= n-halo*width {
			continue
		}
		for i >= (y+1-first)*width {
			y++
		}
		above, row, below := valid[i-width-1:][:3], valid[i-1:][:3], valid[i+width-1:][:3]
		ring := [8]int32{row[2], above[2], above[1], above[0], row[0], below[0], below[1], below[2]}
		clean[y*plane.Width+i-(y-first)*width-1] = mend(&ring, pix[i])
	}
}

// mend is the mean of the opposite neighbours that differ least, over all pairs
// that tie. It continues a line or an edge, and unlike a median it does not make
// equal pixels out of random ones. Without a valid pair it takes all valid neighbours.
func mend(ring *[8]int32, own uint8) uint8 {
	var gaps [4]int32
	for i := range gaps {
		a, b := ring[i], ring[i+4]
		gaps[i] = max(a-b, b-a) | (a|b)&invalid
	}
	var sum, n int32
	if least := min(gaps[0], gaps[1], gaps[2], gaps[3]); least < invalid {
		for i, gap := range &gaps {
			tied := (gap - least - 1) >> 31 // all ones or none: a branch here would be mispredicted
			sum, n = sum+(ring[i]+ring[i+4])&tied, n+2&tied
		}
	} else {
		for _, v := range ring {
			if v != invalid {
				sum, n = sum+v, n+1
			}
		}
	}
	if n == 0 {
		return own
	}
	return uint8((2*sum + n) / (2 * n))
}
