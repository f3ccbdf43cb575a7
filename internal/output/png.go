package output

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"hash/crc32"
	"image"
	"image/draw"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/striate/striate/internal/parallel"
)

// pngHeader is the length of a PNG's signature and IHDR chunk, which come before all else.
const pngHeader = 8 + 25

// WritePNG writes a picture as 8-bit RGB that carries the [Mark]. Whatever is transparent is shown over black.
//
// It is several times as quick as package png, which tries five filters on each row and compresses on one core.
func WritePNG(w io.Writer, picture image.Image) error {
	rgba, is := picture.(*image.RGBA)
	if !is {
		rgba = image.NewRGBA(picture.Bounds())
		draw.Draw(rgba, rgba.Rect, picture, rgba.Rect.Min, draw.Src)
	}
	if rgba.Rect.Empty() {
		return errEmpty
	}
	header := binary.BigEndian.AppendUint32(nil, uint32(rgba.Rect.Dx()))
	header = binary.BigEndian.AppendUint32(header, uint32(rgba.Rect.Dy()))
	header = append(header, 8, 2, 0, 0, 0) // 8 bits, RGB, deflated, filtered by row, not interlaced

	_, err := io.WriteString(w, "\x89PNG\r\n\x1a\n")
	err = cmp.Or(err, writeChunk(w, "IHDR", header), writeChunk(w, "tEXt", []byte("Software\x00"+Mark)))
	for _, part := range compress(rgba) {
		err = cmp.Or(err, writeChunk(w, "IDAT", part))
	}
	return cmp.Or(err, writeChunk(w, "IEND", nil))
}

var errEmpty = errors.New("a picture of no pixels cannot be a PNG")

func writeChunk(w io.Writer, kind string, contents []byte) error {
	chunk := binary.BigEndian.AppendUint32(make([]byte, 0, len(contents)+12), uint32(len(contents)))
	chunk = append(append(chunk, kind...), contents...)
	_, err := w.Write(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])))
	return err
}

// A compressor is kept for the next picture, as it takes longer to make than a small one takes to compress.
type compressor struct{ *flate.Writer }

var compressors parallel.Pool[compressor]

// compress returns the parts of the zlib stream of a picture's rows. Bands of rows are deflated side by side, and
// can be joined because each ends on a whole byte.
func compress(picture *image.RGBA) [][]byte {
	stride, height := 1+3*picture.Rect.Dx(), picture.Rect.Dy()
	rows, bandHeight := make([]byte, stride*height), max(1, 1<<19/stride)
	bands := make([][]byte, (height+bandHeight-1)/bandHeight)
	parallel.For(len(bands), func(i int) {
		top, bottom := i*bandHeight, min((i+1)*bandHeight, height)
		for y := top; y < bottom; y++ {
			filter(rows[y*stride:][:stride], picture, y)
		}
		var band bytes.Buffer
		c := compressors.Get()
		defer compressors.Put(c)
		if c.Writer == nil {
			c.Writer, _ = flate.NewWriter(nil, flate.BestSpeed) // The level is valid, and a buffer takes all.
		}
		c.Reset(&band)
		_, _ = c.Write(rows[top*stride : bottom*stride])
		_ = c.Flush()
		bands[i] = band.Bytes()
	})
	const start, emptyLastBlock = "\x78\x01", "\x03\x00"
	end := binary.BigEndian.AppendUint32([]byte(emptyLastBlock), adler32.Checksum(rows))
	return slices.Concat([][]byte{[]byte(start)}, bands, [][]byte{end})
}

// filter writes row y as its differences from the row above.
func filter(row []byte, picture *image.RGBA, y int) {
	const up = 2
	pixels := picture.Pix[y*picture.Stride:][:4*picture.Rect.Dx()]
	var above []byte
	if y > 0 {
		above = picture.Pix[(y-1)*picture.Stride:]
	} else {
		above = make([]byte, len(pixels))
	}
	row[0] = up
	for x := range len(pixels) / 4 {
		to, a, b := row[1+3*x:][:3], pixels[4*x:][:3], above[4*x:][:3]
		to[0], to[1], to[2] = a[0]-b[0], a[1]-b[1], a[2]-b[2]
	}
}
