package imagefile

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"image/color"
	"io"
	"math/bits"
	"slices"

	"github.com/striate/striate/internal/raster"
)

// The ways in which a BMP stores its pixels.
const (
	bmpPlain = iota
	bmpRuns8
	bmpRuns4
	bmpMasks
	bmpJPEG
	bmpPNG
	bmpAlphaMasks
)

type bmpHeader struct {
	width, height, depth, coding int
	start                        int64     // of the pixels
	masks                        [4]uint32 // red, green, blue and alpha
	palette                      color.Palette
}

// decodeBMP stands in for x/image's decoder, which refuses run lengths, 16-bit
// pixels, colour masks and OS/2 headers.
func decodeBMP(s *source) (*raster.Raster, error) {
	h, err := readBMPHeader(s)
	if err != nil {
		return nil, err
	}
	r := &raster.Raster{Width: h.width, Height: max(h.height, -h.height), Type: raster.Uint8}
	r.Model, r.Samples = raster.RGB, 3
	if h.height > 0 {
		r.Orientation = 4 // bottom row first
	}
	switch {
	case h.depth <= 8:
		r.Model, r.Samples, r.Palette = raster.Indexed, 1, h.palette
	case h.masks[3] != 0:
		r.Samples, r.Alpha = 4, 3
	}
	read, density := h.readRows, 8/float64(h.depth)
	if h.coding == bmpRuns8 || h.coding == bmpRuns4 {
		read, density = h.readRuns, 1024 // Runs give 128, and jumps a little more.
	}
	if err := s.admit(r.Width, r.Height, density); err != nil {
		return nil, err
	}
	r.Stride = r.Width * r.Samples
	r.Pix = make([]byte, r.Stride*r.Height)
	return r, read(r, s.from(h.start))
}

func readBMPHeader(s *source) (*bmpHeader, error) {
	var b [70]byte
	if n, err := io.ReadFull(s.from(0), b[:]); n < 26 {
		return nil, err
	}
	word := func(at int) int { return int(binary.LittleEndian.Uint16(b[at:])) }
	long := func(at int) uint32 { return binary.LittleEndian.Uint32(b[at:]) }
	h := &bmpHeader{start: int64(long(10))}
	size, entry := int64(long(14)), int64(4)
	switch {
	case size == 12:
		h.width, h.height, h.depth, entry = word(18), word(20), word(24), 3
	case size >= 40:
		h.width, h.height, h.depth, h.coding = int(int32(long(18))), int(int32(long(22))), word(28), int(long(30))
	default:
		return nil, fmt.Errorf("unsupported BMP feature: a header of %d bytes", size)
	}
	switch {
	case h.coding == bmpJPEG || h.coding == bmpPNG:
		return nil, fmt.Errorf("unsupported BMP feature: an embedded JPEG or PNG (compression %d)", h.coding)
	case (h.coding == bmpMasks || h.coding == bmpAlphaMasks) && (h.depth == 16 || h.depth == 32):
		h.masks = [4]uint32{long(54), long(58), long(62)}
		if size >= 56 || h.coding == bmpAlphaMasks {
			h.masks[3] = long(66)
		}
	case h.coding == bmpPlain && h.depth == 16:
		h.masks = [4]uint32{0x7c00, 0x3e0, 0x1f}
	case h.coding == bmpPlain && (h.depth == 24 || h.depth == 32):
		h.masks = [4]uint32{0xff0000, 0xff00, 0xff}
	case h.coding == bmpPlain && slices.Contains([]int{1, 2, 4, 8}, h.depth),
		h.coding == bmpRuns8 && h.depth == 8, h.coding == bmpRuns4 && h.depth == 4:
		colours := min((h.start-14-size)/entry, 1<<h.depth)
		for c := range slices.Chunk(s.bytes(14+size, colours*entry), int(entry)) {
			h.palette = append(h.palette, color.NRGBA{c[2], c[1], c[0], 255})
		}
	default:
		return nil, fmt.Errorf("unsupported BMP feature: %d-bit pixels with compression %d", h.depth, h.coding)
	}
	return h, nil
}

func (h *bmpHeader) readRows(r *raster.Raster, in *bufio.Reader) error {
	used := (r.Width*h.depth + 7) / 8
	stored := make([]byte, used+3) // so that any pixel can be loaded as four bytes
	for row := range slices.Chunk(r.Pix, r.Stride) {
		if _, err := io.ReadFull(in, stored[:used]); err != nil {
			return err
		}
		_, _ = in.Discard(-used & 3) // The last row may lack its padding.
		if r.Model == raster.Indexed {
			for x := range row {
				row[x] = uint8(raster.Unpack(stored, x, h.depth))
			}
			continue
		}
		for c, mask := range h.masks[:r.Samples] {
			shift := bits.TrailingZeros32(mask)
			top := uint64(max(mask>>shift, 1))
			for x := range r.Width {
				v := uint64(binary.LittleEndian.Uint32(stored[x*h.depth/8:]) & mask >> shift)
				if top != 255 {
					v = v * 255 / top
				}
				row[x*r.Samples+c] = uint8(v)
			}
		}
	}
	return nil
}

func (h *bmpHeader) readRuns(r *raster.Raster, in *bufio.Reader) error {
	const endOfRow, endOfPicture, jump = 0, 1, 2
	var b [256]byte
	for x, y := 0, 0; y < r.Height; {
		if _, err := io.ReadFull(in, b[:2]); err != nil {
			return err
		}
		var err error
		n, period := int(b[0]), 8/h.depth
		switch code := b[1]; {
		case n > 0:
			b[0] = code
		case code == endOfRow:
			x, y = 0, y+1
		case code == endOfPicture:
			return nil
		case code == jump:
			_, err = io.ReadFull(in, b[:2])
			x, y = x+int(b[0]), y+int(b[1])
		default: // That many pixels follow as they are, padded to two bytes.
			n, period = int(code), int(code)
			_, err = io.ReadFull(in, b[:(n*h.depth+15)/16*2])
		}
		if err != nil {
			return err
		}
		for i := 0; i < n && x < r.Width; i, x = i+1, x+1 {
			r.Pix[y*r.Stride+x] = uint8(raster.Unpack(b[:], i%period, h.depth))
		}
	}
	return nil
}
