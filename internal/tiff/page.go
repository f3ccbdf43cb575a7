package tiff

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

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
	page.BigEndian = raster.BigEndianMachine
	page.Stride = l.Width * l.Samples * l.Size()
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
	if float64(l.blockWidth*l.across)*float64(l.Height)*float64(l.Samples*l.Size()) > maxPixelBytes*float64(max(maxPixels, 1<<16)) {
		return fmt.Errorf("%dx%d pixels of %d bytes each is past the limit of %g megapixels of %d bytes",
			l.Width, l.Height, l.Samples*l.Size(), float64(maxPixels)/1e6, maxPixelBytes)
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
	size := r.Size()
	for y := range height {
		if _, err := io.ReadFull(src, r.row); err != nil {
			return err
		}
		dst := page.Pix[(top+y)*page.Stride+left*r.Samples*size:][:width*r.Samples*size]
		raster.Stride(dst[plane*size:], r.planes, r.samples(), 1, size)
	}
	return r.verify()
}

// samples turns the stored row into samples of whole bytes, in the machine's byte order.
func (r *blockReader) samples() []byte {
	row, size, step := r.row, r.Size(), r.Samples/r.planes
	switch {
	case r.bits != 8*size:
		r.unpack()
		return r.spare
	case r.predictor == 3:
		// The row holds the top byte of every sample, then the next, and so on.
		raster.Accumulate(row, 1, step)
		for k := range size {
			raster.Stride(r.spare[k:], size, row[k*len(row)/size:], 1, 1)
		}
		raster.ToNative(r.spare, size, true)
		return r.spare
	}
	raster.ToNative(row, size, r.BigEndian)
	if r.predictor == 2 {
		raster.Accumulate(row, size, step)
	}
	return row
}

// unpack widens samples that do not fill their bytes. Grey of under 8 bits is spread over 0 to 255.
func (r *blockReader) unpack() {
	for i := range len(r.spare) / r.Size() {
		switch v := raster.Unpack(r.row, i, r.bits); {
		case r.bits > 8:
			binary.NativeEndian.PutUint16(r.spare[2*i:], uint16(v))
		case r.Model == raster.Indexed:
			r.spare[i] = uint8(v)
		default:
			r.spare[i] = uint8(v * 255 / (1<<r.bits - 1))
		}
	}
}
