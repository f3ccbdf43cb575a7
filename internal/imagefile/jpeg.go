package imagefile

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/kovidgoyal/imaging/jpeg"

	"github.com/striate/striate/internal/raster"
)

// decodeJPEG uses imaging's fork of the standard decoder, which also reads
// unusual chroma layouts.
func decodeJPEG(s *source) (*raster.Raster, error) {
	exif, feature := scanJPEG(s)
	if feature != "" {
		return nil, fmt.Errorf("unsupported JPEG feature: %s", feature)
	}
	// An 8x8 block takes at least one bit.
	m, err := s.decodeWith(jpeg.DecodeConfig, jpeg.Decode, 64*8)
	if err != nil {
		return nil, err
	}
	r := withEXIF(m, exif)
	r.Lossy = true
	return r, nil
}

// scanJPEG returns the EXIF data, and the name of any coding that the decoder lacks.
func scanJPEG(s *source) (exif []byte, feature string) {
	const app1, startOfScan = 0xe1, 0xda
	for offset := int64(2); ; {
		head := s.bytes(offset, 5)
		if head == nil || head[0] != 0xff || head[1] == startOfScan {
			return exif, ""
		}
		length := int64(binary.BigEndian.Uint16(head[2:]))
		switch head[1] {
		case 0xff: // padding
			length = -1
		case app1:
			if exif == nil && bytes.Equal(s.bytes(offset+4, 5), []byte("Exif\x00")) {
				exif = s.bytes(offset+4, length-2)
			}
		case 0xc0, 0xc1, 0xc2:
			if head[4] != 8 {
				return nil, fmt.Sprintf("%d-bit samples", head[4])
			}
		case 0xc3, 0xf7:
			return nil, "lossless coding"
		case 0xc5, 0xc6, 0xc7:
			return nil, "hierarchical coding"
		case 0xc9, 0xca, 0xcb, 0xcd, 0xce, 0xcf:
			return nil, "arithmetic coding"
		}
		offset += 2 + length
	}
}
