// Package export writes a model for other programs: its weights as .safetensors,
// .npz, .json or .csv, a drawing of it as .dot, or the whole of it, from pixels
// to answer, as .onnx. A model that maps orientation can also be a [BioimageIO]
// package. docs/export.md describes each file.
package export

import (
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers/op"
)

var formats = map[string]func(m graph.Model, path string) error{
	".safetensors": graph.Save,
	".npz":         atomically(writeNPZ),
	".json":        atomically(writeJSON),
	".csv":         atomically(writeCSV),
	".dot":         atomically(writeDOT),
	".onnx":        atomically(writeONNX),
}

func atomically(write func(io.Writer, graph.Model) error) func(graph.Model, string) error {
	return func(m graph.Model, path string) error {
		return atomicfile.Write(path, func(w io.Writer) (err error) {
			defer op.Recover(&err) // building a model's graph may panic
			return write(w, m)
		})
	}
}

// Extensions lists the formats that [Save] writes.
func Extensions() []string { return slices.Sorted(maps.Keys(formats)) }

// Check returns an error unless path ends in one of the [Extensions], in either case.
func Check(path string) error {
	if formats[extension(path)] == nil {
		return settings.Unknown("extension", filepath.Ext(path), Extensions())
	}
	return nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Save writes m in the format of path's extension. It replaces any file there, atomically.
func Save(m graph.Model, path string) error {
	if err := Check(path); err != nil {
		return err
	}
	return formats[extension(path)](m, path)
}
