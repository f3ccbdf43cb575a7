package recipes

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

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
	CheckpointFile = "checkpoint.safetensors"
	FiguresFolder  = "figures"
	lockFile       = ".lock"
)

// checkpointEvery is the most work that a crash can lose.
const checkpointEvery = 5 * time.Second

// A Result is a finished run.
type Result struct {
	Model   graph.Model
	History []train.Epoch
	Test    *train.Metrics // nil if there were no test images
}

// An Observer is called before the first step and after each. It may be nil.
type Observer func(*train.Trainer)

// Train runs the job in memory.
func (j *Job) Train() (Result, error) {
	j.forgetRun()
	m, t, err := j.prepare()
	if err != nil {
		return Result{}, err
	}
	if err := t.Run(context.Background(), nil); err != nil {
		return Result{}, err
	}
	return finish(m, t)
}

func (j *Job) prepare() (graph.Model, *train.Trainer, error) {
	if err := j.Check(); err != nil {
		return nil, nil, err
	}
	training, test, err := j.Datasets()
	if err != nil {
		return nil, nil, err
	}
	m, t, err := j.trainer(training)
	if err == nil && test.Len() > 0 {
		t.Test = test
	}
	return m, t, err
}

func (j *Job) trainer(training data.Dataset) (graph.Model, *train.Trainer, error) {
	m, err := j.Build(training.Classes())
	if err != nil {
		return nil, nil, err
	}
	t, err := train.New(m, training, j.Config)
	return m, t, err
}

func finish(m graph.Model, t *train.Trainer) (Result, error) {
	if t.Test == nil {
		return Result{m, t.History, nil}, nil
	}
	metrics, err := train.Evaluate(m, t.Test)
	return Result{m, t.History, &metrics}, err
}

// Run trains into a folder that is new or empty. If ctx ends first, it leaves a
// checkpoint for [Resume] and returns ctx's error.
func (j *Job) Run(ctx context.Context, dir string, observe Observer) (result Result, err error) {
	j.forgetRun()
	ours := []string{ConfigFile, lockFile}
	if _, err := os.Stat(dir); err != nil {
		ours = append(ours, "")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return result, err
	}
	if err := vacant(dir); err != nil {
		return result, err
	}
	lock, err := claim(dir)
	if err != nil {
		return result, err
	}
	defer lock.Close()
	if err := vacant(dir); err != nil { // another run may have come and gone
		return result, err
	}
	defer func() {
		// A run that failed with nothing to save should not stand in the way of the next try.
		if _, missing := os.Stat(filepath.Join(dir, CheckpointFile)); err != nil && missing != nil {
			_ = lock.Close()
			for _, name := range ours {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
	}()
	if err := j.writeConfig(dir); err != nil {
		return result, err
	}
	return j.runIn(ctx, dir, nil, observe)
}

// Resume finishes the run in a folder, with the weights that it would have had unbroken.
func (r *Registry) Resume(ctx context.Context, dir string, observe Observer) (Result, error) {
	j, err := r.ReadRun(dir)
	if err != nil {
		return Result{}, err
	}
	lock, err := claim(dir)
	if err != nil {
		return Result{}, err
	}
	defer lock.Close()
	checkpoint, err := graph.ReadFile(filepath.Join(dir, CheckpointFile))
	if err == nil {
		j.Init = ""
		_, err = checkpoint.Model()
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Result{}, err
	}
	if _, missing := os.Stat(filepath.Join(dir, graph.FileName)); checkpoint == nil && missing == nil {
		return Result{}, fmt.Errorf("%s: the run has finished, and has no checkpoint: its model is not trained again", dir)
	}
	if checkpoint == nil { // it begins again, as a run of this release
		if err := j.writeConfig(dir); err != nil {
			return Result{}, err
		}
	}
	atomicfile.Sweep(dir)
	return j.runIn(ctx, dir, checkpoint, observe)
}

func (j *Job) runIn(ctx context.Context, dir string, checkpoint *graph.File, observe Observer) (Result, error) {
	m, t, err := j.prepare()
	if err == nil && checkpoint != nil {
		err = t.Resume(checkpoint)
	}
	if err != nil {
		return Result{}, err
	}
	next := time.Now().Add(checkpointEvery)
	save := func() error {
		start := time.Now()
		err := t.Checkpoint(filepath.Join(dir, CheckpointFile))
		next = time.Now().Add(max(checkpointEvery, 20*time.Since(start))) // at most a twentieth of the time
		if err != nil {
			return err
		}
		return writeHistory(filepath.Join(dir, MetricsFile), t.History)
	}
	after := func() error {
		if observe != nil {
			observe(t)
		}
		if time.Now().After(next) {
			return save()
		}
		return nil
	}
	if err = after(); err == nil {
		err = t.Run(ctx, after)
	}
	if err != nil && !errors.Is(err, ctx.Err()) {
		return Result{}, err
	}
	if err = cmp.Or(save(), err); err == nil {
		err = Save(m, filepath.Join(dir, graph.FileName), j.Reader.Channel)
	}
	if err != nil {
		return Result{}, err
	}
	result, err := finish(m, t)
	if err != nil || result.Test == nil {
		return result, err
	}
	return result, writeJSON(filepath.Join(dir, TestFile), result.Test.Record())
}

// anchored returns the job with absolute paths, so that it runs from any folder.
func (j *Job) anchored() Job {
	fixed := *j
	for _, path := range []*string{&fixed.Data, &fixed.Test, &fixed.Init} {
		if *path != "" && !IsBuiltin(*path) && *path != j.recipe().Data && !j.Registry().Generates(*path) {
			*path, _ = filepath.Abs(*path)
		}
	}
	return fixed
}

func vacant(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if e.Name() != lockFile {
			return fmt.Errorf("%s: the folder is not empty, and a run is never overwritten: name another, or resume it", dir)
		}
	}
	return err
}

// claim takes a lock that the system drops when the process ends, however it does.
func claim(dir string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, lockFile))
	ok, err := lock.TryLock()
	if err == nil && !ok {
		err = fmt.Errorf("%s: another process is using this run folder", dir)
	}
	return lock, err
}

func writeJSON(path string, v any) error {
	text, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, append(text, '\n'))
}

func writeHistory(path string, history []train.Epoch) error {
	return atomicfile.Write(path, func(w io.Writer) (err error) {
		for i := 0; err == nil && i < len(history); i++ {
			err = json.NewEncoder(w).Encode(history[i])
		}
		return err
	})
}
