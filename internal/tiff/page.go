package tiff

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/striate/striate/internal/raster"
)

// maxPixelBytes is what a pixel may take, on average, in a page at the limit:
// that of float RGBA.
const maxPixelBytes = 16

// Page reads page i, counting from 0, unless it has more than maxPixels.
func (f *File) Page(i int, maxPixels int64) (*raster.Raster, error) {
	listed := min(i, len(f.pages)-1)
	d, err := f.directory(f.pages[listed])
	if err != nil {
		return nil, err
	}
	if err := raster.CheckSize(d.number(tagWidth, 0), d.number(tagHeight, 0), maxPixels); err != nil {
		return nil, err
	}
	l, err := d.layout()
	if err != nil {
		return nil, err
	}
	if err := l.checkRoom(f.size, maxPixels); err != nil {
		return nil, err
	}
	page := l.Raster
	page.Stride = l.Width * l.Samples * l.Size
	page.Pix = make([]byte, page.Stride*l.Height)

	blocks := newBlockReader(f, l)
	defer blocks.close()
	skip := uint64(i-listed) * uint64(l.storedBytes())
	for b, offset := range l.offsets {
		err := blocks.decode(&page, b, offset+skip)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("a strip or tile ends early")
		}
		switch {
		case err != nil && (offset+skip > uint64(f.size) || l.counts[b] > uint64(f.size)-offset-skip):
			return nil, raster.ErrTruncated
		case err != nil:
			return nil, fmt.Errorf("damaged TIFF: %w", err)
		}
	}
	return &page, nil
}

// checkRoom refuses a page that is too large for the file or for memory.
func (l *layout) checkRoom(fileSize, maxPixels int64) error {
	perByte := float64(l.Width) * float64(l.Height) / l.storedBytes()
	if err := raster.CheckRoom(l.Width, l.Height, fileSize, perByte*schemes[l.compression].ratio); err != nil {
		return err
	}
	if float64(l.blockWidth*l.across)*float64(l.Height)*float64(l.Samples*l.Size) > maxPixelBytes*float64(max(maxPixels, 1<<16)) {
		return fmt.Errorf("%dx%d pixels of %d bytes each is past the limit of %g megapixels of %d bytes",
			l.Width, l.Height, l.Samples*l.Size, float64(maxPixels)/1e6, maxPixelBytes)
	}
	return nil
}

// decode reads block b into its place in the page. It goes a row at a time, as
// one strip may be the whole page.
func (r *blockReader) decode(page *raster.Raster, b int, offset uint64) error {
	left, top := b%r.across*r.blockWidth, b/r.across%r.down*r.blockHeight
	plane := b / (r.across * r.down)
	width, height := min(r.blockWidth, r.Width-left), min(r.blockHeight, r.Height-top)
	src, err := r.open(offset, r.counts[b], height)
	if err != nil {
		return err
	}
	pixel := r.Samples * r.Size
	for y := range height {
		if _, err := io.ReadFull(src, r.row); err != nil {
			return err
		}
		samples, dst := r.samples(), page.Pix[(top+y)*page.Stride+left*pixel:][:width*pixel]
		if r.planes == 1 {
			copy(dst, samples)
			continue
		}
		for k := range r.Size {
			for x := range width {
				dst[x*pixel+plane*r.Size+k] = samples[x*r.Size+k]
			}
		}
	}
	return r.verify()
}

// samples turns the stored row into big-endian samples of whole bytes.
func (r *blockReader) samples() []byte {
	row, size, step := r.row, r.Size, r.Samples/r.planes
	switch {
	case r.bits != 8*size:
		r.unpack()
		return r.spare
	case r.predictor == 3:
		// The row holds the first byte of every sample, then the second, and so on.
		accumulate(row, 1, step)
		n := len(row) / size
		for k := range size {
			for i, b := range row[k*n:][:n] {
				r.spare[i*size+k] = b
			}
		}
		return r.spare
	}
	if size > 1 && r.file.order == binary.LittleEndian {
		for i := 0; i < len(row); i += size {
			slices.Reverse(row[i : i+size])
		}
	}
	if r.predictor == 2 {
		accumulate(row, size, step)
	}
	return row
}

// unpack widens samples that do not fill their bytes.
func (r *blockReader) unpack() {
	for i := range len(r.spare) / r.Size {
		switch v := raster.Unpack(r.row, i, r.bits); {
		case r.Size == 2:
			binary.BigEndian.PutUint16(r.spare[2*i:], uint16(v<<(16-r.bits)))
		case r.Model == raster.Indexed:
			r.spare[i] = uint8(v)
		default:
			r.spare[i] = uint8(v * 255 / (1<<r.bits - 1))
		}
	}
}

// accumulate undoes differencing: to each big-endian number of size bytes it
// adds the one that is step numbers before.
func accumulate(row []byte, size, step int) {
	back := size * step
	if size == 1 {
		for i := back; i < len(row); i++ {
			row[i] += row[i-back]
		}
		return
	}
	for i := back; i < len(row); i += size {
		carry := 0
		for k := i + size - 1; k >= i; k-- {
			carry += int(row[k]) + int(row[k-back])
			row[k], carry = uint8(carry), carry>>8
		}
	}
}
