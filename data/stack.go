package data

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/internal/imagefile"
	"github.com/striate/striate/internal/raster"
)

// A Stack is an open image file, whose pages are read on demand and from any
// number of goroutines. Only a TIFF or a NumPy array has more than one page.
type Stack struct {
	reader Reader
	file   *os.File
	pages  imagefile.Pages
	chosen []int // the file's pages that are of the reader's channel; nil for all
	sample int   // the channel to pick within each page, from 1; 0 for all
}

// Open opens a file without reading its pixels. Where each channel has pages
// of its own, as in ImageJ and OME stacks, a reader's channel keeps only those.
func (r Reader) Open(path string) (*Stack, error) {
	file, size, err := openFile(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	r.MaxPixels = cmp.Or(r.MaxPixels, DefaultReader().MaxPixels)
	s := &Stack{reader: r, file: file}
	if err = s.findPages(size); err == nil {
		err = s.chooseChannel()
	}
	if err != nil {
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
	s.pages, err = imagefile.Open(contents, size, filepath.Base(s.file.Name()))
	return err
}

// chooseChannel finds the reader's channel, by name and then by number, among the pages or within them.
func (s *Stack) chooseChannel() error {
	number, name := s.reader.Channel, s.reader.ChannelName
	if number == 0 && name == "" {
		return nil
	}
	called := func(other string) bool { return name != "" && strings.EqualFold(strings.TrimSpace(other), name) }
	var byName, byNumber []int
	names := map[int]string{} // of the channels that have pages of their own
	for i := range s.pages.Len() {
		p := s.pages.Position(i)
		if p.Channel > 0 || p.ChannelName != "" {
			names[p.Channel] = p.ChannelName
		}
		if called(p.ChannelName) {
			byName = append(byName, i)
		}
		if number > 0 && max(p.Channel, 1) == number {
			byNumber = append(byNumber, i)
		}
	}
	_, unnumbered := names[0]
	paged := len(names) > 1 || len(names) == 1 && !unnumbered
	switch sample := slices.IndexFunc(s.pages.SampleNames(), called); {
	case byName != nil:
		s.chosen = byName
	case sample >= 0:
		s.sample = sample + 1
	case paged && byNumber != nil:
		s.chosen = byNumber
	case !paged && number != 0:
		s.sample = number
	default:
		for i, name := range s.pages.SampleNames() {
			names[i+1] = name
		}
		return noChannel(s.reader, names)
	}
	return nil
}

// noChannel says which channels there are.
func noChannel(r Reader, names map[int]string) error {
	wanted := fmt.Sprint(r.Channel)
	if r.ChannelName != "" {
		wanted = fmt.Sprintf("%q", r.ChannelName)
	}
	var all []string
	for _, c := range slices.Sorted(maps.Keys(names)) {
		all = append(all, strings.TrimSuffix(fmt.Sprintf("%d %q", max(c, 1), names[c]), ` ""`))
	}
	if all == nil {
		return fmt.Errorf("no channel %s: the file names none, so give a number from 1", wanted)
	}
	return fmt.Errorf("no channel %s: the file has channels %s", wanted, strings.Join(all, ", "))
}

// Len is the number of pages, which is at least 1.
func (s *Stack) Len() int {
	if s.chosen != nil {
		return len(s.chosen)
	}
	return s.pages.Len()
}

// inFile is the number of page i among all the file's pages.
func (s *Stack) inFile(i int) (int, error) {
	switch {
	case i < 0 || i >= s.Len():
		return 0, errors.New("no such page")
	case s.chosen != nil:
		return s.chosen[i], nil
	}
	return i, nil
}

// Position is the place of page i among the file's axes, found without reading its pixels.
func (s *Stack) Position(i int) Position {
	i, err := s.inFile(i)
	if err != nil {
		return Position{}
	}
	p := Position(s.pages.Position(i))
	if s.sample > 0 {
		p.Channel = s.sample
		if names := s.pages.SampleNames(); s.sample <= len(names) {
			p.ChannelName = names[s.sample-1]
		}
	}
	return p
}

// Size is the width and height of page i before it is turned upright, found
// without reading its pixels. It is zero if the page's header cannot be read.
func (s *Stack) Size(i int) image.Point {
	_, err := s.decode(i, 0, nil) // Every page is past a limit of no pixels.
	refused, _ := errors.AsType[raster.SizeError](err)
	return image.Pt(refused.Width, refused.Height)
}

// Page reads page i, counting from 0. Its errors count pages from 1.
func (s *Stack) Page(i int) (*Image, error) {
	return s.read(i, func(r *raster.Raster) (raster.Planes, error) { return r.Flatten(s.sample) })
}

// Measure returns page i as [Image.Stretched] has it, and the file's own units to one of its levels.
func (s *Stack) Measure(i int) (img *Image, unit float64, err error) {
	if img, err = s.Page(i); err != nil {
		return nil, 0, err
	}
	scale := img.Scale()
	return img.Scaled(scale), (scale.White - scale.Black) / 255, nil
}

// Mask reads page i as a mask: white where its stored value is not zero, and black elsewhere.
// On a transparent layer, whatever is painted is white.
func (s *Stack) Mask(i int) (*Image, error) {
	return s.read(i, func(r *raster.Raster) (raster.Planes, error) { return r.Mask(), nil })
}

type conversion func(*raster.Raster) (raster.Planes, error)

func (s *Stack) read(i int, convert conversion) (*Image, error) {
	img, err := s.decode(i, s.reader.MaxPixels, convert)
	if err != nil && (i != 0 || s.Len() > 1) {
		err = fmt.Errorf("page %d of %d: %w", i+1, s.Len(), err)
	}
	if err != nil {
		return nil, fileError(s.file.Name(), err)
	}
	img.Position, img.PixelSize = s.Position(i), cmp.Or(s.reader.PixelSize, img.PixelSize)
	raster.Reclaim(img.Width * img.Height) // the decoder's copy, before a model makes its own
	return img, nil
}

func (s *Stack) decode(i int, maxPixels int64, convert conversion) (_ *Image, err error) {
	if i, err = s.inFile(i); err != nil {
		return nil, err
	}
	// A fault in a library's decoder must not end a batch.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("damaged image: %v", fault)
		}
	}()
	page, err := s.pages.Page(i, maxPixels)
	if err != nil {
		return nil, err
	}
	size := PixelSize(page.PixelSize)
	if raster.Transposes(page.Orientation) {
		size.X, size.Y = size.Y, size.X
	}
	// Holding on to the page would keep its pixels through a turn, so only a mean does.
	var samples *raster.Raster
	if page.Samples > 1 && page.Model != raster.RGB {
		samples = page
	}
	planes, err := convert(page)
	if err != nil {
		return nil, err
	}
	img := (&Image{PixelSize: size}).with(planes)
	if planes.Averaged {
		img.stored.samples = samples
	}
	return img, nil
}

// Close closes the file.
func (s *Stack) Close() error { return s.file.Close() }
