package imagefile

import (
	"encoding/binary"
	"image"
	"image/png"
	"io"

	"github.com/striate/striate/internal/raster"
)

func decodePNG(s *source) (*raster.Raster, error) {
	header := s.bytes(16, 13)
	if header == nil {
		return nil, io.ErrUnexpectedEOF
	}
	depth, colour := int(header[8]), header[9]
	samples := [8]int{0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[colour&7]
	decode := func(file io.Reader) (image.Image, error) {
		if m, err := decodePlainPNG(file, header); err == nil {
			return m, nil
		}
		return png.Decode(s.from(0))
	}
	// Deflate shrinks by a factor of 1032 at most.
	m, err := s.decodeWith(png.DecodeConfig, decode, 1032*8/float64(max(depth*samples, 1)))
	if err != nil {
		return nil, err
	}
	return withEXIF(m, pngEXIF(s)), nil
}

// pngEXIF returns the EXIF data, if there are any.
func pngEXIF(s *source) (exif []byte) {
	for offset := int64(8); ; {
		head := s.bytes(offset, 8)
		if head == nil || string(head[4:]) == "IEND" {
			return exif
		}
		length := int64(binary.BigEndian.Uint32(head))
		if string(head[4:]) == "eXIf" {
			exif = s.bytes(offset+8, min(length, 1<<16))
		}
		offset += 12 + length
	}
}
