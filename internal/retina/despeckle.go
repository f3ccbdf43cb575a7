package retina

import (
	"math"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/simd"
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
		p := speckled{plane: Channel(img, c)}
		n := len(p.plane.Pix)
		spikes := p.spikes((n + SpikesAbound - 1) / SpikesAbound)
		if len(spikes)*SpikesMatter < n {
			continue
		}
		if out == img {
			out = &data.Image{Width: img.Width, Height: img.Height, Channels: img.Channels, Pix: grow(&s.clean, len(img.Pix))}
			copy(out.Pix, img.Pix)
		}
		clean := out.Plane(c)
		if p.abound = len(spikes)*SpikesAbound >= n; !p.abound {
			for _, i := range spikes {
				clean[i] = p.mend(i%img.Width, i/img.Width)
			}
			continue
		}
		for y := range img.Height {
			for x, v := range p.plane.Pix[y*img.Width:][:img.Width] {
				if v+1 <= 1 && !p.chained(x, y, int(v)) {
					clean[y*img.Width+x] = p.mend(x, y)
				}
			}
		}
	}
	return out
}

type speckled struct {
	plane  *data.Image
	abound bool
}

// spikes returns the positions of the first spikes, up to a limit.
func (p speckled) spikes(limit int) (found []int) {
	width := p.plane.Width
	run := simd.Windows{Pix: p.plane.Pix, N: width*(p.plane.Height-2) - 2, Width: width, Channels: 1}
	for i := 0; len(found) < limit; i++ {
		if i += simd.NextSpike(run.Skip(i), SpikeGap); i >= run.N {
			break
		}
		if i%width < width-2 {
			found = append(found, i+width+1)
		}
	}
	return found
}

// at is a pixel's value, or -1 outside the image.
func (p speckled) at(x, y int) int {
	if uint(x) >= uint(p.plane.Width) || uint(y) >= uint(p.plane.Height) {
		return -1
	}
	return int(p.plane.Pix[y*p.plane.Width+x])
}

// alike has a bit for each neighbour whose value is v.
func (p speckled) alike(x, y, v int) (code uint8) {
	for bit, n := range &simd.Ring {
		if p.at(x+n[0], y+n[1]) == v {
			code |= 1 << bit
		}
	}
	return code
}

// Flanked reports whether a code has two neighbours at least 135 degrees apart.
func Flanked(code uint8) bool { return code&(code<<3|code>>5|code<<4|code>>4) != 0 }

// chained reports whether a pixel of value v is flanked by two such that are flanked too.
func (p speckled) chained(x, y, v int) bool {
	if p.at(x-1, y) == v && p.at(x+1, y) == v && p.at(x-2, y) == v && p.at(x+2, y) == v {
		return true
	}
	code := p.alike(x, y, v)
	for bit := 0; bit < 8 && Flanked(code); bit++ {
		if n := simd.Ring[bit]; code>>bit&1 == 1 && !Flanked(p.alike(x+n[0], y+n[1], v)) {
			code &^= 1 << bit
		}
	}
	return Flanked(code)
}

// mend is the mean of the opposite neighbours that differ least, over all pairs
// that tie. It continues a line or an edge, and unlike a median it does not make
// equal pixels out of random ones. Without a sound pair it takes all sound neighbours.
func (p speckled) mend(x, y int) uint8 {
	var ring [8]int
	var loneSum, lone int
	for bit, n := range &simd.Ring {
		v := p.at(x+n[0], y+n[1])
		if p.abound && (v == 0 || v == 255) && !p.chained(x+n[0], y+n[1], v) {
			v = -1
		}
		if ring[bit] = v; v >= 0 {
			loneSum, lone = loneSum+v, lone+1
		}
	}
	least, sum, n := math.MaxInt, loneSum, lone
	for bit := range 4 {
		a, b := ring[bit], ring[bit+4]
		if gap := max(a-b, b-a); a >= 0 && b >= 0 && gap < least {
			least, sum, n = gap, a+b, 2
		} else if a >= 0 && b >= 0 && gap == least {
			sum, n = sum+a+b, n+2
		}
	}
	if n == 0 {
		return uint8(p.at(x, y))
	}
	return uint8((2*sum + n) / (2 * n))
}
