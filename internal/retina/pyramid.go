package retina

import (
	"image"
	"sort"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/kernel"
)

// These are ours, and saved models were trained with them.
const (
	// HalveFrom is the least long side that the pyramid halves again: 128 √2, so that the last level is nearest 128.
	HalveFrom = 182
	// Grid is the number of cells along a side of the sheet that sees an object's extent.
	Grid = 16
	// Views is the number of fixed scales, whose long sides are 4, 2 and 1 times Grid.
	Views = 3
	// MarginShare is the share of each side, as one in so many, where a frame may lie.
	MarginShare = 16
)

// A Level is an image at one scale.
type Level struct {
	*data.Image
	Gain int // by which its contrast has been stretched
}

// Pyramid returns img and its halvings, down to a long side under [HalveFrom],
// and the views: the whole image with a fixed long side, which look alike at any
// resolution. A view's short side is a multiple of 8, 4 or 2 pixels, cropped to
// fit, and may be 0. All hold until the next call.
func (s *Scanner) Pyramid(img *data.Image) (levels []Level, views [Views]Level) {
	stretch, made := FullRange(img), 0
	gain := stretch.Gain
	shrink := func(src *data.Image, width, height int, scale Scale) Level {
		made++
		if len(s.levels) < made {
			s.levels = append(s.levels, nil)
		}
		dst := imageIn(&s.levels[made-1], width, height, src.Channels)
		if len(dst.Pix) > 0 {
			s.Resample(dst, src, scale, stretch)
		}
		stretch = Stretch{0, 1}
		return Level{dst, gain}
	}
	last := Level{img, 1}
	levels = append(levels, last)
	for max(last.Width, last.Height) >= HalveFrom && min(last.Width, last.Height)/2 >= 3 { // a window must still fit
		last = shrink(last.Image, last.Width/2, last.Height/2, Scale{2, 1})
		levels = append(levels, last)
	}
	const side = Grid << (Views - 1)
	scale := Scale{max(last.Width, last.Height), side}
	views[0] = shrink(last.Image, scale.fit(last.Width), scale.fit(last.Height), scale)
	for i := 1; i < Views; i++ {
		views[i] = shrink(views[i-1].Image, views[i-1].Width/2, views[i-1].Height/2, Scale{2, 1})
	}
	return levels, views
}

// fit is the length in a view of n pixels.
func (s Scale) fit(n int) int { return (n*s.Den + 2*s.Num) / (8 * s.Num) * 8 }

// View is like the first of [Scanner.Pyramid]'s, with another long side, which is a multiple of 8. It is made from the
// coarsest level that is as long, or else from the finest, and holds until the next call.
func (s *Scanner) View(levels []Level, side int) *data.Image {
	src := levels[0].Image
	for _, l := range levels {
		if max(l.Width, l.Height) >= side {
			src = l.Image
		}
	}
	scale := Scale{max(src.Width, src.Height), side}
	view := imageIn(&s.view, scale.fit(src.Width), scale.fit(src.Height), src.Channels)
	if len(view.Pix) > 0 {
		s.Resample(view, src, scale, FullRange(src))
	}
	return view
}

// Windowed reports whether the level has any 3x3 window.
func (l Level) Windowed() bool { return min(l.Width, l.Height) >= 3 }

// interior returns the centres of the windows that are clear of the margin.
func (l Level) interior() image.Rectangle {
	margin := image.Pt(1+l.Width/MarginShare, 1+l.Height/MarginShare)
	return image.Rectangle{margin, image.Pt(l.Width, l.Height).Sub(margin)}
}

// Contrast is the sum, and the sum of squares, of the differences between the
// interior's centres and their four nearest neighbours. Squares/Sum is the height
// of a typical edge, however little of the image the edges cover.
type Contrast struct{ Sum, Squares, Windows int }

// Threshold is a percentage of the typical edge's height, rounded down.
func (c Contrast) Threshold(percent int) uint8 {
	return uint8(min(percent*c.Squares/max(100*c.Sum, 1), 255))
}

// Contrast measures a level.
func (s *Scanner) Contrast(l Level) Contrast {
	in := l.interior()
	c := Contrast{Windows: in.Dx() * in.Dy()}
	Strips(l.Image, in.Min.Y, in.Max.Y, func(strip Strip) {
		sum, squares := kernel.Steps(strip.Windows, s.Mask(strip, in.Min.X))
		c.Sum, c.Squares = c.Sum+sum, c.Squares+squares
	})
	return c
}

// masksOf are 255 for the windows of a strip that pass a sieve, and for those of them that are centred in the ellipse
// inscribed in the interior. That holds the same picture however it is turned.
func (s *Scanner) masksOf(v sieve, strip Strip) (whole, ellipse []uint8) {
	n := strip.Rows * v.Width
	draw := func(both []uint8) []uint8 {
		clear(both[n:])
		in := v.interior()
		for row := range strip.Rows {
			passed := v.row(strip.Top + row)
			copy(both[row*v.Width:], passed)
			// Inside, (a/Dx)² + (b/Dy)² <= 1, where a and b are twice the distances from the centre.
			b := 2*(strip.Top+row) + 1 - v.Height
			first := sort.Search((v.Width+1)/2, func(x int) bool {
				a := 2*x + 1 - v.Width
				return a*a*in.Dy()*in.Dy()+b*b*in.Dx()*in.Dx() <= in.Dx()*in.Dx()*in.Dy()*in.Dy()
			})
			if 2*first < v.Width {
				copy(both[n+row*v.Width+first-1:], passed[first-1:v.Width-first-1])
			}
		}
		return both
	}
	var both []uint8
	if v.Width*v.Height > 1<<17 { // too many strips to keep
		both = draw(grow(&s.mask, 2*n))
	} else {
		key := [4]int{v.Width, v.Height, v.spacing, strip.Top}
		both = cached(&s.ellipses, key, func() []uint8 { return draw(make([]uint8, 2*n)) })
	}
	return both[:strip.N], both[n:][:strip.N]
}

// CountBank adds one in so many of a level's codes to counts, [thresholds, 256], where a neighbour
// is like the centre only if it is so in every channel. The first threshold
// covers the whole level, and the others the ellipse in its interior. If keep is
// not nil, it is given each row of codes, from the second column to the last but one.
func (s *Scanner) CountBank(
	counts []uint32, l Level, spacing int, thresholds []uint8, keep func(t, y int, codes []uint8),
) {
	sieve := s.sieve(l, spacing)
	Strips(l.Image, 1, l.Height-1, func(strip Strip) {
		all := s.Codes(strip, thresholds...)
		mask, ellipse := s.masksOf(sieve, strip)
		for t := range thresholds {
			codes := all[t*strip.N:][:strip.N]
			kernel.Count(counts[t*256:], codes, mask, codes, 1)
			for y := 0; keep != nil && y < strip.Rows; y++ {
				keep(t, strip.Top+y, codes[y*l.Width:][:l.Width-2])
			}
			mask = ellipse
		}
	})
}
