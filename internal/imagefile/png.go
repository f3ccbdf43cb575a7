package imagefile

import (
	"encoding/binary"
	"image/png"
	"io"

	"github.com/kovidgoyal/imaging/apng"

	"github.com/striate/striate/internal/raster"
)

func decodePNG(s *source) (*raster.Raster, error) {
	header := s.bytes(16, 13)
	if header == nil {
		return nil, io.ErrUnexpectedEOF
	}
	depth, colour := int(header[8]), header[9]
	samples := [8]int{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[colour&7]
	exif, animated := scanPNG(s)
	decode := png.Decode
	if samples == 3 && depth == 8 && !animated {
		decode = apng.Decode // It keeps RGB in three bytes, not four.
	}
	// Deflate shrinks by a factor of 1032 at most.
	m, err := s.decodeWith(png.DecodeConfig, decode, 1032*8/float64(max(depth*samples, 1)))
	if err != nil {
		return nil, err
	}
	return withEXIF(m, exif), nil
}

// scanPNG returns the EXIF data, and whether there are chunks of an animation.
func scanPNG(s *source) (exif []byte, animated bool) {
	for offset := int64(8); ; {
		head := s.bytes(offset, 8)
		if head == nil {
			return exif, animated
		}
		length := int64(binary.BigEndian.Uint32(head))
		switch string(head[4:]) {
		case "eXIf":
			exif = s.bytes(offset+8, min(length, 1<<16))
		case "acTL", "fcTL", "fdAT":
			animated = true
		case "IEND":
			return exif, animated
		}
		offset += 12 + length
	}
}
