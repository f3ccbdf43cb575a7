// Package imagefile tells image formats by their content and decodes them,
// checking each header before it allocates.
package imagefile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/striate/striate/internal/npy"
	"github.com/striate/striate/internal/raster"
	"github.com/striate/striate/internal/tiff"
)

// Pages are the pictures in a file.
type Pages interface {
	Len() int
	// Position is the place of page i among the file's axes.
	Position(i int) raster.Position
	// SampleNames names the channels that share a page, if the file does.
	SampleNames() []string
	// Page reads page i, unless it has more than maxPixels.
	Page(i int, maxPixels int64) (*raster.Raster, error)
}

// HeadSize is the number of bytes that tell a file's format.
const HeadSize = 18

type format struct {
	name   string
	decode func(*source) (*raster.Raster, error) // nil for those that have pages
}

// sniff returns the format that a file's first bytes belong to.
func sniff(head []byte) (format, bool) {
	at := func(offset int, magic string) bool {
		return len(head) >= offset+len(magic) && string(head[offset:offset+len(magic)]) == magic
	}
	switch {
	case at(0, "\xff\xd8\xff"):
		return format{"JPEG", decodeJPEG}, true
	case at(0, "\x89PNG"):
		return format{"PNG", decodePNG}, true
	case at(0, "II*\x00"), at(0, "MM\x00*"), at(0, "II+\x00"), at(0, "MM\x00+"):
		return format{"TIFF", nil}, true
	case at(0, npy.Magic):
		return format{"NumPy", nil}, true
	case at(0, "GIF87a"), at(0, "GIF89a"):
		return format{"GIF", decodeGIF}, true
	case at(0, "RIFF") && at(8, "WEBP"):
		return format{"WebP", decodeWebP}, true
	case at(0, "BM") && at(15, "\x00\x00\x00"):
		return format{"BMP", decodeBMP}, true
	case isPNM(head):
		return format{"PNM", decodePNM}, true
	}
	for _, other := range []struct {
		name   string
		offset int
		magic  string
	}{
		{"HEIC", 4, "ftyphei"}, {"HEIC", 4, "ftypmif1"}, {"AVIF", 4, "ftypavi"}, {"JPEG 2000", 4, "jP  "},
		{"JPEG XL", 0, "\xff\x0a"}, {"JPEG XL", 4, "JXL "}, {"Photoshop", 0, "8BPS"}, {"PDF", 0, "%PDF"},
		{"SVG", 0, "<svg"}, {"Zeiss CZI", 0, "ZISRAWFILE"}, {"Nikon ND2", 0, "\xda\xce\xbe\x0a"},
	} {
		if at(other.offset, other.magic) {
			return format{name: other.name}, false
		}
	}
	return format{}, false
}

// Recognise reports whether a file's first bytes are those of a format that [Open] reads.
func Recognise(head []byte) bool {
	_, ok := sniff(head)
	return ok
}

// Open finds the pages of a file, whose name has no folder. An animation has one: its first frame.
func Open(r io.ReaderAt, size int64, name string) (Pages, error) {
	file := io.NewSectionReader(r, 0, size)
	head := make([]byte, min(size, HeadSize))
	if _, err := io.ReadFull(file, head); err != nil {
		return nil, err
	}
	switch f, ok := sniff(head); {
	case size == 0:
		return nil, errors.New("the file is empty")
	case !ok && f.name != "":
		return nil, fmt.Errorf("unsupported format %s: convert it to PNG or TIFF", f.name)
	case !ok:
		return nil, errors.New("not an image: the formats read are PNG, JPEG, TIFF, BMP, GIF, WebP, PNM and NumPy")
	case f.name == "TIFF":
		return tiff.Open(r, size, name)
	case f.name == "NumPy":
		return npy.Open(r, size)
	default:
		return single{f, file}, nil
	}
}

// single is a file with one picture.
type single struct {
	format
	file *io.SectionReader
}

func (single) Len() int                     { return 1 }
func (single) Position(int) raster.Position { return raster.Position{} }
func (single) SampleNames() []string        { return nil }

func (s single) Page(_ int, maxPixels int64) (*raster.Raster, error) {
	src := &source{file: s.file, maxPixels: maxPixels}
	r, err := s.decode(src)
	if refused, ok := errors.AsType[refusal](err); ok {
		return nil, refused.error
	}
	switch {
	case err == nil:
		return r, nil
	case src.exhausted || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return nil, raster.ErrTruncated
	case strings.Contains(err.Error(), "unsupported"): // The libraries name the feature.
		return nil, err
	}
	return nil, fmt.Errorf("damaged %s: %w", s.name, err)
}
