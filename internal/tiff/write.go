package tiff

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
)

// WriteFloat writes rows of float32 as one uncompressed grey page.
func WriteFloat(w io.Writer, width, height int, pix []float32) error {
	if width < 1 || height < 1 || len(pix)%width != 0 || len(pix)/width != height {
		return fmt.Errorf("%d values do not make a TIFF of %dx%d pixels", len(pix), width, height)
	}
	const short, long = 3, 4
	const start = 256 // of the pixels, after the directory
	if int64(len(pix)) > (math.MaxUint32-start)/4 {
		return fmt.Errorf("%dx%d floats are past the 4 GB limit of a TIFF", width, height)
	}
	entries := []struct {
		tag, kind uint16
		value     int
	}{
		{tagWidth, long, width},
		{tagHeight, long, height},
		{tagBits, short, 32},
		{tagCompression, short, uncompressed},
		{tagPhotometric, short, blackIsZero},
		{tagStripOffsets, long, start},
		{tagSamples, short, 1},
		{tagRowsPerStrip, long, height},
		{tagStripBytes, long, 4 * len(pix)},
		{tagSampleFormat, short, 3},
	}
	le := binary.LittleEndian
	b := le.AppendUint16([]byte("II*\x00\x08\x00\x00\x00"), uint16(len(entries)))
	for _, e := range entries {
		b = le.AppendUint16(le.AppendUint16(b, e.tag), e.kind)
		b = le.AppendUint32(le.AppendUint32(b, 1), uint32(e.value))
	}
	b = append(b, make([]byte, start-len(b))...)
	for chunk := range slices.Chunk(pix, 1<<14) {
		for _, v := range chunk {
			b = le.AppendUint32(b, math.Float32bits(v))
		}
		if _, err := w.Write(b); err != nil {
			return err
		}
		b = b[:0]
	}
	return nil
}
