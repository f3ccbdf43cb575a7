// Package retina is the dendritic models' front end: it turns pixels into
// on-off codes and their counts, at several scales. All its arithmetic is on
// whole numbers, so that turning or mirroring an image commutes with it exactly.
package retina

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/kernel"
)

// Check refuses an image that has no 3x3 window, or is not well formed.
func Check(img *data.Image) error {
	if img.Width < 3 || img.Height < 3 {
		return fmt.Errorf("the image is %dx%d pixels, but must be at least 3x3", img.Width, img.Height)
	}
	if img.Channels != 1 && img.Channels != 3 || len(img.Pix) != img.Width*img.Height*img.Channels {
		return fmt.Errorf("the image has %d bytes for %dx%d pixels in %d channels (1 or 3)",
			len(img.Pix), img.Width, img.Height, img.Channels)
	}
	return nil
}

// Channel returns one channel as a grey image that shares its memory.
func Channel(img *data.Image, c int) *data.Image {
	return &data.Image{Width: img.Width, Height: img.Height, Channels: 1, Pix: img.Plane(c)}
}

// A Strip is the windows centred on some whole rows, few enough to stay in cache.
type Strip struct {
	kernel.Windows
	Top, Rows int
}

// Centres returns the centre of each window in the first channel.
func (s Strip) Centres() []uint8 { return s.Pix[s.Width+1:][:s.N] }

// Strips calls visit for the windows centred on rows from top up to bottom.
// Window i of a strip is centred on column 1 + i%Width of row Top + i/Width.
func Strips(img *data.Image, top, bottom int, visit func(Strip)) {
	rows := max(1, min(img.Height, stripPixels/img.Width))
	for y := top; y < bottom; y += rows {
		n := min(rows, bottom-y)
		visit(Strip{kernel.Windows{
			Pix: img.Pix[(y-1)*img.Width:], N: n*img.Width - 2,
			Width: img.Width, Plane: img.Width * img.Height, Channels: img.Channels,
		}, y, n})
	}
}

// stripPixels keeps a strip and its codes in the first-level cache.
const stripPixels = 4096

// A Scanner holds the buffers that one goroutine needs. Its zero value is ready.
type Scanner struct {
	codes    []uint8
	counts   []uint32
	masks    map[[3]int][]uint8
	ellipses map[[4]int][]uint8
	sieves   map[[2]int][]uint8
	tall     []int16
	clean    []uint8
	framed   []uint8
	valid    []int32
	isolated []int
	spikes   []int
	mask     []uint8
	levels   [][]uint8
	view     []uint8
	filters  map[[4]int]kernel.Taps
}

// grow returns buffer with length n, and whatever contents.
func grow[T any](buffer *[]T, n int) []T {
	if cap(*buffer) < n {
		*buffer = make([]T, n)
	}
	return (*buffer)[:n]
}

// imageIn returns an image whose pixels are in buffer, with whatever contents.
func imageIn(buffer *[]uint8, width, height, channels int) *data.Image {
	return &data.Image{Width: width, Height: height, Channels: channels, Pix: grow(buffer, width*height*channels)}
}

// cached looks key up in a small cache.
func cached[K comparable, V any](cache *map[K]V, key K, build func() V) V {
	v, ok := (*cache)[key]
	if !ok {
		if *cache == nil || len(*cache) > 64 {
			*cache = map[K]V{}
		}
		v = build()
		(*cache)[key] = v
	}
	return v
}

// Mask is 255 for the windows of a strip that are at least margin columns from either side.
func (s *Scanner) Mask(strip Strip, margin int) []uint8 {
	return cached(&s.masks, [3]int{strip.Width, strip.Rows, margin}, func() []uint8 {
		mask := make([]uint8, strip.Rows*strip.Width)
		for row := range slices.Chunk(mask, strip.Width) {
			fill(row[margin-1 : strip.Width-margin-1])
		}
		return mask[:strip.N]
	})
}

// fill sets every byte to 255.
func fill(mask []uint8) {
	for n := copy(mask, "\xff"); n < len(mask); n *= 2 {
		copy(mask[n:], mask[:n])
	}
}

// Codes returns the strip's on-off codes, [thresholds, N], until the next call.
func (s *Scanner) Codes(strip Strip, thresholds ...uint8) []uint8 {
	codes := grow(&s.codes, len(thresholds)*strip.N)
	kernel.OnOff(codes, strip.Windows, thresholds)
	return codes
}

// Count adds each window of img to counts[level*256 + code], where level is its
// centre's brightness in the given number of steps. Blank windows, whose code is
// 0 or 255, are counted only if asked.
func (s *Scanner) Count(counts []uint32, img *data.Image, t Thresholds, levels int, blanks bool) {
	Strips(img, 1, img.Height-1, func(strip Strip) {
		if !blanks && flat(strip.Pix[:(strip.Rows+2)*strip.Width]) {
			return
		}
		codes, mask, centres := s.CodesWithin(strip, t), s.Mask(strip, 1), strip.Centres()
		kernel.Count(counts, codes, mask, centres, levels)
		for i := 0; blanks && i < len(codes); i++ {
			if code := codes[i]; (code == 0 || code == 255) && mask[i] != 0 {
				counts[int(centres[i])*levels&^255|int(code)]++
			}
		}
	})
}

// flat reports whether all the pixels are equal.
func flat(pix []uint8) bool { return bytes.Equal(pix[1:], pix[:len(pix)-1]) }

// Counts returns room for n counts, with any contents, until the next call.
func (s *Scanner) Counts(n int) []uint32 { return grow(&s.counts, n) }
