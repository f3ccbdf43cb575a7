package recipes

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/atomicfile"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/experiment"
)

// Encode returns the job's config.json, which holds from any folder.
func (j *Job) Encode() ([]byte, error) {
	return json.Marshal(config{Job: new(j.anchored()), Version: graph.Version})
}

// DecodeJob is [Registry.ReadJob] for the file's contents.
func (r *Registry) DecodeJob(text []byte) (*Job, error) {
	c, err := r.parseConfig(text, false)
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

func (s *Shared) open(j *Job) (err error) {
	var source data.Source
	if source, s.validation, err = j.datasets(); err != nil {
		return err
	}
	s.training, s.test = source.Train, source.Test
	if j.Validation > 0 && s.validation.Len() == 0 {
		return errors.New("nothing is left for validation: there are too few different examples")
	}
	s.settled, err = json.Marshal(j.Settings)
	return cmp.Or(err, j.checkUnseen(source, s.validation))
}

// prepare returns the job's first model and its trainer, and suits the job's settings to the data.
func (s *Shared) prepare(j *Job) (graph.Model, *train.Trainer, error) {
	if err := j.Check(); err != nil {
		return nil, nil, err
	}
	s.once.Do(func() { s.err = s.open(j) })
	if s.err != nil {
		return nil, nil, s.err
	}
	if err := cmp.Or(json.Unmarshal(s.settled, j.Settings), j.checkFolds(s.training)); err != nil {
		return nil, nil, err
	}
	m, t, err := j.trainer(s.training)
	if err == nil && s.test.Len() > 0 {
		t.Test = s.test
	}
	return m, t, err
}

// Run trains a job in a run folder, from the checkpoint there if it has one, or in memory if dir is empty.
// The caller vouches that whatever the folder holds is of this job.
func (s *Shared) Run(ctx context.Context, j *Job, dir string) (Trial, error) {
	if dir == "" {
		return runner{shared: s}.run(ctx, j)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Trial{}, err
	}
	unlock, err := atomicfile.Lock(dir)
	if err != nil {
		return Trial{}, err
	}
	defer unlock()
	atomicfile.Sweep(dir)
	checkpoint, err := readCheckpoint(dir)
	if err = cmp.Or(err, j.writeConfig(dir)); err != nil {
		return Trial{}, err
	}
	return runner{shared: s, dir: dir, checkpoint: checkpoint}.run(ctx, j)
}
