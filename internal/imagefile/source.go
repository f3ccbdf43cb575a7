package imagefile

import (
	"bufio"
	"errors"
	"image"
	"io"

	"github.com/striate/striate/internal/raster"
	"github.com/striate/striate/internal/tiff"
)

// A refusal is an error that needs no further explaining.
type refusal struct{ error }

// A source is a file being decoded.
type source struct {
	file      *io.SectionReader
	maxPixels int64
	offset    int64
	exhausted bool // a decoder asked for more than there is
	buffer    *bufio.Reader
}

// Read notes the end of the file, since decoders describe it in many ways.
func (s *source) Read(p []byte) (int, error) {
	n, err := s.file.ReadAt(p, s.offset)
	s.offset += int64(n)
	if n > 0 {
		return n, nil
	}
	s.exhausted = errors.Is(err, io.EOF)
	return 0, err
}

// from returns the file from an offset on. It replaces any earlier such reader.
func (s *source) from(offset int64) *bufio.Reader {
	s.offset, s.exhausted = offset, false
	if s.buffer == nil {
		s.buffer = bufio.NewReaderSize(s, int(min(s.file.Size(), 1<<16)))
	}
	s.buffer.Reset(s)
	return s.buffer
}

// bytes returns n bytes at an offset, or nil if the file does not have them.
func (s *source) bytes(offset, n int64) []byte {
	if n < 0 || offset+n > s.file.Size() {
		return nil
	}
	b := make([]byte, n)
	if read, _ := s.file.ReadAt(b, offset); read < len(b) {
		return nil
	}
	return b
}

// admit checks a header's size against the limit, and against the file's own
// size, for a format that packs at most density pixels into a byte.
func (s *source) admit(width, height int, density float64) error {
	err := raster.CheckSize(width, height, s.maxPixels)
	if err == nil && width*height > 1<<20 { // Below this, finding out by decoding costs little.
		err = raster.CheckRoom(width, height, s.file.Size(), density)
	}
	if err != nil {
		return refusal{err}
	}
	return nil
}

// decodeWith runs a library's decoder once the header is admitted.
func (s *source) decodeWith(
	header func(io.Reader) (image.Config, error), decode func(io.Reader) (image.Image, error), density float64,
) (image.Image, error) {
	c, err := header(s.from(0))
	if err != nil {
		return nil, err
	}
	if err := s.admit(c.Width, c.Height, density); err != nil {
		return nil, err
	}
	return decode(s.from(0))
}

// withEXIF describes a decoded image, with the orientation that exif gives.
func withEXIF(m image.Image, exif []byte) *raster.Raster {
	r := raster.From(m)
	if exif != nil {
		r.Orientation = tiff.Orientation(exif)
	}
	return r
}
