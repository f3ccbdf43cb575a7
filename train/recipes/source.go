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
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/memory"
)

var generators = map[string]Generator{
	"bars": data.Bars, "objects": data.Objects, "fibres": data.Fibres, "gratings": data.Gratings,
	"textures": data.Textures, "lines": data.Lines, "noise": data.Noise, "mixed": data.Mixed, "shapes": data.Shapes,
	"layouts": data.Layouts, "scenes": data.Scenes, "smooth-bars": data.SmoothBars, "micrographs": data.Micrographs,
	"cells": data.Cells, "varied": data.Varied, "things": data.Things, "pages": data.Pages,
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
	validating
	folding
)

// bytesAnImage is the memory that a generated image takes before it is drawn: its name, and its indices in a split.
const bytesAnImage = 300

// Sources opens datasets by name. [Registry.Sources] makes one.
type Sources struct {
	Reader data.Reader
	Count  int // images to generate
	Seed   uint64

	Generators map[string]Generator

	version1 bool     // read labels as a run of that version did
	model    bool     // the data is for a model, so it must be of the kind that the model reads
	tables   bool     // that kind is tables
	tracings bool     // or images with tracings
	columns  []string // of a table; none for all
}

// For returns sources of what the model with these settings reads: tables if they are [graph.Tabular], traced
// images if they are [graph.Traced], or else any images.
func (s Sources) For(settings any) Sources {
	s.model = true
	_, s.tracings = settings.(graph.Traced)
	if t, ok := settings.(graph.Tabular); ok {
		s.tables, s.columns = true, t.TableColumns()
	}
	return s
}

func (s Sources) generate(name string, use Use) (data.Source, error) {
	if err := memory.Check(bytesAnImage * int64(s.Count)); err != nil {
		return data.Source{}, memory.Advise(err, "-n")
	}
	d := s.Generators[name](s.Count, s.Seed^uint64(use))
	switch table := data.Columns(d) != nil; {
	case d.Len() == 0 || !s.model:
	case table && !s.tables:
		return data.Source{}, fmt.Errorf("%s is a table, but the model reads images: dnm reads tables", name)
	case !table && s.tables:
		return data.Source{}, fmt.Errorf("%s are images, but the model reads a table: name a CSV file", name)
	}
	d, err := data.WithColumns(d, s.columns)
	return data.Source{Train: d}, err
}

// Open returns a generator's images, a CSV list, or a folder: through its
// [ListName] or [BoxesName] if it has one, as CIFAR-10 or MNIST if it has their files, as traced
// images if it has tracings, and otherwise as one folder a class. See [Sources.For] for tables.
func (s Sources) Open(name string, use Use) (data.Source, error) {
	if _, ok := s.Generators[name]; ok {
		return s.generate(name, use)
	} else if s.tables {
		return data.ReadTable(name, s.columns...)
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
	case s.tracings:
		return data.Source{}, fmt.Errorf("%s: the model needs tracings, but no image directly in this folder has one: "+
			"a CSV of the image's name, with x, y and angle_deg", name)
	}
	return readFolder(name)
}
