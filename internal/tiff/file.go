// Package tiff reads the TIFF files that microscopes write and general
// decoders refuse: float, signed, planar, BigTIFF and ImageJ stacks, as well as
// the common kinds. It follows TIFF 6.0 and Adobe's technical notes 2 and 3.
package tiff

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/striate/striate/internal/raster"
)

// A File is an open TIFF. Its methods may be called from many goroutines.
type File struct {
	r     io.ReaderAt
	size  int64
	order binary.ByteOrder
	word  int // bytes to an offset: 4, or 8 in BigTIFF

	pages    []uint64 // where each page's directory is
	unlisted int      // pages of an ImageJ stack that follow the first with no directory
	channels int
}

// Open finds the pages of a file, leaving out thumbnails and masks.
func Open(r io.ReaderAt, size int64) (*File, error) {
	f, offset, err := readHeader(r, size)
	if err != nil {
		return nil, err
	}
	first, room := offset, size
	for seen := map[uint64]bool{}; offset != 0 && !seen[offset] && room > 0; {
		seen[offset] = true
		d, err := f.directory(offset)
		if err != nil && offset == first {
			return nil, err
		}
		if err != nil { // It becomes a last page that fails, so the others can be read.
			f.pages = append(f.pages, offset)
			break
		}
		const reduced, mask = 1, 4
		if d.number(tagSubfileType, 0)&(reduced|mask) == 0 && d.number(tagOldSubfileType, 1) != 2 {
			f.pages = append(f.pages, offset)
		}
		// Directories that overlap would make the walk quadratic.
		offset, room = d.next, room-int64(len(d.entries))
	}
	if f.pages == nil {
		f.pages = []uint64{first}
	}
	f.readImageJ()
	return f, nil
}

func readHeader(r io.ReaderAt, size int64) (f *File, first uint64, err error) {
	f = &File{r: r, size: size, order: binary.LittleEndian, word: 4, channels: 1}
	header, err := f.read(0, 8)
	if err != nil {
		return nil, 0, err
	}
	if header[0] == 'M' {
		f.order = binary.BigEndian
	}
	if f.uint(header[2:4]) == 43 {
		f.word = 8
	}
	if header, err = f.read(uint64(f.word), uint64(f.word)); err != nil {
		return nil, 0, err
	}
	if first = f.uint(header); first == 0 {
		return nil, 0, errors.New("damaged TIFF: it has no pages")
	}
	return f, first, nil
}

// readImageJ takes the stack's layout from ImageJ's description.
func (f *File) readImageJ() {
	d, err := f.directory(f.pages[0])
	if err != nil {
		return
	}
	text := string(d.bytes(tagDescription))
	if !strings.HasPrefix(text, "ImageJ=") {
		return
	}
	setting := func(name string) int {
		_, rest, _ := strings.Cut(text, "\n"+name+"=")
		value, _, _ := strings.Cut(rest, "\n")
		n, _ := strconv.ParseInt(strings.TrimRight(value, "\x00\r"), 10, 32)
		return max(int(n), 1)
	}
	// Past 4 GB, ImageJ writes one directory and then the planes end to end.
	// Other programs keep the description when they save a single plane.
	if l, err := d.layout(); err == nil && len(f.pages) == 1 && l.compression == uncompressed && l.offsets[0] < uint64(f.size) {
		if held := (float64(f.size) - float64(l.offsets[0])) / l.storedBytes(); held >= 2 {
			// As above, the first page that is cut short stays, to report it.
			f.unlisted = min(setting("images")-1, int(held))
		}
	}
	if n := setting("channels"); n <= f.Len() {
		f.channels = n
	}
}

// Len is the number of pages.
func (f *File) Len() int { return len(f.pages) + f.unlisted }

// Channels is the number of channels that take turns from page to page, as in
// an ImageJ hyperstack. In other files it is 1.
func (f *File) Channels() int { return f.channels }

// Orientation is the orientation in a block of EXIF data, or 0 if it has none.
func Orientation(exif []byte) int {
	exif = bytes.TrimPrefix(exif, []byte("Exif\x00\x00"))
	f, first, err := readHeader(bytes.NewReader(exif), int64(len(exif)))
	if err != nil {
		return 0
	}
	d, err := f.directory(first)
	if err != nil {
		return 0
	}
	return d.number(tagOrientation, 0)
}

// read returns n bytes at an offset, once it knows that the file has them.
func (f *File) read(offset, n uint64) ([]byte, error) {
	if size := uint64(f.size); offset > size || n > size-offset {
		return nil, raster.ErrTruncated
	}
	b := make([]byte, n)
	_, err := io.ReadFull(io.NewSectionReader(f.r, int64(offset), int64(n)), b)
	return b, err
}

// uint is the number in 1, 2, 4 or 8 bytes.
func (f *File) uint(b []byte) uint64 {
	switch len(b) {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(f.order.Uint16(b))
	case 4:
		return uint64(f.order.Uint32(b))
	}
	return f.order.Uint64(b)
}
