package recipes

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/memory"
)

var generators = map[string]Generator{
	"bars": data.Bars, "objects": data.Objects, "fibres": data.Fibres, "gratings": data.Gratings,
	"textures": data.Textures, "lines": data.Lines, "noise": data.Noise, "mixed": data.Mixed, "shapes": data.Shapes,
	"layouts": data.Layouts, "scenes": data.Scenes, "smooth-bars": data.SmoothBars, "micrographs": data.Micrographs,
}

// The lists that describe a folder of images, if it has one.
const (
	ListName  = "angles.csv"
	BoxesName = "boxes.csv"
)

// A Use keeps the images that one seed generates for different purposes apart.
type Use uint64

// The uses of generated images.
const (
	Training Use = iota << 56
	Testing
	Saving
)

// bytesAnImage is the memory that a generated image takes before it is drawn: its name, and its indices in a split.
const bytesAnImage = 300

// Sources opens datasets by name. [Registry.Sources] makes one.
type Sources struct {
	Reader data.Reader
	Count  int // images to generate
	Seed   uint64

	Generators map[string]Generator

	version1 bool // read labels as a run of that version did
}

// Open returns a generator's images, a CSV list, or a folder: through its
// [ListName] or [BoxesName] if it has one, as CIFAR-10 or MNIST if it has their files, as traced
// images if it has tracings, and otherwise as one folder a class.
func (s Sources) Open(name string, use Use) (data.Source, error) {
	if generate, ok := s.Generators[name]; ok {
		if err := memory.Check(bytesAnImage * int64(s.Count)); err != nil {
			return data.Source{}, memory.Advise(err, "-n")
		}
		return data.Source{Train: generate(s.Count, s.Seed^uint64(use))}, nil
	}
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		known := strings.Join(slices.Sorted(maps.Keys(s.Generators)), ", ")
		return data.Source{}, fmt.Errorf("%s: no such file or folder, and the generators are %s", name, known)
	} else if err != nil {
		return data.Source{}, err
	}
	readList, readFolder := s.Reader.List, s.Reader.Folder
	if s.version1 {
		old := data.Version1{Reader: s.Reader}
		readList, readFolder = old.List, old.Folder
	}
	if !info.IsDir() {
		return readList(name)
	}
	if err := data.Unfinished(name); err != nil {
		return data.Source{}, err
	}
	for _, list := range []string{ListName, BoxesName} {
		if _, err := os.Stat(filepath.Join(name, list)); err == nil {
			return readList(filepath.Join(name, list))
		}
	}
	switch {
	case data.IsCIFAR10(name):
		return data.CIFAR10(name)
	case data.IsMNIST(name):
		return data.MNIST(name)
	case !s.version1 && data.IsTraced(name):
		return s.Reader.Traced(name)
	}
	return readFolder(name)
}
