// Package npy writes float32 arrays in NumPy's formats, and reads its arrays as numbers or as pictures.
package npy

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"time"
)

// An Array is one entry of an .npz file.
type Array struct {
	Name  string
	Shape []int
	Data  []float32 // in row-major order
	Text  string    // if not empty, the array is this one string
}

// count is the number of elements in a shape, as a float so that it cannot wrap around.
func count(shape []int) float64 {
	elements := 1.0
	for _, n := range shape {
		elements *= float64(n)
	}
	return elements
}

// CheckShape returns an error unless the data fill the shape.
func CheckShape(shape []int, data []float32) error {
	if count(shape) != float64(len(data)) || slices.ContainsFunc(shape, func(n int) bool { return n < 0 }) {
		return fmt.Errorf("%d numbers do not fill the shape %v", len(data), shape)
	}
	return nil
}

// Write writes one array as an .npy file, in version 1.0 of the format.
func Write(w io.Writer, shape []int, data []float32) error {
	if err := CheckShape(shape, data); err != nil {
		return err
	}
	return write(w, "<f4", shape, data)
}

func (a Array) write(w io.Writer) error {
	if runes := []rune(a.Text); len(runes) > 0 {
		return write(w, fmt.Sprint("<U", len(runes)), nil, runes)
	}
	return Write(w, a.Shape, a.Data)
}

func write(w io.Writer, descr string, shape []int, data any) error {
	if _, err := w.Write(headerOf(descr, shape)); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, data)
}

// WriteZip writes arrays as an .npz file, uncompressed, as numpy.savez does.
func WriteZip(w io.Writer, arrays []Array) error {
	archive := zip.NewWriter(w)
	date := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // fixed, so that equal arrays give equal files
	for _, a := range arrays {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: a.Name + ".npy", Modified: date})
		if err == nil {
			err = a.write(entry)
		}
		if err != nil {
			return fmt.Errorf("array %s: %w", a.Name, err)
		}
	}
	return archive.Close()
}
