package tiff

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/striate/striate/internal/raster"
)

// The types of value that are written.
const (
	typeText     = 2
	typeShort    = 3
	typeLong     = 4
	typeRational = 5
)

var le = binary.LittleEndian

// An entry is a tag to be written.
type entry struct {
	tag, kind uint16
	value     []byte
}

func short(tag uint16, v int) entry { return entry{tag, typeShort, le.AppendUint16(nil, uint16(v))} }
func long(tag uint16, v int) entry  { return entry{tag, typeLong, le.AppendUint32(nil, uint32(v))} }

// rational holds v to nine digits. The smaller of its two numbers is chosen, and the larger one fitted.
func rational(tag uint16, v float64) entry {
	ratio := min(max(v, 1/v), math.MaxUint32)
	small := math.Floor(math.MaxUint32 / ratio)
	above, below := uint32(math.Round(small*ratio)), uint32(small)
	if v < 1 {
		above, below = below, above
	}
	return entry{tag, typeRational, le.AppendUint32(le.AppendUint32(nil, above), below)}
}

func text(tag uint16, s string) entry { return entry{tag, typeText, append([]byte(s), 0)} }

// A FloatStack is an uncompressed grey file of float32, calibrated and laid out as ImageJ does it: after the header
// come all the pages, end to end, with the channel changing fastest and the time slowest.
type FloatStack struct {
	Width, Height int
	Pages         int
	Axes          raster.Position // the length of each, or zeros for plain pages
	PixelSize     raster.PixelSize
	Steps         raster.Steps
	Software      string
}

// The room that is left for the first directory, and for each of the others.
const firstRoom, laterRoom = 1024, 192

func (s FloatStack) pageBytes() int64 { return 4 * int64(s.Width) * int64(s.Height) }

// directories is their number. Past 4 GB no offset reaches, and there is one for all the pages.
func (s FloatStack) directories() int {
	if firstRoom+int64(s.Pages)*(laterRoom+s.pageBytes()) > math.MaxUint32 {
		return 1
	}
	return s.Pages
}

// Start is where the first page starts. It depends on the sizes alone.
func (s FloatStack) Start() int64 { return firstRoom + laterRoom*int64(s.directories()-1) }

// WriteHeader writes all that comes before the pages.
func (s FloatStack) WriteHeader(w io.Writer) error {
	if s.Width < 1 || s.Height < 1 || s.pageBytes() > math.MaxUint32-firstRoom {
		return fmt.Errorf("a TIFF cannot hold %dx%d floats: its limit is 4 GB", s.Width, s.Height)
	}
	out := bufio.NewWriter(w) // It keeps its first error for Flush.
	for page, at := 0, 0; page < s.directories(); page++ {
		var block []byte
		if page == 0 {
			block = []byte("II*\x00\x08\x00\x00\x00")
		}
		end := firstRoom + laterRoom*page
		next := end
		if page == s.directories()-1 {
			next = 0
		}
		block = appendDirectory(block, at+len(block), s.entries(page), next)
		_, _ = out.Write(append(block, make([]byte, end-at-len(block))...))
		at = end
	}
	return out.Flush()
}

func (s FloatStack) entries(page int) []entry {
	entries := []entry{
		long(tagWidth, s.Width), long(tagHeight, s.Height), long(tagRowsPerStrip, s.Height),
		short(tagSamples, 1), short(tagBits, 32), short(tagSampleFormat, 3),
		short(tagCompression, uncompressed), short(tagPhotometric, blackIsZero),
		long(tagStripOffsets, int(s.Start()+int64(page)*s.pageBytes())), long(tagStripBytes, int(s.pageBytes())),
	}
	if size := s.PixelSize; size.X > 0 && size.Y > 0 {
		entries = append(entries,
			rational(tagXResolution, 1/size.X), rational(tagYResolution, 1/size.Y), short(tagResolutionUnit, noUnit))
	}
	if description := s.description(); page == 0 && description != "" {
		entries = append(entries, text(tagDescription, "ImageJ=1.11a\n"+description))
	}
	if page == 0 && s.Software != "" {
		entries = append(entries, text(tagSoftware, fmt.Sprintf("%.128s", s.Software)))
	}
	slices.SortFunc(entries, func(a, b entry) int { return int(a.tag) - int(b.tag) })
	return entries
}

func (s FloatStack) description() (text string) {
	set := func(applies bool, name string, value any) {
		if applies {
			text += fmt.Sprint(name, "=", value, "\n")
		}
	}
	set(s.Pages > 1, "images", s.Pages)
	set(s.Axes.Channel > 1, "channels", s.Axes.Channel)
	set(s.Axes.Z > 1, "slices", s.Axes.Z)
	set(s.Axes.Time > 1, "frames", s.Axes.Time)
	set(s.Pages > max(s.Axes.Channel, s.Axes.Z, s.Axes.Time) && s.Axes != raster.Position{}, "hyperstack", true)
	set(s.Axes.Channel > 1, "mode", "grayscale")
	set(s.PixelSize.X > 0 && s.PixelSize.Y > 0, "unit", fmt.Sprintf("%.64s", imageJUnit(s.PixelSize.Unit)))
	set(s.Steps.Microns > 0 && s.PixelSize.Unit == raster.Micron, "spacing", s.Steps.Microns)
	set(s.Steps.Seconds > 0, "finterval", s.Steps.Seconds)
	return text
}

// WriteFloat writes rows of float32 as a [FloatStack] of one page.
func WriteFloat(
	w io.Writer, width, height int, size raster.PixelSize, software string, row func(dst []float32, y int),
) error {
	out := bufio.NewWriterSize(w, 1<<16) // It keeps its first error for Flush.
	stack := FloatStack{Width: width, Height: height, Pages: 1, PixelSize: size, Software: software}
	if err := stack.WriteHeader(out); err != nil {
		return err
	}
	values, stored := make([]float32, width), make([]byte, 4*width)
	for y := range height {
		row(values, y)
		for x, v := range values {
			le.PutUint32(stored[4*x:], math.Float32bits(v))
		}
		_, _ = out.Write(stored)
	}
	return out.Flush()
}

// imageJUnit spells a unit in plain letters.
func imageJUnit(unit string) string {
	switch {
	case unit == raster.Micron:
		return "micron"
	case unit == "" || strings.ContainsFunc(unit, func(r rune) bool { return r < ' ' || r > '~' }):
		return "pixel"
	}
	return unit
}

// appendDirectory adds a directory that will lie at an offset, and then the values that do not fit in it.
func appendDirectory(b []byte, at int, entries []entry, next int) []byte {
	b = le.AppendUint16(b, uint16(len(entries)))
	end := at + 2 + 12*len(entries) + 4
	var values []byte
	for _, e := range entries {
		b = le.AppendUint16(le.AppendUint16(b, e.tag), e.kind)
		b = le.AppendUint32(b, uint32(len(e.value))/uint32(typeSizes[e.kind]))
		if len(e.value) <= 4 {
			b = append(append(b, e.value...), make([]byte, 4-len(e.value))...)
			continue
		}
		b = le.AppendUint32(b, uint32(end+len(values)))
		values = append(append(values, e.value...), make([]byte, len(e.value)%2)...)
	}
	return append(le.AppendUint32(b, uint32(next)), values...)
}
