package recipes

import (
	"context"
	"errors"
	"reflect"

	"github.com/sirupsen/logrus"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
)

// clone returns a job whose settings can be suited to other data without changing j's.
func (j *Job) clone() *Job {
	other := *j
	if own := reflect.ValueOf(j.Settings); own.Kind() == reflect.Pointer {
		copied := reflect.New(own.Type().Elem())
		copied.Elem().Set(own.Elem())
		other.Settings = copied.Interface()
	}
	return &other
}

func (j *Job) logFold(fold int) { logrus.Infof("fold %d of %d", fold, j.Folds*max(j.Repeats, 1)) }

// checkFolds refuses, before anything is trained, a job whose folds cannot be made.
func (j *Job) checkFolds(training data.Dataset) (err error) {
	switch {
	case j.Folds == 0:
	case j.Config.Solver != nil:
		err = errors.New("a solver serves one run, so it cannot train folds: add it to the registry's optimizers")
	default:
		_, err = data.Folds(training, j.Folds, j.dataSeed())
	}
	return err
}

// crossValidate scores the job on folds of its training data, or returns nil if it asks for none.
// Each fold settles for itself the settings that are left to the data. It calls starting before each.
func (j *Job) crossValidate(ctx context.Context, starting func(fold int)) (*train.Validation, error) {
	if j.Folds == 0 {
		return nil, nil
	}
	source, err := j.split()
	if err != nil {
		return nil, err
	}
	folded, err := j.redrawn(source.Train, folding)
	if err != nil {
		return nil, err
	}
	done := 0
	fit := func(training data.Dataset) (graph.Model, error) {
		done++
		starting(done)
		fold := j.clone()
		training, err := fold.settle(training)
		if err != nil {
			return nil, err
		}
		m, t, err := fold.trainer(training)
		if err != nil {
			return nil, err
		}
		return m, t.Run(ctx, nil)
	}
	return train.CrossValidate(folded, j.Folds, max(j.Repeats, 1), j.dataSeed(), fit)
}
