package recipes

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/experiment"
)

// Encode returns the job's config.json, which holds from any folder.
func (j *Job) Encode() ([]byte, error) {
	return json.Marshal(config{Job: new(j.anchored()), Version: configVersion})
}

// DecodeJob is [Registry.ReadJob] for the file's contents.
func (r *Registry) DecodeJob(text []byte) (*Job, error) {
	c, err := r.parseConfig(text)
	return c.Job, err
}

// Inputs stands for the contents of the job's data, test data and first weights, wherever their files lie.
// It reads each image of a file once.
func (j *Job) Inputs() (string, error) {
	var parts []string
	for _, name := range []string{j.Data, j.Test} {
		if !j.isPath(name) {
			parts = append(parts, name)
			continue
		}
		source, err := j.openWhole(name)
		if err != nil {
			return "", err
		}
		shape := fmt.Sprint(source.Train.Len(), data.Columns(source.Train))
		parts = append(parts, shape, experiment.Digest(source.All()))
	}
	if j.Init != "" {
		f, err := j.Registry().ReadWeights(j.Init, j.Model)
		if err != nil {
			return "", err
		}
		for _, name := range slices.Sorted(maps.Keys(f.Tensors)) {
			parts = append(parts, fmt.Sprintf("%s %x", name, sha256.Sum256(f.Tensors[name].Data())))
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts))), nil
}

func (j *Job) openWhole(name string) (source data.Source, err error) {
	if j.Labelled() {
		return j.Registry().Sources(j.Reader, j.Count, 0).For(j.Settings).Open(name, Training)
	}
	source.Train, err = j.photos()
	return source, err
}

// DataKey is the same for jobs that can be [Shared]: those that differ only in how they train.
func (j *Job) DataKey() string {
	rest := *j
	rest.DataSeed, rest.Config = j.dataSeed(), train.Config{}
	if !j.Labelled() { // its stimuli follow its own seed
		rest.Config.Seed = j.Config.Seed
	}
	text, _ := json.Marshal(rest) // a job that cannot be written fails when it is run
	return string(text)
}

// Shared runs jobs that have one [Job.DataKey]. It opens and splits their data once, and encodes it once for
// each front end. The zero value is ready, and is safe for concurrent use.
type Shared struct {
	once                       sync.Once
	training, validation, test data.Dataset
	settled                    []byte // the model's settings, once suited to the data
	err                        error
	encodings                  train.Encodings
}

// A Trial is a finished run, with its scores. Each is nil if there were no such images.
type Trial struct {
	Result
	OnValidation, OnTest *train.Assessment
}

func (s *Shared) open(j *Job) error {
	s.once.Do(func() {
		var source data.Source
		if source, s.validation, s.err = j.datasets(); s.err == nil {
			s.err = j.checkUnseen(source.Test)
		}
		if s.err == nil {
			s.training, s.test = source.Train, source.Test
			s.settled, s.err = json.Marshal(j.Settings)
		}
	})
	switch {
	case s.err != nil:
		return s.err
	case j.Validation > 0 && s.validation.Len() == 0:
		return errors.New("nothing is left for validation: there are too few different examples")
	}
	return json.Unmarshal(s.settled, j.Settings)
}

// Run trains a job in a run folder, from the checkpoint there if it has one, or in memory if dir is empty.
// The caller vouches that whatever the folder holds is of this job.
func (s *Shared) Run(ctx context.Context, j *Job, dir string) (Trial, error) {
	if dir != "" {
		unlock, err := j.claim(dir)
		if err != nil {
			return Trial{}, err
		}
		defer unlock()
	}
	unsettled := j.clone()
	if err := s.open(j); err != nil {
		return Trial{}, err
	}
	m, t, err := j.trainer(s.training)
	if err = cmp.Or(err, j.checkFolds(s.training)); err != nil {
		return Trial{}, err
	}
	trial := Trial{Result: Result{Model: m}}
	if err = s.train(ctx, t, dir); err == nil {
		err = s.assess(t, &trial)
	}
	if err != nil && !errors.Is(err, train.ErrDiverged) && slices.ContainsFunc(m.Params(), overflowed) {
		err = fmt.Errorf("%w: %w", train.ErrDiverged, err) // in an epoch's last step, which no loss has followed
	}
	if err == nil {
		trial.Folds, err = unsettled.crossValidate(ctx, func(int) {})
	}
	if err != nil || dir == "" {
		return trial, err
	}
	return trial, trial.save(dir)
}

func overflowed(p *layers.Param) bool {
	return slices.ContainsFunc(p.Data(), func(w float32) bool { return !(math.Abs(float64(w)) <= math.MaxFloat32) })
}

func (s *Shared) assess(t *train.Trainer, trial *Trial) (err error) {
	trial.History = t.History
	if s.validation.Len() > 0 {
		if trial.OnValidation, err = t.Assess("validation", s.validation); err != nil {
			return err
		}
	}
	if s.test.Len() > 0 {
		if trial.OnTest, err = t.Assess("test", s.test); err != nil {
			return err
		}
		trial.Test = &trial.OnTest.Metrics
	}
	return nil
}

// claim makes and locks the job's run folder.
func (j *Job) claim(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if unlock, err = atomicfile.Lock(dir); err != nil {
		return nil, err
	}
	atomicfile.Sweep(dir)
	if err := j.writeConfig(dir); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// train takes the steps that remain.
func (s *Shared) train(ctx context.Context, t *train.Trainer, dir string) error {
	if s.test.Len() > 0 {
		t.Test = s.test
	}
	if dir != "" {
		checkpoint, err := graph.ReadFile(filepath.Join(dir, CheckpointFile))
		if err == nil {
			err = t.Resume(checkpoint)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if err := t.Share(ctx, &s.encodings); err != nil {
		return err
	}
	if dir == "" {
		return t.Run(ctx, nil)
	}
	return runSaving(ctx, t, dir, nil)
}

func (t Trial) save(dir string) error {
	err := graph.Save(t.Model, filepath.Join(dir, graph.FileName))
	if err == nil && t.Test != nil {
		err = writeJSON(filepath.Join(dir, TestFile), t.Test.Record())
	}
	if err == nil && t.Folds != nil {
		err = writeJSON(filepath.Join(dir, FoldsFile), t.Folds)
	}
	return err
}
