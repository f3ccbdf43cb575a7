package npy

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"strings"
	"testing"
)

// pair is [[1, -2]], laid out as NumPy's format specification says.
var pair = "\x93NUMPY\x01\x00\x76\x00{'descr': '<f4', 'fortran_order': False, 'shape': (1,2,)}" +
	strings.Repeat(" ", 60) + "\n\x00\x00\x80\x3f\x00\x00\x00\xc0"

func TestWriteZip(t *testing.T) {
	var file bytes.Buffer
	if err := WriteZip(&file, []Array{{Name: "layer/w", Shape: []int{1, 2}, Data: []float32{1, -2}}}); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(archive, "layer/w.npy"); err != nil || string(got) != pair {
		t.Errorf("got %q, %v; want %q", got, err, pair)
	}
}

func TestShapeMustFit(t *testing.T) {
	for _, shape := range [][]int{{3}, {}, {-1, -2}} {
		if Write(io.Discard, shape, []float32{1, 2}) == nil {
			t.Errorf("two numbers filled %v", shape)
		}
	}
}
