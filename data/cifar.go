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

// cifarFiles returns the batches in dir that have the given extension, the test batch last.
func cifarFiles(dir, extension string) (paths []string) {
	dir = descend(dir, "cifar-10-batches-bin", "cifar-10-batches-py")
	for _, name := range strings.Fields("data_batch_1 data_batch_2 data_batch_3 data_batch_4 data_batch_5 test_batch") {
		path := filepath.Join(dir, name+extension)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			paths = append(paths, path)
		}
	}
	return paths
}

// descend returns the folder that an archive was unpacked to: the first of the given ones in dir,
// provided that dir has no other folders. Otherwise it returns dir.
func descend(dir string, names ...string) string {
	i := slices.IndexFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
	if i < 0 {
		return dir
	}
	entries, _ := os.ReadDir(dir)
	other := func(e os.DirEntry) bool { return e.IsDir() && !stray(e) && !slices.Contains(names, e.Name()) }
	if slices.ContainsFunc(entries, other) {
		return dir
	}
	return filepath.Join(dir, names[i])
}

// IsCIFAR10 reports whether a folder has any of CIFAR-10's batches, in the version that [CIFAR10] reads or Python's.
func IsCIFAR10(dir string) bool { return cifarFiles(dir, ".bin") != nil || cifarFiles(dir, "") != nil }

// CIFAR10 reads the binary version of CIFAR-10: what there is of data_batch_1.bin
// to data_batch_5.bin for training, and test_batch.bin.
func CIFAR10(dir string) (Source, error) {
	paths := cifarFiles(dir, ".bin")
	if paths == nil {
		problem := "no CIFAR-10 files"
		if IsCIFAR10(dir) {
			problem = "this is CIFAR-10's Python version, whose pickles are not read"
		}
		const remedy = "the binary version, cifar-10-binary.tar.gz, has data_batch_1.bin and " + cifarTest
		return Source{}, fileError(dir, errors.New(problem+": "+remedy))
	}
	var training []Dataset
	var test Dataset
	for _, path := range paths {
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
		const problem = "the file is truncated: %d bytes are not a run of CIFAR-10's records of %d"
		return nil, fileError(path, fmt.Errorf(problem, len(contents), record))
	}
	p := packed{path: path, classes: strings.Fields("airplane automobile bird cat deer dog frog horse ship truck")}
	for r := range slices.Chunk(contents, record) {
		p.labels = append(p.labels, r[0])
		p.images = append(p.images, Image{Width: 32, Height: 32, Channels: 3, Pix: r[1:]})
	}
	return p.checked()
}
