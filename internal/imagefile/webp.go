package imagefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"math"
	"slices"

	"golang.org/x/image/webp"

	"github.com/striate/striate/internal/raster"
)

func decodeWebP(s *source) (*raster.Raster, error) {
	c, err := webp.DecodeConfig(s.from(0))
	if err != nil {
		return nil, err
	}
	// A plain picture of any size takes a few bytes, so only the limit applies.
	if err := s.admit(c.Width, c.Height, math.Inf(1)); err != nil {
		return nil, err
	}
	exif, frame, err := scanWebP(s)
	if err != nil {
		return nil, err
	}
	var file io.Reader = s.from(0)
	var at image.Point
	if frame != nil {
		if file, at, err = stillWebP(frame, c); err != nil {
			return nil, err
		}
	}
	m, err := webp.Decode(file)
	if err != nil {
		return nil, err
	}
	switch lossy := m.(type) {
	case *image.YCbCr:
		widen(lossy)
	case *image.NYCbCrA:
		widen(&lossy.YCbCr)
	}
	return withEXIF(onCanvas(m, at, c), exif), nil
}

// scanWebP returns the EXIF data and the first frame of an animation, if any.
func scanWebP(s *source) (exif, frame []byte, err error) {
	end := 8 + int64(binary.LittleEndian.Uint32(s.bytes(4, 4)))
	for offset := int64(12); offset+8 <= end; {
		head := s.bytes(offset, 8)
		if head == nil {
			return nil, nil, io.ErrUnexpectedEOF
		}
		length := int64(binary.LittleEndian.Uint32(head[4:]))
		switch name := string(head[:4]); {
		case offset+8+length > s.file.Size():
			return nil, nil, io.ErrUnexpectedEOF
		case name == "EXIF":
			exif = s.bytes(offset+8, min(length, 1<<16))
		case name == "ANMF" && frame == nil:
			frame = s.bytes(offset+8, length)
		}
		offset += 8 + length + length%2
	}
	return exif, frame, nil
}

// stillWebP makes a file of one frame, as the decoder reads no animations.
func stillWebP(frame []byte, canvas image.Config) (file io.Reader, at image.Point, err error) {
	if len(frame) < 20 {
		return nil, at, errors.New("an empty frame")
	}
	field := func(i int) int { return int(binary.LittleEndian.Uint32(frame[3*i:]) & 0xffffff) }
	if field(2) >= canvas.Width || field(3) >= canvas.Height {
		return nil, at, errors.New("a frame larger than its canvas")
	}
	var flags byte
	if bytes.HasPrefix(frame[16:], []byte("ALPH")) {
		flags = 0x10
	}
	body := slices.Concat([]byte("WEBPVP8X\x0a\x00\x00\x00"), []byte{flags, 0, 0, 0}, frame[6:12], frame[16:])
	head := binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(len(body)))
	return bytes.NewReader(append(head, body...)), image.Pt(2*field(0), 2*field(1)), nil
}

// widen takes lossy WebP's video levels to the full range that [image.YCbCr]
// stands for. Left alone, black would be 16 and white 235.
func widen(m *image.YCbCr) {
	var luma, chroma [256]uint8
	level := func(v float64) uint8 { return uint8(min(max(v+0.5, 0), 255)) }
	for i := range luma {
		luma[i], chroma[i] = level(float64(i-16)*255/219), level(float64(i-128)*255/224+128)
	}
	for i, v := range m.Y {
		m.Y[i] = luma[v]
	}
	for i := range m.Cb {
		m.Cb[i], m.Cr[i] = chroma[m.Cb[i]], chroma[m.Cr[i]]
	}
}
