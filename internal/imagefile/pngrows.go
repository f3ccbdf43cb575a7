package imagefile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/kovidgoyal/imaging/nrgb"
)

var errUnusual = errors.New("an unusual PNG")

// decodePlainPNG reads the usual kinds of PNG twice as fast as package png, whose inflater cannot be replaced. It
// fails on anything unusual or damaged. header is the data of the IHDR chunk, which has been checked.
func decodePlainPNG(file io.Reader, header []byte) (image.Image, error) {
	bounds := image.Rect(0, 0, int(binary.BigEndian.Uint32(header)), int(binary.BigEndian.Uint32(header[4:])))
	var picture image.Image
	var pix []byte
	switch string(header[8:]) { // depth, colour type, compression, filtering and interlacing
	case "\x08\x00\x00\x00\x00":
		m := image.NewGray(bounds)
		picture, pix = m, m.Pix
	case "\x10\x00\x00\x00\x00":
		m := image.NewGray16(bounds)
		picture, pix = m, m.Pix
	case "\x08\x02\x00\x00\x00":
		m := nrgb.NewNRGB(bounds)
		picture, pix = m, m.Pix
	case "\x08\x06\x00\x00\x00":
		m := image.NewNRGBA(bounds)
		picture, pix = m, m.Pix
	default:
		return nil, errUnusual
	}
	const start = 8 + 12 + 13 // the signature and IHDR
	if _, err := io.CopyN(io.Discard, file, start); err != nil {
		return nil, err
	}
	deflated := bufio.NewReader(&pngData{file: file})
	rows, err := zlib.NewReader(deflated)
	if err != nil {
		return nil, err
	}
	stride := len(pix) / bounds.Dy()
	above, filter := make([]byte, stride), make([]byte, 1)
	for ; len(pix) > 0; above, pix = pix[:stride], pix[stride:] {
		_, noFilter := io.ReadFull(rows, filter)
		_, noRow := io.ReadFull(rows, pix[:stride])
		if noFilter != nil || noRow != nil || !unfilter(pix[:stride], above, filter[0], stride/bounds.Dx()) {
			return nil, errUnusual
		}
	}
	for _, r := range []io.Reader{rows, deflated} { // which checks the sums
		if n, err := r.Read(filter); n > 0 || err != io.EOF {
			return nil, errUnusual
		}
	}
	return picture, nil
}

// pngData reads the data of the IDAT chunks, up to IEND. It checks every chunk's sum.
type pngData struct {
	file io.Reader
	kind string // of the chunk being read
	left int
	sum  uint32
}

func (d *pngData) Read(p []byte) (int, error) {
	for {
		for d.left == 0 {
			if err := d.nextChunk(); err != nil {
				return 0, err
			}
		}
		n, err := io.ReadFull(d.file, p[:min(len(p), d.left)])
		if err != nil {
			return 0, errUnusual
		}
		d.left, d.sum = d.left-n, crc32.Update(d.sum, crc32.IEEETable, p[:n])
		if d.kind == "IDAT" {
			return n, nil
		}
	}
}

func (d *pngData) nextChunk() error {
	var head [8]byte
	if d.kind != "" {
		if _, err := io.ReadFull(d.file, head[:4]); err != nil || binary.BigEndian.Uint32(head[:]) != d.sum {
			return errUnusual
		}
	}
	if d.kind == "IEND" {
		return io.EOF
	}
	if _, err := io.ReadFull(d.file, head[:]); err != nil {
		return errUnusual
	}
	d.kind, d.sum = string(head[4:]), crc32.ChecksumIEEE(head[4:])
	d.left = int(int32(binary.BigEndian.Uint32(head[:])))
	ancillary := d.kind[0] >= 'a' && d.kind != "tRNS"
	if d.left < 0 || !ancillary && d.kind != "IDAT" && d.kind != "IEND" {
		return errUnusual
	}
	return nil
}

// unfilter adds to each byte what a filter predicted from those a pixel's size to its left, above it, and above that.
// It reports whether there is such a filter.
func unfilter(row, above []byte, filter byte, size int) bool {
	const sub, up, average, paeth = 1, 2, 3, 4 // and 0 is none
	above = above[:len(row)]
	for first := range size {
		var left, corner int
		switch filter {
		case sub:
			for i := first; uint(i) < uint(len(row)); i += size {
				left += int(row[i])
				row[i] = byte(left)
			}
		case up:
			for i := first; uint(i) < uint(len(row)); i += size {
				row[i] += above[i]
			}
		case average:
			for i := first; uint(i) < uint(len(row)); i += size {
				row[i] += byte((left + int(above[i])) >> 1)
				left = int(row[i])
			}
		case paeth:
			for i := first; uint(i) < uint(len(row)); i += size {
				row[i] += byte(nearest(left, int(above[i]), corner))
				left, corner = int(row[i]), int(above[i])
			}
		}
	}
	return filter <= paeth
}

// nearest is the first of a, b and c that is nearest to a + b - c.
func nearest(a, b, c int) int {
	fromA, fromB, fromC := (b-c)*(b-c), (a-c)*(a-c), (a+b-2*c)*(a+b-2*c)
	if fromB < fromA {
		a, fromA = b, fromB
	}
	if fromC < fromA {
		a = c
	}
	return a
}
