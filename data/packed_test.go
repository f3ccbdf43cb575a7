package data

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, contents := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func gzipped(s string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(s))
	_ = w.Close()
	return out.String()
}

const (
	idxImages = "\x00\x00\x08\x03\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00\x03abcdef" // two of 3 x 1
	idxLabels = "\x00\x00\x08\x01\x00\x00\x00\x02\x07\x00"
)

var cifarRecord = "\x03" + strings.Repeat("r", 1024) + strings.Repeat("g", 1024) + strings.Repeat("b", 1024)

func TestMNIST(t *testing.T) {
	s, err := MNIST(folderOf(t, map[string]string{
		"train-images-idx3-ubyte.gz": gzipped(idxImages), "train-labels-idx1-ubyte": idxLabels,
		"t10k-images.idx3-ubyte": idxImages, "t10k-labels.idx1-ubyte": idxLabels,
	}))
	if err != nil {
		t.Fatal(err)
	}
	img, _ := s.Train.Image(1)
	if s.Test.Len() != 2 || s.Train.Label(0).Class != 7 || img.Width != 3 || string(img.Pix) != "def" {
		t.Errorf("image %+v, label %+v", img, s.Train.Label(0))
	}
}

func TestCIFAR10(t *testing.T) {
	s, err := CIFAR10(folderOf(t, map[string]string{
		"data_batch_1.bin": cifarRecord, "data_batch_3.bin": cifarRecord + cifarRecord, cifarTest: cifarRecord,
	}))
	if err != nil {
		t.Fatal(err)
	}
	img, _ := s.Train.Image(2)
	if s.Train.Len() != 3 || s.Test.Len() != 1 || s.Train.Classes()[s.Train.Label(2).Class] != "cat" ||
		img.Plane(1)[0] != 'g' {
		t.Errorf("%d and %d images, label %+v", s.Train.Len(), s.Test.Len(), s.Train.Label(2))
	}
}

func TestDamagedDigitsAndBatches(t *testing.T) {
	const images, labels = "t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte"
	for want, files := range map[string]map[string]string{
		"are missing":      {images: idxImages},
		"not an IDX file":  {images: idxLabels, labels: idxLabels},
		"or damaged":       {images: gzipped(idxImages)[:40], labels: idxLabels},
		"past the limit":   {images: "\x00\x00\x08\x03" + strings.Repeat("\xff", 12), labels: idxLabels},
		"1 labels for 2":   {images: idxImages, labels: "\x00\x00\x08\x01\x00\x00\x00\x01\x07"},
		"has the label 10": {cifarTest: "\x0a" + cifarRecord[1:]},
		"is truncated":     {cifarTest: cifarRecord[1:]},
	} {
		dir, read := folderOf(t, files), MNIST
		if IsCIFAR10(dir) {
			read = CIFAR10
		}
		if _, err := read(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzPacked(f *testing.F) {
	for _, seed := range []string{idxImages, gzipped(idxImages), cifarRecord} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		values, shape, err := parseIDX(bytes.NewReader(file), 3)
		if err == nil && len(values) != shape[0]*shape[1]*shape[2] {
			t.Errorf("%d values of shape %v", len(values), shape)
		}
		if d, err := parseCIFAR("batch", file); err == nil && d.Label(d.Len()-1).Class > 9 {
			t.Error("a label names no class")
		}
	})
}
