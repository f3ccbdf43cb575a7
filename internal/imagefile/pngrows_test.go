package imagefile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image/color"
	"image/png"
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/striate/striate/internal/seeded"
)

func pngChunk(kind string, data []byte) []byte {
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(data))), []byte(kind), data)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

// Any bytes are a picture under any filters. A file with one byte changed, or cut short, is left to the library.
func TestPlainPNGIsTheStandardLibrarys(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(least, most int) int { return rapid.IntRange(least, most).Draw(t, "n") }
		kind := [][3]byte{{8, 0, 1}, {16, 0, 2}, {8, 2, 3}, {8, 6, 4}}[draw(0, 3)] // depth, colour type, pixel's size
		width, height := draw(1, 9), draw(1, 9)
		var deflated bytes.Buffer
		w, stride := zlib.NewWriter(&deflated), width*int(kind[2])
		for range height {
			row := rapid.SliceOfN(rapid.Byte(), stride, stride).Draw(t, "row")
			_, _ = w.Write(append([]byte{byte(draw(0, 4))}, row...))
		}
		w.Close()
		header := []byte{0, 0, 0, byte(width), 0, 0, 0, byte(height), kind[0], kind[1], 0, 0, 0}
		file := slices.Concat([]byte("\x89PNG\r\n\x1a\n"), pngChunk("IHDR", header), pngChunk("tEXt", []byte("a\x00b")))
		for part := range slices.Chunk(deflated.Bytes(), draw(1, 99)) {
			file = append(file, pngChunk("IDAT", part)...)
		}
		file = append(file, pngChunk("IEND", nil)...)

		got, err := decodePlainPNG(bytes.NewReader(file), header)
		want, wantErr := png.Decode(bytes.NewReader(file))
		if err != nil || wantErr != nil {
			t.Fatal(err, wantErr)
		}
		for i := range width * height {
			x, y := i%width, i/width
			if color.NRGBA64Model.Convert(got.At(x, y)) != color.NRGBA64Model.Convert(want.At(x, y)) {
				t.Fatalf("(%d, %d) is %v, want %v", x, y, got.At(x, y), want.At(x, y))
			}
		}
		at := draw(33, len(file)-1)
		for _, damaged := range [][]byte{file[:at], slices.Concat(file[:at], []byte{^file[at]}, file[at+1:])} {
			if _, err := decodePlainPNG(bytes.NewReader(damaged), header); err == nil {
				t.Fatalf("damage at byte %d of %d went unseen", at, len(file))
			}
		}
	})
}
