package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/export"
	"github.com/striate/striate/internal/output"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train/recipes"
)

// packageFormat is the one format that its extension, .zip, does not name.
const packageFormat = "bioimageio"

func exportVerb(c *command) func([]string) error {
	load, extensions := c.weightsFlag(), strings.Join(export.Extensions(), ", ")
	c.flags.Lookup("weights").Usage += "; builtin is the detector, and " + builtinMap + " the orientation map"
	path := c.flags.String("o", "", "`file` to write, in the format of its extension: "+extensions+", or .zip")
	format := c.flags.String("format", "", "`name` of the format, if not by extension: "+packageFormat+
		" is the orientation map as a .zip for napari and Fiji")
	authors := c.listFlag("author", "`name` of an author of the package; give it once for each")
	var choices export.BioimageIO
	c.flags.StringVar(&choices.License, "license", "", "the package's licence, as an SPDX `identifier`")
	c.flags.BoolVar(&choices.RGB, "rgb", false, "make the package take colour images, not grey ones")

	return func([]string) error {
		if *path == "" {
			return misusef("export needs -o, a file that ends in one of %s, or .zip", extensions)
		}
		choices.Authors = *authors
		save, err := exporter(*path, *format, choices)
		if err != nil {
			return misuse{err}
		}
		if flag := c.flags.Lookup("weights"); isPackage(*path) && flag.Value.String() == recipes.Builtin {
			_ = flag.Value.Set(builtinMap) // a string takes any value
		}
		weights := c.flags.Lookup("weights").Value.String()
		if output.Same(*path, weights) || output.Same(*path, filepath.Join(weights, graph.FileName)) {
			return misusef("%s is the file that the weights are read from: choose another -o", *path)
		} else if ofRun(*path) {
			return misusef("%s belongs to a run, which is never overwritten: choose another -o", *path)
		}
		modelFile := strings.EqualFold(filepath.Ext(*path), ".safetensors")
		if _, err := os.Lstat(*path); modelFile && err == nil {
			return fmt.Errorf("%s: the file exists, and a model is never overwritten: choose another -o", *path)
		}
		if err := output.Check(*path); err != nil {
			return err
		}
		m, err := load()
		if err == nil {
			err = save(m, *path)
		}
		if err != nil {
			return err
		}
		name := m.Spec().Name
		text := fmt.Sprintf("wrote %s to %s", name, printable(*path))
		return c.print(map[string]string{"file": *path, "model": name}, text)
	}
}

// builtinMap names the built-in weights of the orientation map.
const builtinMap = recipes.Builtin + ":" + avs.FieldName

func isPackage(path string) bool { return strings.EqualFold(filepath.Ext(path), ".zip") }

// exporter returns what writes a path, unless the flags disagree with its extension.
func exporter(path, format string, choices export.BioimageIO) (func(graph.Model, string) error, error) {
	extensions := map[string]string{packageFormat: ".zip"}
	for _, extension := range export.Extensions() {
		extensions[extension[1:]] = extension
	}
	switch want := extensions[strings.ToLower(format)]; {
	case format != "" && want == "":
		return nil, settings.Unknown("format", format, slices.Sorted(maps.Keys(extensions)))
	case format != "" && !strings.EqualFold(filepath.Ext(path), want):
		return nil, fmt.Errorf("-format %s needs an -o that ends in %s", format, want)
	case isPackage(path):
		return choices.Save, nil
	case choices.Authors != nil || choices.License != "" || choices.RGB:
		return nil, fmt.Errorf("-author, -license and -rgb are only for -format %s", packageFormat)
	}
	return export.Save, export.Check(path)
}

// ofRun reports whether path is, or will be, one of a run folder's own files.
func ofRun(path string) bool {
	dir, name := filepath.Split(path)
	has := func(file string) bool {
		_, err := os.Stat(dir + file)
		return err == nil
	}
	own := []string{graph.FileName, recipes.ConfigFile, recipes.CheckpointFile, recipes.TestFile, recipes.FoldsFile}
	isRun := has(recipes.ConfigFile) && (has(recipes.MetricsFile) || has(recipes.CheckpointFile))
	return isRun && slices.Contains(own, strings.ToLower(name))
}
