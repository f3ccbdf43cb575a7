package recipes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/train"
)

// A Trial is a finished run, with its scores. Each is nil if there were no such images.
type Trial struct {
	Result
	OnValidation, OnTest *train.Assessment
}

// A runner takes a job from its data to its scores. The zero value does so alone, in memory, from the start.
type runner struct {
	shared     *Shared
	dir        string // a run folder, which the caller has locked and given its config
	checkpoint *graph.File
	observe    Observer
}

func (r runner) run(ctx context.Context, j *Job) (Trial, error) {
	unsettled := j.clone()
	m, t, err := cmp.Or(r.shared, new(Shared)).prepare(j)
	if err != nil {
		return Trial{}, err
	}
	if r.checkpoint != nil {
		// A checkpoint of version 1 does not name the channel.
		if err := cmp.Or(t.Resume(r.checkpoint), graph.SetChannel(m, j.Reader)); err != nil {
			return Trial{}, err
		}
	}
	err = r.train(ctx, t)
	if !errors.Is(err, train.ErrDiverged) && slices.ContainsFunc(m.Params(), overflowed) { // no loss has shown it yet
		err = fmt.Errorf("%w, as the weights overflowed: lower the learning rate", train.ErrDiverged)
	}
	if err != nil {
		return Trial{}, err
	}

	trial := Trial{Result: Result{Model: m, History: t.History}}
	if err = r.score(t, &trial); !errors.Is(err, train.ErrDiverged) { // a bad test image must not lose the model
		err = cmp.Or(r.save(trial.Result), err)
	}
	if err != nil {
		return trial, err
	}
	starting := func(int) {}
	if r.dir != "" && r.shared == nil {
		starting = j.logFold
	}
	if trial.Folds, err = unsettled.crossValidate(ctx, starting); err != nil || trial.Folds == nil || r.dir == "" {
		return trial, err
	}
	return trial, writeJSON(filepath.Join(r.dir, FoldsFile), trial.Folds)
}

func overflowed(p *layers.Param) bool { return !kernel.Finite(p.Data()) }

// train takes the steps that remain.
func (r runner) train(ctx context.Context, t *train.Trainer) error {
	if r.shared != nil {
		if err := t.Share(ctx, &r.shared.encodings); err != nil {
			return err
		}
	}
	if r.dir == "" {
		return t.Run(ctx, nil)
	}
	return runSaving(ctx, t, r.dir, r.observe)
}

// score measures the trained model. A run that is alone is compared with no other, and needs only its test metrics.
func (r runner) score(t *train.Trainer, trial *Trial) (err error) {
	if r.shared != nil && r.shared.validation.Len() > 0 {
		if trial.OnValidation, err = t.Assess("validation", r.shared.validation); err != nil {
			return err
		}
	}
	if t.Test == nil {
		return nil
	}
	test := new(train.Assessment)
	if r.shared == nil {
		test.Metrics, err = train.Evaluate(trial.Model, t.Test)
	} else {
		test, err = t.Assess("test", t.Test)
	}
	if err == nil {
		trial.OnTest, trial.Test = test, &test.Metrics
	}
	return err
}

func (r runner) save(result Result) error {
	if r.dir == "" {
		return nil
	}
	if err := graph.Save(result.Model, filepath.Join(r.dir, graph.FileName)); err != nil || result.Test == nil {
		return err
	}
	return writeJSON(filepath.Join(r.dir, TestFile), result.Test.Record())
}
