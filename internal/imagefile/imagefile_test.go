package imagefile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/image/bmp"

	"github.com/striate/striate/internal/raster"
)

func read(b []byte, maxPixels int64) (raster.Planes, error) {
	pages, err := Open(bytes.NewReader(b), int64(len(b)), "")
	if err != nil {
		return raster.Planes{}, err
	}
	page, err := pages.Page(0, maxPixels)
	if err != nil {
		return raster.Planes{}, err
	}
	p, err := page.Flatten(0)
	return p.Quantise(p.Span()), err
}

// samples returns one picture as PNG, JPEG, GIF and BMP.
func samples(t testing.TB) [][]byte {
	m := image.NewRGBA(image.Rect(0, 0, 12, 9))
	for i := range m.Pix {
		m.Pix[i] = uint8(i * 7)
		m.Pix[i|3] = 255
	}
	var p, j, g, b bytes.Buffer
	err := cmp.Or(png.Encode(&p, m), jpeg.Encode(&j, m, nil), gif.Encode(&g, m, nil), bmp.Encode(&b, m))
	if err != nil {
		t.Fatal(err)
	}
	return [][]byte{p.Bytes(), j.Bytes(), g.Bytes(), b.Bytes()}
}

func TestPNM(t *testing.T) {
	for file, want := range map[string]string{
		"P5 3 1 255\n \nA":             " \nA", // pixels that look like white space
		"P2\n# note\n3 1\n15\n0 15 5":  "\x00\xff\x55",
		"P1 3 1 101":                   "\x00\xff\x00",
		"P4 3 1\n\xa0":                 "\x00\xff\x00",
		"P6 2 1 255 acebdf":            "abcdef",
		"P5 2 1 1023 \x00\x10\x00\x20": "\x00\xff",
	} {
		if p, err := read([]byte(file), 100); err != nil || string(p.Pix) != want {
			t.Errorf("%q: got %q, %v; want %q", file, p.Pix, err, want)
		}
	}
}

func TestTruncatedFilesSaySo(t *testing.T) {
	for _, file := range append(samples(t), []byte("P5 9 2 255\nabcdefghijklmnopqr")) {
		for n := HeadSize; n < len(file)-4; n++ {
			if _, err := read(file[:n], 1e6); !errors.Is(err, raster.ErrTruncated) {
				t.Fatalf("%q cut at %d of %d: %v", file[:4], n, len(file), err)
			}
		}
	}
}

func TestHugeClaimsAreRefusedFromTheHeader(t *testing.T) {
	const side = 15000
	files := samples(t)
	be, le := binary.BigEndian, binary.LittleEndian
	be.PutUint64(files[0][16:], side<<32|side)
	be.PutUint32(files[0][29:], crc32.ChecksumIEEE(files[0][12:29]))
	be.PutUint32(files[1][bytes.Index(files[1], []byte("\xff\xc0"))+5:], side<<16|side)
	le.PutUint32(files[2][6:], side<<16|side)
	le.PutUint64(files[3][18:], side<<32|side)
	for _, file := range append(files, []byte("P6 15000 15000 255\nabc")) {
		for limit, want := range map[int64]string{256e6: "cannot hold 15000x15000", 1e6: "limit of 1 megapixels"} {
			if _, err := read(file, limit); err == nil || !bytes.Contains([]byte(err.Error()), []byte(want)) {
				t.Errorf("%q: got %v, want %q", file[:4], err, want)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range append(samples(f), []byte("P3 1 1 9 1 2 3"), []byte("P4 3 1\n\xa0")) {
		f.Add(file)
	}
	paths, _ := filepath.Glob("../../../shared/data/formats/*/*.[bw]*p")
	for _, path := range paths {
		if b, err := os.ReadFile(path); err == nil && len(b) < 9000 {
			f.Add(b)
		}
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		if p, err := read(b, 1<<16); err == nil && (len(p.Pix) == 0 || len(p.Pix) != p.Width*p.Height*p.Channels) {
			t.Fatalf("%d bytes for %dx%dx%d", len(p.Pix), p.Width, p.Height, p.Channels)
		}
	})
}
