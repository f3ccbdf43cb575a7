package train

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
)

// progress is what a checkpoint holds in its metadata, beyond a model file's.
type progress struct {
	Images  int     `json:"images"`
	Labels  string  `json:"labels,omitempty"` // their digest
	Steps   int     `json:"steps"`
	Seconds float64 `json:"seconds"`
	Epoch   tally   `json:"epoch"`
	Parts   parts   `json:"parts,omitzero"`
	History []Epoch `json:"history"`
}

// Checkpoint saves the run. The file is also a model file.
func (t *Trainer) Checkpoint(path string) error {
	if err := t.start(); err != nil {
		return err
	}
	f, err := graph.Pack(t.model)
	if err != nil {
		return err
	}
	state, err := json.Marshal(progress{
		Images: t.data.Len(), Labels: t.digest(),
		Steps: t.steps, Seconds: t.seconds, Epoch: t.epoch, Parts: t.parts, History: t.History,
	})
	if err != nil {
		return err
	}
	f.Metadata["progress"] = string(state)
	if err := t.stepper.save(f); err != nil {
		return err
	}
	return f.Write(path)
}

// saveEvery is the most work that a crash can lose, unless saving is slow.
const saveEvery = 5 * time.Second

// RunSaving is [Trainer.Run] that calls save, which should take a checkpoint: now and then, at the end, and when ctx
// ends. It calls observe after each step.
func (t *Trainer) RunSaving(ctx context.Context, observe func(), save func() error) error {
	next := time.Now().Add(saveEvery)
	err := t.Run(ctx, func() error {
		if observe(); time.Now().Before(next) {
			return nil
		}
		t.digest() // which is slow only the first time
		start := time.Now()
		err := save()
		next = time.Now().Add(max(saveEvery, 20*time.Since(start))) // so saving takes at most a twentieth of the time
		return err
	})
	if err != nil && !errors.Is(err, ctx.Err()) {
		return err
	}
	return cmp.Or(save(), err)
}

// Resume takes up the run that a checkpoint holds. The trainer must be new, with
// that run's model settings, data and config.
func (t *Trainer) Resume(checkpoint *graph.File) error {
	p, err := t.progressIn(checkpoint)
	if err != nil {
		return fmt.Errorf("%s: %w", checkpoint.Path, err)
	}
	t.steps, t.seconds, t.epoch, t.parts, t.History = p.Steps, p.Seconds, p.Epoch, p.Parts, p.History
	saved, err := checkpoint.Input()
	if err != nil {
		return err
	}
	if input := t.model.Spec().Input; input != nil {
		input.Scale, input.Mend = saved.Scale, saved.Mend && !input.Stored
	}
	if err := t.calibrate(); err != nil {
		return err
	}
	_, prunes := t.model.(Pruner)
	if m, ok := t.model.(graph.Initialiser); ok && prunes { // for the shapes that it had come to
		if err := m.Init(checkpoint); err != nil {
			return err
		}
	}
	if err := checkpoint.Get(t.model.Params()); err != nil {
		return err
	}
	return t.stepper.restore(checkpoint, p.Steps)
}

// progressIn reads a checkpoint's progress, if that is of this run.
func (t *Trainer) progressIn(checkpoint *graph.File) (p progress, err error) {
	switch {
	case json.Unmarshal([]byte(checkpoint.Metadata["progress"]), &p) != nil:
		err = errors.New("not a checkpoint: it does not hold a run's progress")
	case p.Images != t.data.Len():
		err = fmt.Errorf("the run trained on %d images, but the data now has %d", p.Images, t.data.Len())
	case p.Labels != "" && p.Labels != t.digest():
		err = errors.New("the images' names, order or labels have changed since the run began: " +
			"restore them, or start a new run with -init")
	case p.Steps < 0 || p.Steps/t.stepsAnEpoch() != len(p.History):
		err = fmt.Errorf("the run had another batch size than %d", t.config.Batch)
	}
	return p, err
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
