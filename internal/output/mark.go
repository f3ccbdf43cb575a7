package output

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/gif"
	"image/png"
	"io"
	"slices"
)

// pngHeader is the length of a PNG's signature and IHDR chunk, which come before all else.
const pngHeader = 8 + 25

// WritePNG writes a picture that carries the [Mark].
func WritePNG(w io.Writer, picture image.Image) error {
	const text = "Software\x00" + Mark
	chunk := binary.BigEndian.AppendUint32(nil, uint32(len(text)))
	chunk = append(chunk, "tEXt"+text...)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	return encoder.Encode(&insert{w, pngHeader, chunk}, picture)
}

// WriteGIF writes an animation that carries the [Mark].
func WriteGIF(w io.Writer, film *gif.GIF) error {
	var encoded bytes.Buffer
	if err := gif.EncodeAll(&encoded, film); err != nil {
		return err
	}
	// The comment follows the 13 bytes of the header and the global palette, if their flags declare one.
	b, at := encoded.Bytes(), 13
	if flags := b[10]; flags&0x80 != 0 {
		at += 3 << (flags&7 + 1)
	}
	comment := append([]byte{0x21, 0xfe, byte(len(Mark))}, Mark+"\x00"...)
	_, err := w.Write(slices.Insert(b, at, comment...))
	return err
}

// insert is a writer that adds bytes to a stream, at an offset.
type insert struct {
	w     io.Writer
	at    int
	extra []byte
}

func (i *insert) Write(b []byte) (n int, err error) {
	if i.extra == nil || len(b) <= i.at {
		i.at -= len(b)
		return i.w.Write(b)
	}
	for _, part := range [][]byte{b[:i.at], i.extra, b[i.at:]} {
		if _, err := i.w.Write(part); err != nil {
			return 0, err
		}
	}
	i.extra = nil
	return len(b), nil
}
