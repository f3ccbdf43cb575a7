// Package tiff reads the TIFF files that microscopes write and general decoders refuse:
// float, signed, planar and BigTIFF, as well as the common kinds. It follows TIFF 6.0 and
// Adobe's technical notes 2 and 3, and reads what the programs that extend it say of their pages.
package tiff

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"sort"

	"github.com/striate/striate/internal/raster"
)

// A File is an open TIFF. Its methods may be called from many goroutines.
type File struct {
	r     io.ReaderAt
	size  int64
	order binary.ByteOrder
	word  int // bytes to an offset: 4, or 8 in BigTIFF

	runs []run
	dialect
}

// A run is the pages under one directory: usually one, and otherwise stored end to end.
type run struct {
	directory    uint64 // its offset
	index        int    // its place among all the directories
	first, pages int
}

// Open finds the pages of a file, leaving out thumbnails and masks.
// The file's own name, without its folder, tells its pages from those of others in an OME set.
func Open(r io.ReaderAt, size int64, name string) (*File, error) {
	f, offset, err := readHeader(r, size)
	if err != nil {
		return nil, err
	}
	first, err := f.directory(offset)
	if err != nil {
		return nil, err
	}
	if f.walk(offset); f.runs == nil {
		f.runs = []run{{directory: offset, pages: 1}}
	}
	if err := f.readDialect(first, name); err != nil {
		return nil, err
	}
	return f, nil
}

// walk lists the directories that are linked from the one at offset.
func (f *File) walk(offset uint64) {
	seen, room := map[uint64]bool{}, f.size
	for index := 0; offset != 0 && !seen[offset] && room > 0; index++ {
		seen[offset] = true
		next := run{directory: offset, index: index, first: len(f.runs), pages: 1}
		d, err := f.directory(offset)
		if err != nil { // It becomes a last page that fails, so the others can be read.
			f.runs = append(f.runs, next)
			return
		}
		const reduced, mask = 1, 4
		if d.number(tagSubfileType, 0)&(reduced|mask) == 0 && d.number(tagOldSubfileType, 1) != 2 {
			f.runs = append(f.runs, next)
		}
		// Directories that overlap would make the walk quadratic.
		offset, room = d.next, room-int64(len(d.entries))
	}
}

func readHeader(r io.ReaderAt, size int64) (f *File, first uint64, err error) {
	f = &File{r: r, size: size, order: binary.LittleEndian, word: 4}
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

// Len is the number of pages.
func (f *File) Len() int {
	last := f.runs[len(f.runs)-1]
	return last.first + last.pages
}

// runOf returns the run that holds page i.
func (f *File) runOf(i int) run {
	return f.runs[sort.Search(len(f.runs), func(k int) bool { return f.runs[k].first > i })-1]
}

// planesUnder is the number of pages under a directory that claims so many.
// The first that is cut short stays, to report it.
func (f *File) planesUnder(d *directory, claimed int) (int, error) {
	d.err = nil // A damaged description does not damage the pixels.
	l, _ := d.layout()
	switch {
	case claimed < 2 || l == nil: // Reading the page will say what is wrong with it.
		return 1, nil
	case l.compression != uncompressed:
		return 1, unsupported("%d compressed planes under one directory", claimed)
	}
	held := max(float64(f.size)-float64(l.offsets[0]), 0) / l.storedBytes()
	return min(claimed, int(held)+1), nil
}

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
	if !f.holds(offset, n) {
		return nil, raster.ErrTruncated
	}
	b := make([]byte, n)
	return b, f.readInto(b, offset)
}

func (f *File) holds(offset, n uint64) bool {
	return offset <= uint64(f.size) && n <= uint64(f.size)-offset
}

func (f *File) readInto(b []byte, offset uint64) error {
	if !f.holds(offset, uint64(len(b))) {
		return raster.ErrTruncated
	}
	if n, err := f.r.ReadAt(b, int64(offset)); n < len(b) {
		return cmp.Or(err, raster.ErrTruncated)
	}
	return nil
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
