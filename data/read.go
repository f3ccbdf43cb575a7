package data

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/internal/imagefile"
	"github.com/striate/striate/internal/raster"
)

// A Reader reads PNG, JPEG, TIFF, BMP, GIF, WebP and PNM files, whatever their
// names say. It turns pictures upright and converts them as [FromImage] does.
// Its errors are one line that starts with the file's path.
type Reader struct {
	// MaxPixels is the size of the largest page that is read. Zero stands for
	// the default, 256 million.
	MaxPixels int64
	// Channel picks one channel, counting from 1 as Fiji does: 2 is the green
	// of a colour image. Zero keeps red, green and blue, and averages the
	// samples of a TIFF that has several which are not colours.
	Channel int
	// ChannelName picks a channel by the name that its file gives it, in any letter
	// case. Channel, if it is not zero, serves for a file that has no such name.
	ChannelName string `json:",omitempty"`
	// PixelSize, if it is not zero, replaces the size that a file gives.
	PixelSize PixelSize `json:",omitzero"`
}

// DefaultReader returns a reader of all channels and up to 256 megapixels.
func DefaultReader() Reader { return Reader{MaxPixels: 256e6} }

// Read reads the first page of a file with the [DefaultReader].
func Read(path string) (*Image, error) { return DefaultReader().Read(path) }

// Read reads the first page of a file.
func (r Reader) Read(path string) (*Image, error) { return r.ReadPage(path, 0) }

// ReadPage reads page i of a file, counting from 0. For many pages, [Reader.Open] is quicker.
func (r Reader) ReadPage(path string, i int) (*Image, error) {
	s, err := r.Open(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return s.Page(i)
}

// Pages counts the pages of a file. One that cannot be opened has 1, whose reading will say why.
func (r Reader) Pages(path string) int {
	if !mayBeStack(path) {
		return 1
	}
	s, err := r.Open(path)
	if err != nil {
		return 1
	}
	defer s.Close()
	return s.Len()
}

// A Stack is an open image file, whose pages are read on demand and from any
// number of goroutines. Only a TIFF has more than one page.
type Stack struct {
	reader      Reader
	file        *os.File
	pages       imagefile.Pages
	first, step int // which of the file's pages are the stack's
}

// Open opens a file without reading its pixels. In an ImageJ hyperstack, each
// channel's plane is a page, and [Reader.Channel] keeps those of one channel.
func (r Reader) Open(path string) (*Stack, error) {
	file, size, err := openFile(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	r.MaxPixels = cmp.Or(r.MaxPixels, DefaultReader().MaxPixels)
	s := &Stack{reader: r, file: file, step: 1}
	if err := s.findPages(size); err != nil {
		file.Close()
		return nil, fileError(path, err)
	}
	return s, nil
}

func (s *Stack) findPages(size int64) (err error) {
	var contents io.ReaderAt = s.file
	if size <= 1<<17 { // One system call then serves the headers and the pixels.
		b := make([]byte, size)
		if _, err := io.ReadFull(s.file, b); err != nil {
			return err
		}
		contents = bytes.NewReader(b)
	}
	if s.pages, err = imagefile.Open(contents, size); err != nil {
		return err
	}
	if n, channel := s.pages.Channels(), s.reader.Channel; n > 1 && channel > 0 {
		if channel > n {
			return fmt.Errorf("no channel %d: the stack has %d, counted from 1", channel, n)
		}
		s.first, s.step, s.reader.Channel = channel-1, n, 0
	}
	return nil
}

// Len is the number of pages, which is at least 1.
func (s *Stack) Len() int { return (s.pages.Len()-s.first-1)/s.step + 1 }

// Position is the place of page i among the file's axes.
func (s *Stack) Position(i int) Position {
	if n := s.pages.Channels(); n > 1 {
		return Position{Channel: (s.first+i*s.step)%n + 1}
	}
	return Position{}
}

// Page reads page i, counting from 0. Its errors count pages from 1.
func (s *Stack) Page(i int) (*Image, error) {
	img, _, err := s.Measure(i)
	return img, err
}

// Measure is [Stack.Page] for those who compare intensities. It also returns the
// file's own units to one grey level, which differ from page to page where deep
// samples were stretched, and otherwise are 1.
func (s *Stack) Measure(i int) (img *Image, unit float64, err error) {
	img, err = s.read(i, func(r *raster.Raster) (raster.Planes, error) {
		planes, err := r.Flatten(s.reader.Channel)
		if err != nil {
			return planes, err
		}
		low, high := planes.Span()
		unit = (high - low) / 255
		return planes.Quantise(low, high), nil
	})
	return img, unit, err
}

// Mask reads page i as a mask: white where it is not zero, and black elsewhere.
// On a transparent layer, whatever is painted is white.
func (s *Stack) Mask(i int) (*Image, error) {
	return s.read(i, func(r *raster.Raster) (raster.Planes, error) { return r.Mask(), nil })
}

type conversion func(*raster.Raster) (raster.Planes, error)

func (s *Stack) read(i int, convert conversion) (*Image, error) {
	m, err := s.decode(i, convert)
	if err != nil && (i != 0 || s.Len() > 1) {
		err = fmt.Errorf("page %d of %d: %w", i+1, s.Len(), err)
	}
	if err != nil {
		return nil, fileError(s.file.Name(), err)
	}
	raster.Reclaim(m.Width * m.Height) // the decoder's copy, before a model makes its own
	return m, nil
}

func (s *Stack) decode(i int, convert conversion) (_ *Image, err error) {
	if i < 0 || i >= s.Len() {
		return nil, errors.New("no such page")
	}
	// A fault in a library's decoder must not end a batch.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("damaged image: %v", fault)
		}
	}()
	page, err := s.pages.Page(s.first+i*s.step, s.reader.MaxPixels)
	if err != nil {
		return nil, err
	}
	planes, err := convert(page)
	return new(Image).with(planes), err
}

// Close closes the file.
func (s *Stack) Close() error { return s.file.Close() }

// openFile opens an ordinary file. It looks first, as opening a pipe may wait for ever.
func openFile(path string) (file *os.File, size int64, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, 0, err
	case info.IsDir():
		return nil, 0, errors.New("a folder, not a file")
	case !info.Mode().IsRegular():
		return nil, 0, errors.New("a pipe or device, not a file")
	}
	file, err = os.Open(path)
	return file, info.Size(), err
}

// fileError puts a path before an error, once and on one line.
func fileError(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == path {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", cmp.Or(cell.Printable(path), `""`), err)
}
