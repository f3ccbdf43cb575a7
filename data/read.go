package data

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/striate/striate/internal/cell"
)

// A Reader reads PNG, JPEG, TIFF, BMP, GIF, WebP, PNM and NumPy files, whatever their
// names say. It turns pictures upright, and keeps their values as they were stored.
// Its errors are one line that starts with the file's path.
type Reader struct {
	// MaxPixels is the size of the largest page that is read. Zero stands for
	// the default, 256 million.
	MaxPixels int64
	// Channel picks one channel, counting from 1 as Fiji does: 2 is the green
	// of a colour image. Zero keeps red, green and blue, and averages the
	// channels of a page that has several which are not colours.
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
