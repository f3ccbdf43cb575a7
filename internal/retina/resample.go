package retina

import (
	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/kernel"
)

// A Scale is Num/Den source pixels to an output pixel. It is at most 3.
type Scale struct{ Num, Den int }

// A Stretch maps a pixel v to (v - Black) * Gain.
type Stretch struct{ Black, Gain int }

// FullRange returns the largest stretch that clips no pixel of img.
func FullRange(img *data.Image) Stretch {
	low, high := kernel.Span(img.Pix)
	return Stretch{int(low), 255 / max(int(high-low), 1)}
}

// Resample fills dst from src, with their centres aligned. Each output pixel
// integrates a triangle as wide as two of them, or two source pixels if those are
// larger; past the border, the last pixel repeats.
func (s *Scanner) Resample(dst, src *data.Image, scale Scale, stretch Stretch) {
	across, down := s.filter(src.Width, dst.Width, scale), s.filter(src.Height, dst.Height, scale)
	rows := max(1, 2*stripPixels/src.Width)
	tall := grow(&s.tall, rows*src.Width+kernel.MaxTaps)
	for c := range src.Channels {
		for y := 0; y < dst.Height; y += rows {
			n := min(rows, dst.Height-y)
			kernel.BlendRows(tall, src.Plane(c), src.Width, down.Slice(y, y+n))
			kernel.BlendColumns(dst.Plane(c)[y*dst.Width:], tall, n, src.Width, across, stretch.Black, stretch.Gain)
		}
	}
}

func (s *Scanner) filter(from, to int, scale Scale) kernel.Taps {
	return cached(&s.filters, [4]int{from, to, scale.Num, scale.Den}, func() kernel.Taps {
		reach := 2 * max(scale.Num, scale.Den)
		// below is the weight, from -64 to 64, that output i gives to the pixels before
		// pixel j. It is odd about the output's centre, so mirroring is exact.
		below := func(i, j int) int {
			d := max(-reach, min(scale.Den*(2*j-from)-scale.Num*(2*i-to+1), reach))
			if j <= 0 {
				d = -reach
			} else if j >= from {
				d = reach
			}
			return 64 * d * (2*reach - max(d, -d)) / (reach * reach)
		}
		f := kernel.Taps{First: make([]int32, to), Weights: make([]int16, to*kernel.MaxTaps), Taps: 1}
		for i, j := 0, 0; i < to; i++ {
			for below(i, j+1) == -64 {
				j++
			}
			f.First[i] = int32(j)
			for below(i, j+f.Taps) < 64 {
				f.Taps++
			}
		}
		for i := range to {
			first := min(int(f.First[i]), from-f.Taps)
			f.First[i] = int32(first)
			for t := range f.Taps {
				f.Weights[i*kernel.MaxTaps+t] = int16(below(i, first+t+1) - below(i, first+t))
			}
		}
		return f
	})
}
