package retina

import (
	"math/bits"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/kernel"
)

// A spike is a pixel, off the border, that is 0 or 255 and more than SpikeGap
// from all its neighbours. A channel is left alone unless one pixel in
// SpikesMatter is a spike, and is taken for salt and pepper from one in SpikesAbound.
const (
	SpikeGap     = 48
	SpikesMatter = 65536
	SpikesAbound = 300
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
		spikes := findSpikes(plane, (n+SpikesAbound-1)/SpikesAbound)
		if len(spikes)*SpikesMatter < n {
			continue
		}
		if out == img {
			out = &data.Image{Width: img.Width, Height: img.Height, Channels: img.Channels, Pix: grow(&s.clean, len(img.Pix))}
			copy(out.Pix, img.Pix)
		}
		clean := out.Plane(c)
		if len(spikes)*SpikesAbound >= n {
			for top := 0; top < img.Height; top += speckledRows {
				s.mendRows(clean, plane, top, min(top+speckledRows, img.Height))
			}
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

// findSpikes returns the positions of the first spikes, up to a limit.
func findSpikes(plane *data.Image, limit int) (found []int) {
	width := plane.Width
	run := kernel.Windows{Pix: plane.Pix, N: width*(plane.Height-2) - 2, Width: width, Channels: 1}
	for i := 0; len(found) < limit; i++ {
		if i += kernel.NextSpike(run.Skip(i), SpikeGap); i >= run.N {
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

// Flanked reports whether a code has two neighbours at least 135 degrees apart.
func Flanked(code uint8) bool { return code&(code<<3|code>>5|code<<4|code>>4) != 0 }

const (
	speckledRows = 64      // that are mended together
	halo         = 3       // a neighbour's chain reaches this far
	unsound      = 1 << 12 // stands for a pixel that is outside the image, or loose
)

// mendRows mends the loose pixels in some rows: each 0 and 255 that is not
// flanked by two like it which are flanked too.
func (s *Scanner) mendRows(clean []uint8, plane *data.Image, top, bottom int) {
	width := plane.Width + 2
	n, first := width*(bottom-top+2*halo), top-halo
	// The rows are framed in grey, which is like neither salt nor pepper.
	pix, sound := grow(&s.framed, n), grow(&s.sound, n)
	for y := first; y < bottom+halo; y++ {
		row, values := pix[(y-first)*width:][:width], sound[(y-first)*width:][:width]
		if y < 0 || y >= plane.Height {
			for x := range row {
				row[x], values[x] = 128, unsound
			}
			continue
		}
		copy(row[1:], plane.Pix[y*plane.Width:][:plane.Width])
		for x, v := range row {
			values[x] = int32(v)
		}
		row[0], row[width-1], values[0], values[width-1] = 128, 128, unsound, unsound
	}
	alike, offsets := grow(&s.codes, n), ringOffsets(width)
	kernel.OnOff(alike[width+1:], kernel.Windows{Pix: pix, N: n - 2*width - 2, Width: width, Channels: 1}, []uint8{0})

	loose := kernel.AppendExtremes(s.loose[:0], pix, 2*width, n-2*width)
	s.loose = slices.DeleteFunc(loose, func(i int) bool {
		if code := alike[i]; Flanked(code) {
			for rest := code; rest != 0; rest &= rest - 1 {
				if bit := bits.TrailingZeros8(rest); !Flanked(alike[i+offsets[bit]]) {
					code &^= 1 << bit
				}
			}
			if Flanked(code) {
				return true
			}
		}
		sound[i] = unsound
		return false
	})
	y := top
	for _, i := range s.loose {
		if i < halo*width || i >= n-halo*width {
			continue
		}
		for i >= (y+1-first)*width {
			y++
		}
		above, row, below := sound[i-width-1:][:3], sound[i-1:][:3], sound[i+width-1:][:3]
		ring := [8]int32{row[2], above[2], above[1], above[0], row[0], below[0], below[1], below[2]}
		clean[y*plane.Width+i-(y-first)*width-1] = mend(&ring, pix[i])
	}
}

// mend is the mean of the opposite neighbours that differ least, over all pairs
// that tie. It continues a line or an edge, and unlike a median it does not make
// equal pixels out of random ones. Without a sound pair it takes all sound neighbours.
func mend(ring *[8]int32, own uint8) uint8 {
	var gaps [4]int32
	for i := range gaps {
		a, b := ring[i], ring[i+4]
		gaps[i] = max(a-b, b-a) | (a|b)&unsound
	}
	var sum, n int32
	if least := min(gaps[0], gaps[1], gaps[2], gaps[3]); least < unsound {
		for i, gap := range &gaps {
			tied := (gap - least - 1) >> 31 // all ones or none: a branch here would be mispredicted
			sum, n = sum+(ring[i]+ring[i+4])&tied, n+2&tied
		}
	} else {
		for _, v := range ring {
			if v != unsound {
				sum, n = sum+v, n+1
			}
		}
	}
	if n == 0 {
		return own
	}
	return uint8((2*sum + n) / (2 * n))
}
