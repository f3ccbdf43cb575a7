package output

import (
	"bytes"
	"image/gif"
	"io"
	"slices"
)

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
