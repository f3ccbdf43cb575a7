package train

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// progress is what a checkpoint holds in its metadata, beyond a model file's.
type progress struct {
	Images  int     `json:"images"`
	Labels  string  `json:"labels,omitempty"` // their digest
	Steps   int     `json:"steps"`
	Seconds float64 `json:"seconds"`
	Epoch   tally   `json:"epoch"`
	History []Epoch `json:"history"`
}

// moments returns the optimizer's state, to be saved and read as parameters are.
func (t *Trainer) moments() (moments []*layers.Param) {
	for i, state := range t.optimizer.State {
		path := "optimizer/" + t.gradient.params[i].Path
		moments = append(moments, &layers.Param{Path: path, Value: op.Tensor(state, 2, len(state)/2)})
	}
	return moments
}

// Checkpoint saves the run. The file is also a model file.
func (t *Trainer) Checkpoint(path string) error {
	f, err := graph.Pack(t.model)
	if err != nil {
		return err
	}
	state, err := json.Marshal(progress{t.cache.data.Len(), t.cache.digest(), t.optimizer.Steps, t.seconds, t.epoch, t.History})
	if err != nil {
		return err
	}
	f.Metadata["progress"] = string(state)
	f.Put(t.moments())
	return f.Write(path)
}

// Resume takes up the run that a checkpoint holds. The trainer must be new, with
// that run's model settings, data and config.
func (t *Trainer) Resume(checkpoint *graph.File) error {
	var p progress
	if err := json.Unmarshal([]byte(checkpoint.Metadata["progress"]), &p); err != nil {
		return fmt.Errorf("%s: not a checkpoint: it does not hold a run's progress", checkpoint.Path)
	}
	if n := t.cache.data.Len(); p.Images != n {
		return fmt.Errorf("%s: the run trained on %d images, but the data now has %d", checkpoint.Path, p.Images, n)
	}
	if p.Labels != "" && p.Labels != t.cache.digest() {
		return fmt.Errorf("%s: the images' names, order or labels have changed since the run began: restore them, or start a new run with -init", checkpoint.Path)
	}
	if p.Steps < 0 || p.Steps/t.stepsAnEpoch() != len(p.History) {
		return fmt.Errorf("%s: the run had another batch size than %d", checkpoint.Path, t.config.Batch)
	}
	t.optimizer.Steps, t.seconds, t.epoch, t.History = p.Steps, p.Seconds, p.Epoch, p.History
	if err := t.rewire(checkpoint); err != nil {
		return err
	}
	return checkpoint.Get(append(t.moments(), t.model.Params()...))
}

// digest stands for a dataset's classes and labels, wherever its folder lies.
func digest(d data.Dataset) string {
	parts := make([][]byte, d.Len()/parallel.Stretch+1)
	parallel.Stretches(d.Len(), func(from, to int) {
		h := sha256.New()
		for i := from; i < to; i++ {
			l := d.Label(i)
			fmt.Fprintf(h, "%q %d %.3f\n", filepath.Base(l.Name), l.Class, l.Angle)
			if l.Target != nil {
				fmt.Fprintln(h, l.Target.Box, l.Target.Fixation)
			}
		}
		parts[from/parallel.Stretch] = h.Sum(nil)
	})
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(slices.Concat(parts...), "%q", d.Classes())))
}
