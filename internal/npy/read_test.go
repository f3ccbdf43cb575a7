package npy

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func array(descr, fortran, shape, data string) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n", descr, fortran, shape)
	return []byte(Magic + "\x01\x00" + string([]byte{byte(len(header)), 0}) + header + data)
}

// contents lists the rows of every channel of every page, or gives the error.
func contents(b []byte) string {
	f, err := Open(bytes.NewReader(b), int64(len(b)))
	if err != nil {
		return err.Error()
	}
	var pages [][][]float32
	for i := range min(f.Len(), 9) {
		page, err := f.Page(i, 1000)
		if err != nil {
			return err.Error()
		}
		p, _ := page.Flatten(0)
		rows := make([][]float32, p.Channels*p.Height)
		for k := range rows {
			rows[k] = make([]float32, p.Width)
			p.Row(rows[k], k/p.Height, k%p.Height, 0)
		}
		pages = append(pages, rows)
	}
	return fmt.Sprint(pages)
}

const digits = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09"

var arrays = map[string][]byte{
	"[[[0 1 2 3 4]] [[5 6 7 8 9]]]": array("'|u1'", "False", "2, 1, 5", digits),
	"[[[0 2 4 6 8]] [[1 3 5 7 9]]]": array("'|u1'", "True", "2, 1, 5", digits),
	"[[[0 3] [1 4] [2 5]]]":         array("'|u1'", "False", "1, 2, 3", digits),
	"[[[0 1] [2 3] [4 5]]]":         array("'|u1'", "True", "1, 2, 3", digits),
	"[[[-2 256]]]":                  array("'>i2'", "False", "1L, 2L", "\xff\xfe\x01\x00"),
	"[[[0 255]]]":                   array("'|b1'", "False", "1, 2", digits),
	"[[[-2 5.9604645e-08 NaN]]]":    array("'<f2'", "False", "1, 3", "\x00\xc0\x01\x00\x00\x7c"),
	"truncated":                     array("'<f8'", "False", "99999999999999999999, 9", digits),
	"shape [10]":                    array("'|u1'", "False", "10,", digits),
	"not real numbers":              array("'<c8'", "False", "1, 1", digits),
	"records":                       array("[('a', '<i2')]", "False", "1, 1", digits),
}

func TestRead(t *testing.T) {
	for want, file := range arrays {
		if got := contents(file); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range arrays {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		if got := contents(b); got == "[]" {
			t.Error("an array with no pages was read")
		}
	})
}
