package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/striate/striate/internal/raster"
)

// Magic starts every .npy file.
const Magic = "\x93NUMPY"

// A File is an array that is read as pictures: [..., height, width], or [..., height, width, channels].
// Its methods may be called from many goroutines.
type File struct {
	data    *io.SectionReader
	page    raster.Raster // without its pixels
	outer   []int         // the lengths of the axes that count pages
	pages   int
	code    string // the type as NumPy spells it, such as u2
	size    int    // bytes to a stored number
	fortran bool   // the first axis changes fastest
	whole   func() ([]byte, error)
}

var (
	descrField   = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)(\w+)`)
	fortranField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*True`)
	shapeField   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\dL,\s]*)\)`)
)

// Open reads the header, in any of the format's versions from 1.0 to 3.0.
func Open(r io.ReaderAt, size int64) (*File, error) {
	header, start, err := readHeader(io.NewSectionReader(r, 0, size))
	if err != nil {
		return nil, err
	}
	f := &File{data: io.NewSectionReader(r, start, size-start), fortran: fortranField.MatchString(header)}
	if err := f.readType(header); err != nil {
		return nil, err
	}
	if err := f.readShape(header); err != nil {
		return nil, err
	}
	f.whole = sync.OnceValues(func() ([]byte, error) { return f.read(0, f.pages) })
	return f, nil
}

func readHeader(r *io.SectionReader) (header string, end int64, err error) {
	var head [12]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return "", 0, raster.ErrTruncated
	}
	start, length := int64(12), int64(binary.LittleEndian.Uint32(head[8:]))
	if version := head[len(Magic)]; version == 1 {
		start, length = 10, length&0xffff
	}
	if start+length > r.Size() {
		return "", 0, raster.ErrTruncated
	}
	text := make([]byte, min(length, 1<<16))
	_, err = io.ReadFull(io.NewSectionReader(r, start, length), text)
	return string(text), start + length, err
}

func (f *File) readType(header string) error {
	descr := descrField.FindStringSubmatch(header)
	if descr == nil {
		return errors.New("unsupported NumPy array: its elements are records, not numbers")
	}
	f.code, f.page.BigEndian = descr[2], descr[1] == ">"
	if !slices.Contains(strings.Fields("b1 u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8"), f.code) {
		return fmt.Errorf("unsupported NumPy array: its elements are of type %q, not real numbers", f.code)
	}
	f.size = int(f.code[1] - '0')
	f.page.Kind, f.page.Bits = map[byte]raster.Kind{'i': raster.Signed, 'f': raster.Float}[f.code[0]], 8*f.size
	return nil
}

func parseShape(header string) (shape []int, err error) {
	field := shapeField.FindStringSubmatch(header)
	if field == nil {
		return nil, errors.New("damaged NumPy array: it has no shape")
	}
	for _, digits := range strings.FieldsFunc(field[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits) // the largest number, if it is beyond that
		shape = append(shape, n)
	}
	return shape, nil
}

func (f *File) readShape(header string) error {
	shape, err := parseShape(header)
	if err != nil {
		return err
	}
	bytes := count(shape) * float64(f.size)
	switch {
	case len(shape) < 2 || slices.Contains(shape, 0):
		return fmt.Errorf("not an image: a NumPy array of shape %v", shape)
	case bytes > float64(f.data.Size()):
		return fmt.Errorf("%w: it cannot hold an array of shape %v", raster.ErrTruncated, shape)
	}
	// The last axis holds channels if it is too short to be a width.
	n, p := len(shape), &f.page
	p.Samples = 1
	if last := shape[n-1]; n > 2 && (last <= 4 || 8*last <= min(shape[n-2], shape[n-3])) {
		p.Samples, n = last, n-1
	}
	p.Height, p.Width, f.outer = shape[n-2], shape[n-1], shape[:n-2]
	switch {
	case p.Samples == 3:
		p.Model = raster.RGB
	case p.Samples == 4 && f.code == "u1":
		p.Model, p.Alpha = raster.RGB, 3
	}
	f.pages = int(bytes) / f.pageBytes()
	return nil
}

func (f *File) pageBytes() int { return f.page.Width * f.page.Height * f.page.Samples * f.size }

// Len is the number of pages.
func (f *File) Len() int { return f.pages }

// Position is zero, as an array does not name its axes.
func (*File) Position(int) raster.Position { return raster.Position{} }

// SampleNames is nil, as an array does not name its channels.
func (*File) SampleNames() []string { return nil }

// Page reads page i, counting from 0, unless it has more than maxPixels.
func (f *File) Page(i int, maxPixels int64) (_ *raster.Raster, err error) {
	page, held := f.page, f.pageBytes()
	if f.fortran {
		held *= f.pages
	}
	if err := raster.CheckSize(page.Width, page.Height, maxPixels); err != nil {
		return nil, err
	}
	if err := raster.CheckBytes(float64(held), maxPixels); err != nil {
		return nil, err
	}
	if f.fortran {
		page.Pix, err = f.gather(i)
	} else {
		page.Pix, err = f.read(i, 1)
	}
	switch f.code {
	case "b1":
		for k, v := range page.Pix {
			page.Pix[k] = 255 * min(v, 1)
		}
	case "f2":
		raster.ToNative(page.Pix, 2, page.BigEndian)
		page.Pix, page.Type, page.BigEndian = widen(page.Pix), raster.Float32, false
	}
	page.Stride = page.Width * page.Samples * page.Size()
	return &page, err
}

func (f *File) read(first, pages int) ([]byte, error) {
	b := make([]byte, pages*f.pageBytes())
	_, err := io.ReadFull(io.NewSectionReader(f.data, int64(first)*int64(f.pageBytes()), int64(len(b))), b)
	return b, err
}

// gather picks page i out of an array in Fortran's order, which scatters it over the whole file.
func (f *File) gather(i int) ([]byte, error) {
	all, err := f.whole()
	if err != nil {
		return nil, err
	}
	first, step := 0, f.pages
	for _, n := range slices.Backward(f.outer) {
		step /= n
		first, i = first+i%n*step, i/n
	}
	p, pix := f.page, make([]byte, f.pageBytes())
	for column := range p.Samples * p.Width {
		x, sample := column%p.Width, column/p.Width
		from := first + column*p.Height*f.pages
		raster.Stride(pix[(x*p.Samples+sample)*f.size:], p.Width*p.Samples, all[from*f.size:], f.pages, f.size)
	}
	return pix, nil
}

// widen turns IEEE 754 half floats into little-endian float32.
func widen(halves []byte) []byte {
	floats := make([]byte, 0, 2*len(halves))
	for b := range slices.Chunk(halves, 2) {
		half := uint32(binary.NativeEndian.Uint16(b))
		// Moved into place, the exponent is short by the difference of the biases, 127 - 15.
		v := math.Float32frombits(half&0x8000<<16|half&0x7fff<<13) * 0x1p112
		if half&0x7c00 == 0x7c00 { // infinite, or not a number
			v = float32(math.NaN())
		}
		floats = binary.LittleEndian.AppendUint32(floats, math.Float32bits(v))
	}
	return floats
}
