package recipes_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/dnm"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

func TestAModelOfImagesIsCrossValidated(t *testing.T) {
	j := smallJob(300, "min_steps=300")
	j.Folds = 2
	r := must(j.Train())
	if r.Test != nil || len(r.Folds.Each) != 2 || r.Folds.Each[0].Count+r.Folds.Each[1].Count != 300 ||
		r.Folds.Scores["accuracy"].Mean < 0.6 {
		t.Errorf("test %v, folds %v", r.Test, r.Folds)
	}
}

func TestFoldsOfATableResumeExactly(t *testing.T) {
	job := func() *recipes.Job {
		j := must(recipes.NewJob(dnm.Name))
		j.Count, j.Folds, j.Repeats, j.Config.MinSteps = 90, 2, 2, 150
		return j
	}
	whole, dir := must(job().Train()), t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, err := job().Run(ctx, dir, func(t *train.Trainer) {
		if done, _ := t.Progress(); done == 70 {
			stop()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	for range 2 { // the second time, the model has already been trained
		resumed, loaded := must(recipes.Default().Resume(t.Context(), dir, nil)), must(recipes.Load(dir))
		row := must(data.Cells(1, 7).Image(0))
		if !reflect.DeepEqual(resumed.Folds, whole.Folds) ||
			!reflect.DeepEqual(loaded.(*dnm.Model).Rules(), whole.Model.(*dnm.Model).Rules()) ||
			must(graph.Predict(loaded, row))[0].Confidence != must(graph.Predict(whole.Model, row))[0].Confidence {
			t.Errorf("resumed: %v\nunbroken: %v", resumed.Folds, whole.Folds)
		}
	}
	if each := whole.Folds.Each; len(each) != 4 || reflect.DeepEqual(each[:2], each[2:]) {
		t.Errorf("the repeats are %v", each)
	}
}
