// Package inspect shows what a run learned, for any model, as tables and
// figures. It is what `striate inspect` and `striate plot` print and draw.
package inspect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

// A Run is a model, with what is known of its training.
type Run struct {
	Name string
	Dir  string       // its run folder; empty if it has none
	Job  *recipes.Job // nil for a model file on its own
	recipes.Result
}

// Train runs a job in memory.
func Train(name string, job *recipes.Job) (*Run, error) {
	result, err := job.Train()
	if err != nil {
		return nil, err
	}
	return &Run{Name: name, Job: job, Result: result}, nil
}

// Open reads a run folder, a model file or [recipes.Builtin]. A run that has not
// finished is read from its checkpoint.
func Open(path string) (*Run, error) { return OpenIn(recipes.Default(), path) }

// OpenIn is [Open] for the models of any registry.
func OpenIn(registry *recipes.Registry, path string) (r *Run, err error) {
	r = &Run{Name: path}
	if info, err := os.Stat(path); err == nil && info.IsDir() && !recipes.IsBuiltin(path) {
		r.Dir = path
		checkpoint := filepath.Join(path, recipes.CheckpointFile)
		if !exists(filepath.Join(path, graph.FileName)) && exists(checkpoint) {
			path = checkpoint
		}
	}
	if r.Model, err = registry.Load(path); err != nil {
		return nil, err
	} else if r.Dir == "" {
		return r, nil
	}
	r.Job, err = registry.ReadRun(r.Dir)
	history, errHistory := ReadHistory(r.Dir)
	tests, errTest := readLines[train.Metrics](filepath.Join(r.Dir, recipes.TestFile))
	folds, errFolds := readLines[train.Validation](filepath.Join(r.Dir, recipes.FoldsFile))
	r.History = history
	if len(folds) > 0 {
		r.Folds = &folds[0]
	}
	if len(tests) > 0 {
		r.Test = &tests[0]
	}
	err = cmp.Or(unlessAbsent(err), unlessAbsent(errHistory), unlessAbsent(errTest), unlessAbsent(errFolds))
	if err != nil {
		return nil, err
	}
	return r, nil
}

// ReadHistory reads the epochs of a run folder, without its model.
func ReadHistory(dir string) ([]train.Epoch, error) {
	return readLines[train.Epoch](filepath.Join(dir, recipes.MetricsFile))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// readLines reads a file of JSON values.
func readLines[T any](path string) (values []T, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for d := json.NewDecoder(bytes.NewReader(text)); d.More(); {
		var v T
		if err := d.Decode(&v); err != nil {
			return nil, fmt.Errorf("%s: the file is damaged: %w", path, err)
		}
		values = append(values, v)
	}
	return values, nil
}
