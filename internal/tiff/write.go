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

// WriteFloat writes rows of float32 as one uncompressed grey page. A pixel size is written as ImageJ writes it.
func WriteFloat(
	w io.Writer, width, height int, size raster.PixelSize, software string, row func(dst []float32, y int),
) error {
	const start = 1024 // of the pixels, after the directory
	if width < 1 || height < 1 || int64(width)*int64(height) > (math.MaxUint32-start)/4 {
		return fmt.Errorf("a TIFF cannot hold %dx%d floats: its limit is 4 GB", width, height)
	}
	entries := []entry{
		long(tagWidth, width), long(tagHeight, height), long(tagRowsPerStrip, height),
		short(tagSamples, 1), short(tagBits, 32), short(tagSampleFormat, 3),
		short(tagCompression, uncompressed), short(tagPhotometric, blackIsZero),
		long(tagStripOffsets, start), long(tagStripBytes, 4*width*height),
	}
	if size.X > 0 && size.Y > 0 {
		entries = append(entries,
			text(tagDescription, fmt.Sprintf("ImageJ=1.11a\nunit=%.64s\n", imageJUnit(size.Unit))),
			rational(tagXResolution, 1/size.X), rational(tagYResolution, 1/size.Y), short(tagResolutionUnit, noUnit))
	}
	if software != "" {
		entries = append(entries, text(tagSoftware, fmt.Sprintf("%.128s", software)))
	}
	slices.SortFunc(entries, func(a, b entry) int { return int(a.tag) - int(b.tag) })

	out := bufio.NewWriterSize(w, 1<<16) // It keeps its first error for Flush.
	head := header(entries)
	_, _ = out.Write(append(head, make([]byte, start-len(head))...))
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

// header is the start of a file: its one directory, and then the values that do not fit in that.
func header(entries []entry) []byte {
	b := le.AppendUint16([]byte("II*\x00\x08\x00\x00\x00"), uint16(len(entries)))
	end := len(b) + 12*len(entries) + 4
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
	return append(le.AppendUint32(b, 0), values...)
}
