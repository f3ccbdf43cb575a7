package npy

import (
	"bytes"
	"slices"
	"testing"
)

func TestRowMajor(t *testing.T) {
	// np.arange(12).reshape(2, 3, 2).ravel(order="F")
	got := rowMajor([]float32{0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}, []int{2, 3, 2})
	if !slices.IsSorted(got) {
		t.Errorf("got %v", got)
	}
}

func FuzzParseArray(f *testing.F) {
	for _, a := range []Array{{Shape: []int{2, 2}, Data: []float32{1, 2, 3, 4}}, {Text: "é"}} {
		var file bytes.Buffer
		if err := a.write(&file); err != nil {
			f.Fatal(err)
		}
		f.Add(file.Bytes())
		f.Add(bytes.Replace(file.Bytes(), []byte("False"), []byte("True "), 1))
	}
	f.Fuzz(func(t *testing.T, contents []byte) {
		if a, err := parseArray(contents); err == nil && a.Data != nil && CheckShape(a.Shape, a.Data) != nil {
			t.Errorf("%d numbers have the shape %v", len(a.Data), a.Shape)
		}
	})
}
