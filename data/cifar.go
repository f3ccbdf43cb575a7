package data

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const cifarTest = "test_batch.bin"

// cifarFiles returns the batches in dir, the test batch last.
func cifarFiles(dir string) (paths []string) {
	for _, name := range strings.Fields("data_batch_1.bin data_batch_2.bin data_batch_3.bin data_batch_4.bin data_batch_5.bin " + cifarTest) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}

// IsCIFAR10 reports whether a folder has any of the files that [CIFAR10] reads.
func IsCIFAR10(dir string) bool { return cifarFiles(dir) != nil }

// CIFAR10 reads the binary version of CIFAR-10: what there is of data_batch_1.bin
// to data_batch_5.bin for training, and test_batch.bin.
func CIFAR10(dir string) (Source, error) {
	if !IsCIFAR10(dir) {
		return Source{}, fileError(dir, errors.New("no CIFAR-10 files: the binary version has data_batch_1.bin and "+cifarTest))
	}
	var training []Dataset
	var test Dataset
	for _, path := range cifarFiles(dir) {
		contents, err := os.ReadFile(path)
		if err != nil {
			return Source{}, fileError(path, err)
		}
		batch, err := parseCIFAR(path, contents)
		if err != nil {
			return Source{}, err
		}
		if filepath.Base(path) == cifarTest {
			test = batch
		} else {
			training = append(training, batch)
		}
	}
	return sourceOf(training, test), nil
}

// parseCIFAR reads records of a label and three planes of 32 x 32.
func parseCIFAR(path string, contents []byte) (Dataset, error) {
	const record = 1 + 3*32*32
	if len(contents) == 0 || len(contents)%record != 0 {
		return nil, fileError(path, fmt.Errorf("the file is truncated: %d bytes are not a run of CIFAR-10's records of %d", len(contents), record))
	}
	p := packed{path: path, classes: strings.Fields("airplane automobile bird cat deer dog frog horse ship truck")}
	for r := range slices.Chunk(contents, record) {
		p.labels = append(p.labels, r[0])
		p.images = append(p.images, Image{Width: 32, Height: 32, Channels: 3, Pix: r[1:]})
	}
	return p.checked()
}
