package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/export"
	"github.com/striate/striate/internal/output"
	"github.com/striate/striate/train/recipes"
)

func exportVerb(c *command) func([]string) error {
	load, extensions := c.weightsFlag(), strings.Join(export.Extensions(), ", ")
	path := c.flags.String("o", "", "`file` to write, in the format of its extension: "+extensions)

	return func([]string) error {
		if *path == "" {
			return misusef("export needs -o, a file that ends in one of %s", extensions)
		} else if err := export.Check(*path); err != nil {
			return misuse{err}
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
			err = export.Save(m, *path)
		}
		if err != nil {
			return err
		}
		name := m.Spec().Name
		text := fmt.Sprintf("wrote %s to %s", name, printable(*path))
		return c.print(map[string]string{"file": *path, "model": name}, text)
	}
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
