package tiff

import (
	"bytes"
	"encoding/binary"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	xtiff "golang.org/x/image/tiff"
	"pgregory.net/rapid"

	"github.com/striate/striate/internal/raster"
	_ "github.com/striate/striate/internal/seeded"
)

type tags map[uint16]int

// build makes a big-endian file of 2x1 grey pages, with the given tags changed.
// Page i starts at byte 2i of pix.
func build(description string, pix []byte, pages ...tags) []byte {
	be := binary.BigEndian
	b := append([]byte("MM\x00*\x00\x00\x00\x00"), description...)
	start, link := len(b), 4
	b = append(b, pix...)
	for i, changes := range pages {
		all := tags{tagWidth: 2, tagHeight: 1, tagBits: 8, tagDescription: 8, tagStripOffsets: start + 2*i}
		maps.Copy(all, changes)
		be.PutUint32(b[link:], uint32(len(b)))
		b = be.AppendUint16(b, uint16(len(all)))
		for _, tag := range slices.Sorted(maps.Keys(all)) {
			kind, count := uint16(4), 1
			if tag == tagDescription {
				kind, count = 2, len(description)
			}
			b = be.AppendUint16(be.AppendUint16(b, tag), kind)
			b = be.AppendUint32(be.AppendUint32(b, uint32(count)), uint32(all[tag]))
		}
		link, b = len(b), append(b, 0, 0, 0, 0)
	}
	return b
}

func open(b []byte) (*File, error) { return Open(bytes.NewReader(b), int64(len(b)), "a.tif") }

func firstPage(b []byte) (*raster.Raster, error) {
	f, err := open(b)
	if err != nil {
		return nil, err
	}
	return f.Page(0, 256e6)
}

func TestPages(t *testing.T) {
	for want, file := range map[string][]byte{
		"abef":   build("", []byte("abcdef"), tags{}, tags{tagSubfileType: 1}, tags{}),
		"abcdef": build("ImageJ=1.54\nimages=3\n", []byte("abcdef"), tags{}),
	} {
		f, err := open(file)
		if err != nil {
			t.Fatal(err)
		}
		var got []byte
		for i := range f.Len() {
			page, err := f.Page(i, 100)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, page.Pix...)
		}
		if string(got) != want {
			t.Errorf("read %q, want %q", got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, page := range map[string]tags{
		"limit of 256 megapixels": {tagWidth: 1e6, tagHeight: 1e6},
		"cannot hold":             {tagWidth: 1e4, tagHeight: 1e4, tagCompression: deflated},
		"truncated":               {tagStripOffsets: 1e6},
		"JPEG 2000":               {tagCompression: 34712},
		"Lab colour":              {tagPhotometric: 8},
		"16-bit float":            {tagBits: 16, tagSampleFormat: 3},
	} {
		if _, err := firstPage(build("", []byte("ab"), page)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReadsAnotherEncoder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := image.NewNRGBA64(image.Rect(0, 0, rapid.IntRange(1, 5).Draw(t, "w"), rapid.IntRange(1, 5).Draw(t, "h")))
		m.Pix = rapid.SliceOfN(rapid.Byte(), len(m.Pix), len(m.Pix)).Draw(t, "pix")
		var b bytes.Buffer
		compression := rapid.SampledFrom([]xtiff.CompressionType{xtiff.Uncompressed, xtiff.Deflate}).Draw(t, "coding")
		if err := xtiff.Encode(&b, m, &xtiff.Options{Compression: compression}); err != nil {
			t.Fatal(err)
		}
		page, err := firstPage(b.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		raster.ToNative(m.Pix, 2, true)
		if raster.ToNative(page.Pix, 2, page.BigEndian); !bytes.Equal(page.Pix, m.Pix) || page.Alpha != 3 {
			t.Fatalf("read %v", page)
		}
	})
}

func FuzzPage(f *testing.F) {
	for compression := range schemes {
		f.Add(build("ImageJ=1\nimages=3\nchannels=2\n", []byte("\x01abcdefg"), tags{
			tagCompression: compression, tagSamples: 2, tagPlanar: 1, tagExtraSamples: 2,
			tagPhotometric: 1, tagPredictor: 2, tagOrientation: 6, tagSampleFormat: 1,
		}))
	}
	for _, c := range dialects() {
		f.Add(c.file)
	}
	paths, _ := filepath.Glob("../../../shared/data/formats/*/*.tif*")
	for _, path := range paths {
		if b, err := os.ReadFile(path); err == nil && len(b) < 8000 {
			f.Add(b)
		}
	}
	f.Fuzz(readEnds)
}

// readEnds reads the first and last pages of a file, if it has any that can be read.
func readEnds(t *testing.T, b []byte) {
	file, err := open(b)
	if err != nil {
		return
	}
	for _, i := range []int{0, file.Len() - 1} {
		file.Position(i)
		page, err := file.Page(i, 1<<16)
		if err != nil {
			continue
		}
		if p, err := page.Flatten(0); err != nil || len(p.Pix) != p.Width*p.Height*p.Channels*p.Size() {
			t.Fatalf("%d bytes for %dx%d pixels, %v", len(p.Pix), p.Width, p.Height, err)
		}
	}
}
