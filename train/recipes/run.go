package recipes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/train"
)

// The files of a run folder, beside [graph.FileName].
const (
	ConfigFile     = "config.json"
	MetricsFile    = "metrics.jsonl" // a [train.Epoch] a line
	TestFile       = "test.json"     // the final [train.Metrics]
	FoldsFile      = "folds.json"    // the [train.Validation], if the job has folds
	CheckpointFile = "checkpoint.safetensors"
	FiguresFolder  = "figures"
)

// A Result is a finished run.
type Result struct {
	Model   graph.Model
	History []train.Epoch
	Test    *train.Metrics    // nil if there were no test images
	Folds   *train.Validation // nil unless the job has folds
}

// An Observer is called before the first step and after each. It may be nil.
type Observer func(*train.Trainer)

// Train runs the job in memory.
func (j *Job) Train() (Result, error) {
	j.forgetRun()
	trial, err := runner{}.run(context.Background(), j)
	return trial.Result, err
}

func (j *Job) trainer(training data.Dataset) (graph.Model, *train.Trainer, error) {
	config, err := j.trainConfig()
	if err != nil {
		return nil, nil, err
	}
	m, err := j.Build(training.Classes())
	if err != nil {
		return nil, nil, err
	}
	t, err := train.New(m, training, config)
	return m, t, err
}

// Run trains into a folder that is new or empty. If ctx ends first, it leaves a
// checkpoint for [Registry.Resume] and returns ctx's error.
func (j *Job) Run(ctx context.Context, dir string, observe Observer) (Result, error) {
	j.forgetRun()
	existed := exists(dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Result{}, err
	}
	if err := checkEmpty(dir); err != nil { // before a lock file is left in it
		return Result{}, err
	}
	unlock, err := atomicfile.Lock(dir)
	if err != nil {
		return Result{}, err
	}
	unlock = sync.OnceFunc(unlock)
	defer unlock()
	if err := checkEmpty(dir); err != nil { // another run may have come and gone
		return Result{}, err
	}
	result, err := j.runIn(ctx, dir, nil, observe)
	if err != nil && !exists(filepath.Join(dir, CheckpointFile)) {
		// A run that failed with nothing to save should not stand in the way of the next try.
		_ = os.Remove(filepath.Join(dir, ConfigFile))
		unlock()
		if !existed {
			removeEmpty(dir)
		}
	}
	return result, err
}

// Resume finishes the run in a folder, with the weights that it would have had unbroken.
func (r *Registry) Resume(ctx context.Context, dir string, observe Observer) (Result, error) {
	j, err := r.ReadRun(dir)
	if err != nil {
		return Result{}, err
	}
	unlock, err := atomicfile.Lock(dir)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	checkpoint, err := readCheckpoint(dir)
	if checkpoint != nil {
		j.Init = ""
		_, err = checkpoint.Model()
	}
	if err != nil {
		return Result{}, err
	}
	if checkpoint == nil && exists(filepath.Join(dir, graph.FileName)) {
		return Result{}, fmt.Errorf("%s: the run has finished, and has no checkpoint: its model is not trained again",
			dir)
	}
	for _, name := range []string{MetricsFile, TestFile} {
		if checkpoint == nil && exists(filepath.Join(dir, name)) {
			return Result{}, fmt.Errorf("%s: there is no checkpoint, and beginning again would replace %s", dir, name)
		}
	}
	atomicfile.Sweep(dir)
	return j.runIn(ctx, dir, checkpoint, observe)
}

// runIn trains in a folder that is locked, from a checkpoint or, if that is nil, from the start.
func (j *Job) runIn(ctx context.Context, dir string, checkpoint *graph.File, observe Observer) (Result, error) {
	if checkpoint == nil {
		if err := j.writeConfig(dir); err != nil {
			return Result{}, err
		}
	}
	trial, err := runner{dir: dir, checkpoint: checkpoint, observe: observe}.run(ctx, j)
	return trial.Result, err
}

// readCheckpoint returns nil if the folder has none.
func readCheckpoint(dir string) (*graph.File, error) {
	checkpoint, err := graph.ReadFile(filepath.Join(dir, CheckpointFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return checkpoint, err
}

// runSaving runs a trainer, and keeps its checkpoint and history in a folder.
func runSaving(ctx context.Context, t *train.Trainer, dir string, observe Observer) error {
	if observe == nil {
		observe = func(*train.Trainer) {}
	}
	observe(t)
	return t.RunSaving(ctx, func() { observe(t) }, func() error {
		if err := t.Checkpoint(filepath.Join(dir, CheckpointFile)); err != nil {
			return err
		}
		return writeHistory(filepath.Join(dir, MetricsFile), t.History)
	})
}

// anchored returns the job with absolute paths, so that it runs from any folder.
func (j *Job) anchored() Job {
	fixed := *j
	for _, source := range []*string{&fixed.Data, &fixed.Test} {
		if j.isPath(*source) {
			*source, _ = filepath.Abs(*source)
		}
	}
	if j.Init != "" && !IsBuiltin(j.Init) {
		fixed.Init, _ = filepath.Abs(j.Init)
	}
	return fixed
}

// isPath reports whether a source names a file or folder, and not a generator or the model's own stimuli.
func (j *Job) isPath(source string) bool {
	ownStimuli := !j.Labelled() && source == j.recipe().Data
	return source != "" && !ownStimuli && !j.Registry().Generates(source)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// checkEmpty refuses a folder that holds anything but a lock.
func checkEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if !atomicfile.IsLock(e.Name()) {
			return fmt.Errorf("%s: the folder is not empty, and a run is never overwritten: name another, or resume it",
				dir)
		}
	}
	return err
}

// removeEmpty removes a folder if it holds nothing but a lock.
func removeEmpty(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if atomicfile.IsLock(e.Name()) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
	_ = os.Remove(dir)
}

func writeJSON(path string, v any) error {
	text, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, append(text, '\n'))
}

func writeHistory(path string, history []train.Epoch) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		for _, epoch := range history {
			if err := json.NewEncoder(w).Encode(epoch); err != nil {
				return err
			}
		}
		return nil
	})
}
