package data

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const onePixel = "P5 1 1 255\nx"

// makeTree writes files, given as path and contents, into a new folder.
func makeTree(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, contents := range files {
		path := filepath.Join(dir, name)
		err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(contents), 0o666))
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func sharedImages(t *testing.T, folder string) string {
	dir := filepath.Join("../../shared/data", folder)
	if _, err := os.Stat(dir); err != nil {
		t.Skip("no sample files")
	}
	return dir
}

func TestReadErrorsNameFileAndCause(t *testing.T) {
	dir := makeTree(t, map[string]string{
		"a.png": "", "b.png": "words", "c.png": "P5 9 9 255\nx", "d/x": "",
		"e.jpg": "\x00\x00\x00\x18ftypheic", "f.png": "P5 99999 99999 255\n",
	})
	for name, cause := range map[string]string{
		"a.png": "empty", "b.png": "not an image", "c.png": "truncated", "d": "a folder",
		"e.jpg": "HEIC", "f.png": "256 megapixels",
	} {
		path := filepath.Join(dir, name)
		_, err := Read(path)
		if rest, named := strings.CutPrefix(fmt.Sprint(err), path+": "); !named || !strings.Contains(rest, cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestReadEverySampleFile(t *testing.T) {
	for _, f := range Files(sharedImages(t, "formats"), sharedImages(t, "textures")) {
		s, err := DefaultReader().Open(f.Path)
		if err != nil {
			t.Fatal(err)
		}
		for i := range s.Len() {
			if _, err := s.Page(i); err != nil {
				t.Error(err)
			}
		}
		s.Close()
	}
}

// The sample sets hold the same pictures in many encodings, by other programs.
func TestEncodingsOfOnePictureAgree(t *testing.T) {
	dir := sharedImages(t, "formats")
	for _, c := range []struct {
		reference, pattern string
		tolerance          float64 // mean levels
	}{
		{"go/video-001.png", "go/video-001-[stu]*.tiff", 0},
		{"go/video-001.png", "go/video-001.bmp", 0},
		{"go/video-001.221212.png", "go/video-001.221212.jpeg", 2},
		{"go/video-001.cmyk.png", "go/video-001.cmyk.jpeg", 2},
		{"go/blue-purple-pink.png", "go/blue-purple-pink.l[oz][sw][sc][lo]*", 0},
		{"pillow/flower.jpg", "pillow/flower.webp", 5},
		{"bmpsuite/pal4.bmp", "bmpsuite/pal4rle.bmp", 0},
		{"bmpsuite/pal8.bmp", "bmpsuite/pal8[ortv]*", 0},
		{"bmpsuite/rgb24.bmp", "bmpsuite/rgb32*", 0},
		{"bmpsuite/rgb24.bmp", "bmpsuite/rgb16*", 3},
		{"tiff/rgb-3c-8b.ppm", "tiff/rgb-3c-8b.tiff", 0},
		{"tiff/miniswhite-1c-1b.pbm", "tiff/miniswhite-1c-1b.tiff", 0},
		{"tiff/flower-rgb-contig-16.tif", "tiff/flower-rgb-planar-16.tif", 0},
		{"tiff/flower-minisblack-16.tif", "tiff/flower-minisblack-[13]2.tif", 0.2},
		{"tiff/BigTIFF.tif", "tiff/BigTIFFMotorola.tif", 0},
		{"tiff-examples/shapes_uncompressed.tif", "tiff-examples/shapes_[dtz]*", 0},
		{"tiff-examples/shapes_uncompressed.tif", "tiff-examples/shapes_lzw_[pt][lri]*", 0},
		{"tiff-examples/shapes_uncompressed.tif", "tiff-examples/shapes_jpg.tif", 2},
		{"exif/Landscape_1.jpg", "exif/Landscape_[67].jpg", 5}, // Each shows its own number.
	} {
		paths, _ := filepath.Glob(filepath.Join(dir, c.pattern))
		want, err := Read(filepath.Join(dir, c.reference))
		if err != nil || paths == nil {
			t.Fatal(c.pattern, err)
		}
		for _, path := range paths {
			got, err := Read(path)
			got, want := got.Stretched(), want.Stretched()
			if err != nil || got.Width != want.Width || len(got.Pix) != len(want.Pix) {
				t.Fatalf("%s: wrong size, or %v", path, err)
			}
			sum := 0.0
			for i, v := range got.Pix {
				sum += math.Abs(float64(v) - float64(want.Pix[i]))
			}
			if mean := sum / float64(len(got.Pix)); mean > c.tolerance {
				t.Errorf("%s is %.2f levels from %s", path, mean, c.reference)
			}
		}
	}
}

func TestFilesSkipStraysAndLoops(t *testing.T) {
	dir := makeTree(t, map[string]string{
		"b/X.JPG": "", "b/scan": onePixel, "a, é.png": "", "notes/P1.txt": "P1 is a sample",
		".DS_Store": "", "Thumbs.db": "", "b/._X.JPG": "", ".cache/c.png": onePixel,
	})
	if err := os.Symlink(dir, filepath.Join(dir, "b", "loop")); err != nil {
		t.Skip(err)
	}
	var got []string
	for _, f := range Files(dir, filepath.Join(dir, "gone"), filepath.Join(dir, "notes")) {
		got = append(got, fmt.Sprint(filepath.Base(f.Path), " ", f.Err == nil))
	}
	want := []string{"a, é.png true", "X.JPG true", "scan true", "gone false", "notes false"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
