package data

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxIDX bounds the bytes of an IDX file, which is held in memory.
const maxIDX = 1 << 31

// mnistFile finds a file under any of its usual spellings, in dir or where torchvision puts it, or returns "".
func mnistFile(dir, part, contents, rank string) string {
	for _, folder := range []string{dir, filepath.Join(descend(descend(dir, "MNIST"), "FashionMNIST"), "raw")} {
		for _, name := range []string{"-idx" + rank + "-ubyte", ".idx" + rank + "-ubyte", "-idx" + rank + "-ubyte.gz"} {
			path := filepath.Join(folder, part+"-"+contents+name)
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				return path
			}
		}
	}
	return ""
}

// IsMNIST reports whether a folder has images that [MNIST] reads.
func IsMNIST(dir string) bool {
	return mnistFile(dir, "train", "images", "3")+mnistFile(dir, "t10k", "images", "3") != ""
}

// MNIST reads train-images-idx3-ubyte, t10k-images-idx3-ubyte or both, with
// their labels, gzipped or not. They may be in torchvision's MNIST/raw.
// Fashion-MNIST has the same layout.
func MNIST(dir string) (Source, error) {
	var parts []Dataset
	for _, part := range []string{"train", "t10k"} {
		images, labels := mnistFile(dir, part, "images", "3"), mnistFile(dir, part, "labels", "1")
		if images == "" {
			continue
		}
		if labels == "" {
			return Source{}, fileError(images, fmt.Errorf("its labels, %s-labels-idx1-ubyte, are missing", part))
		}
		d, err := readMNIST(images, labels)
		if err != nil {
			return Source{}, err
		}
		parts = append(parts, d)
	}
	if parts == nil {
		return Source{}, fileError(dir, errors.New("no MNIST files, such as train-images-idx3-ubyte.gz"))
	}
	return sourceOf(parts[:len(parts)-1], parts[len(parts)-1]), nil
}

func readMNIST(imagesPath, labelsPath string) (Dataset, error) {
	pix, shape, err := readIDX(imagesPath, 3)
	if err != nil {
		return nil, err
	}
	p := packed{path: imagesPath, classes: strings.Split("0123456789", "")}
	if p.labels, _, err = readIDX(labelsPath, 1); err != nil {
		return nil, err
	}
	if len(p.labels) != shape[0] {
		return nil, fileError(labelsPath, fmt.Errorf("there are %d labels for %d images", len(p.labels), shape[0]))
	}
	for plane := range slices.Chunk(pix, shape[1]*shape[2]) {
		p.images = append(p.images, Image{Width: shape[2], Height: shape[1], Channels: 1, Pix: plane})
	}
	return p.checked()
}

func readIDX(path string, rank int) ([]byte, []int, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, fileError(path, err)
	}
	defer f.Close()
	values, shape, err := parseIDX(f, rank)
	if err != nil {
		return nil, nil, fileError(path, err)
	}
	return values, shape, nil
}

// parseIDX reads an array of bytes. Memory grows with what arrives, not with what the header claims.
func parseIDX(file io.Reader, rank int) (values []byte, shape []int, err error) {
	buffered := bufio.NewReader(file)
	r := io.Reader(buffered)
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" {
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, nil, fmt.Errorf("the file is damaged: %w", err)
		}
	}
	header, total := make([]uint32, 1+rank), int64(1)
	if binary.Read(r, binary.BigEndian, header) != nil || header[0] != 0x800+uint32(rank) {
		return nil, nil, fmt.Errorf("not an IDX file of bytes with %d axes", rank)
	}
	for _, n := range header[1:] {
		if total, shape = total*int64(n), append(shape, int(n)); total == 0 || total >= maxIDX {
			return nil, nil, fmt.Errorf("its shape %v is empty, or past the limit of 2 GB", header[1:])
		}
	}
	var body bytes.Buffer
	if n, err := body.ReadFrom(io.LimitReader(r, total+1)); err != nil || n != total {
		return nil, nil, fmt.Errorf("the file is truncated or damaged: its shape %v takes %d bytes", shape, total)
	}
	return body.Bytes(), shape, nil
}
