package npy

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/striate/striate/internal/memory"
	"github.com/striate/striate/internal/raster"
)

// ReadZip reads an .npz file, compressed or not. Real numbers of any type are rounded to float32.
func ReadZip(contents []byte) ([]Array, error) {
	archive, err := zip.NewReader(bytes.NewReader(contents), int64(len(contents)))
	if err != nil {
		return nil, fmt.Errorf("not an .npz file, or a damaged one: %w", err)
	}
	var arrays []Array
	for _, entry := range archive.File {
		a, err := readEntry(entry)
		if a.Name = strings.TrimSuffix(entry.Name, ".npy"); err != nil {
			return nil, fmt.Errorf("array %q: %w", a.Name, err)
		}
		arrays = append(arrays, a)
	}
	return arrays, nil
}

func readEntry(entry *zip.File) (Array, error) {
	const aByte = 1 + 4 // itself, and at most one float32
	if err := memory.Check(aByte * int64(min(entry.UncompressedSize64, 1<<50))); err != nil {
		return Array{}, err
	}
	r, err := entry.Open()
	if err != nil {
		return Array{}, err
	}
	defer r.Close()
	contents, err := io.ReadAll(r)
	if err != nil {
		return Array{}, err
	}
	return parseArray(contents)
}

// parseArray reads an .npy file that holds numbers, or one string.
func parseArray(contents []byte) (a Array, err error) {
	header, start, err := readHeader(io.NewSectionReader(bytes.NewReader(contents), 0, int64(len(contents))))
	if err != nil {
		return a, err
	}
	if a.Shape, err = parseShape(header); err != nil {
		return a, err
	}
	data := contents[start:]
	descr := descrField.FindStringSubmatch(header)
	if descr != nil && descr[1] == "<" && descr[2][0] == 'U' && len(a.Shape) == 0 {
		runes := make([]rune, len(data)/4)
		_, err = binary.Decode(data, binary.LittleEndian, runes)
		a.Text = strings.TrimRight(string(runes), "\x00")
		return a, err
	}
	var f File
	if err := f.readType(header); err != nil {
		return a, err
	}
	if count(a.Shape)*float64(f.size) != float64(len(data)) {
		return a, fmt.Errorf("damaged NumPy array: %d bytes do not fill its shape, %v", len(data), a.Shape)
	}
	a.Data = f.floats(data)
	if fortranField.MatchString(header) {
		a.Data = rowMajor(a.Data, a.Shape)
	}
	return a, nil
}

// floats converts numbers of the file's type.
func (f *File) floats(data []byte) []float32 {
	code, size, bigEndian := f.code, f.size, f.page.BigEndian
	if code == "f2" {
		raster.ToNative(data, 2, bigEndian)
		data, code, size, bigEndian = widen(data), "f4", 4, false
	}
	x := make([]float32, len(data)/size)
	for i := range x {
		var word [8]byte
		if copy(word[:], data[i*size:][:size]); bigEndian {
			slices.Reverse(word[:size])
		}
		bits, unused := binary.LittleEndian.Uint64(word[:]), 64-8*size
		switch {
		case code == "f4":
			x[i] = math.Float32frombits(uint32(bits))
		case code == "f8":
			x[i] = float32(math.Float64frombits(bits))
		case code[0] == 'i':
			x[i] = float32(int64(bits) << unused >> unused)
		default:
			x[i] = float32(bits)
		}
	}
	return x
}

// rowMajor reorders an array in which the first axis changes fastest, as a transposed one is saved.
func rowMajor(x []float32, shape []int) []float32 {
	y := make([]float32, len(x))
	for from, v := range x {
		to, rest := 0, from
		for _, n := range shape {
			to, rest = to*n+rest%n, rest/n
		}
		y[to] = v
	}
	return y
}
