package retina

import (
	"github.com/striate/striate/data"
)

// These are ours, chosen on generated images and on the tool photos' train rows.
const (
	// Lattice is the most places along a side at which [Shaded] looks.
	Lattice = 32
	// Significance is the standard errors by which an image must lean to be [Shaded].
	Significance = 4
	// CoarsestSide is the longest side that is not halved again: 64 √2, so that the last scale is nearest 64.
	CoarsestSide = 90
	// ScaleGain multiplies the squared differences at each halving. White noise loses about as much.
	ScaleGain = 16
	// NearPercent is the nearest neighbours' threshold, in percent of the diagonal ones', which are √2 as far.
	NearPercent = 70
)

// Thresholds are how far the nearest four neighbours, and the diagonal four, may be from a centre that they are like.
type Thresholds struct{ Near, Diagonal uint8 }

// Fixed returns one threshold for all the neighbours.
func Fixed(threshold uint8) Thresholds { return Thresholds{threshold, threshold} }

// Shaded reports whether differences between pixels grow with their distance, as in a photo. In flat
// colour, across hard edges and in white noise they do not. It is a sign test, in green or grey.
func Shaded(img *data.Image) bool {
	pix, width := img.Plane(img.Channels/2), img.Width
	dx, dy := (width+Lattice-1)/Lattice, (img.Height+Lattice-1)/Lattice
	lean, votes := 0, 0
	for y := 0; y+2*dy < img.Height; y += dy {
		row, below, farBelow := pix[y*width:][:width], pix[(y+1)*width:][:width], pix[(y+2*dy)*width:][:width]
		if flat(pix[y*width:][:2*width]) {
			continue
		}
		for x := 0; x+2*dx < width; x += dx {
			near := distance(row[x], row[x+1]) + distance(row[x], below[x])
			far := distance(row[x], row[x+2*dx]) + distance(row[x], farBelow[x])
			vote := sign(near) * sign(far-near)
			lean, votes = lean+vote, votes+vote&1
		}
	}
	return lean > 0 && lean*lean > Significance*Significance*votes
}

// sign is -1, 0 or 1. It has no branch, which noise would have mispredicted.
func sign(n int) int { return n>>63 - (-n)>>63 }

func distance(a, b uint8) int {
	d := int(a) - int(b)
	return d * (d>>63 | 1)
}

// Focus returns img or the halving of it whose contrast stands furthest above white noise, and thresholds
// that follow the typical difference there. The image holds until the next call.
func (s *Scanner) Focus(img *data.Image) (focused *data.Image, t Thresholds) {
	most, gain := float32(-1), float32(1)
	for level := 0; ; level++ {
		contrast := s.Contrast(Level{img, 1})
		if energy := gain * float32(contrast.Squares); energy > most {
			most, focused, t = energy, img, Thresholds{contrast.Threshold(NearPercent), contrast.Threshold(100)}
		}
		if max(img.Width, img.Height) <= CoarsestSide || min(img.Width, img.Height)/2 < 3 { // a window must still fit
			return focused, t
		}
		if level == len(s.levels) {
			s.levels = append(s.levels, nil)
		}
		half := imageIn(&s.levels[level], img.Width/2, img.Height/2, img.Channels)
		s.Resample(half, img, Scale{2, 1}, Stretch{0, 1})
		img, gain = half, gain*ScaleGain
	}
}

// CodesWithin returns the strip's on-off codes, until the next call.
func (s *Scanner) CodesWithin(strip Strip, t Thresholds) []uint8 {
	if t.Near == t.Diagonal {
		return s.Codes(strip, t.Near)
	}
	const nearest = 0b01010101
	both := s.Codes(strip, t.Near, t.Diagonal)
	codes := both[:strip.N]
	for i, diagonal := range both[strip.N:] {
		codes[i] = codes[i]&nearest | diagonal&^nearest
	}
	return codes
}
