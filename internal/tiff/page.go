package tiff

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/striate/striate/internal/pages"
	"github.com/striate/striate/internal/raster"
)

// Page reads page i, counting from 0, unless it has more than maxPixels.
func (f *File) Page(i int, maxPixels int64) (*raster.Raster, error) {
	run := f.runOf(i)
	d, err := f.directory(run.directory)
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
	page.Stride = l.Width * l.Samples * l.Size()
	page.Pix = pages.Bytes(page.Stride * l.Height)
	read := f.decodeBlocks
	if l.compression == uncompressed && l.planes == 1 && l.blockWidth == l.Width && l.bits%8 == 0 && !l.reversed {
		read = f.copyStrips
	}
	if err := read(&page, l, uint64(i-run.first)*uint64(l.storedBytes())); err != nil {
		return nil, err
	}
	f.interpret(&page, d, i)
	return &page, nil
}

// copyStrips reads rows that need no decoding straight into the page, and strips that
// follow each other at once. They lie skip bytes beyond where the directory has them.
func (f *File) copyStrips(page *raster.Raster, l *layout, skip uint64) error {
	strip := l.blockHeight * page.Stride
	for first, end := 0, 1; first < len(l.offsets); first, end = end, end+1 {
		for end < len(l.offsets) && l.offsets[end] == l.offsets[end-1]+uint64(strip) {
			end++
		}
		if err := f.readInto(page.Pix[first*strip:min(end*strip, len(page.Pix))], l.offsets[first]+skip); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) decodeBlocks(page *raster.Raster, l *layout, skip uint64) error {
	page.BigEndian = raster.BigEndianMachine
	blocks := newBlockReader(f, l)
	defer blocks.close()
	for b, offset := range l.offsets {
		err := blocks.decode(page, b, offset+skip)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("a strip or tile ends early")
		}
		switch {
		case err != nil && !f.holds(offset+skip, l.counts[b]):
			return raster.ErrTruncated
		case err != nil:
			return fmt.Errorf("damaged TIFF: %w", err)
		}
	}
	return nil
}

// checkRoom refuses a page that is too large for the file or for memory.
func (l *layout) checkRoom(fileSize, maxPixels int64) error {
	perByte := float64(l.Width) * float64(l.Height) / l.storedBytes()
	if err := raster.CheckRoom(l.Width, l.Height, fileSize, perByte*schemes[l.compression].ratio); err != nil {
		return err
	}
	return raster.CheckBytes(float64(l.blockWidth*l.across)*float64(l.Height)*float64(l.Samples*l.Size()), maxPixels)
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
