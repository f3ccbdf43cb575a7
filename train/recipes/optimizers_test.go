package recipes_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/lrc"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

func TestOnlyANewSheetIsDampedForPlainDescent(t *testing.T) {
	damped := func(j *recipes.Job, optimizers ...string) bool {
		for _, name := range optimizers {
			must(0, j.SetOptimizer(name))
		}
		return j.Settings.(*lrc.Settings).Damped
	}
	fresh, saved := must(recipes.NewJob("lrc")), must(recipes.Default().FineTune("testdata/v1/lrc.safetensors", ""))
	if !damped(fresh, "sgd") || damped(fresh, "momentum", "adam") || damped(saved, "sgd") {
		t.Errorf("the new job has %+v, and the saved one %+v", fresh.Settings, saved.Settings)
	}
}

func TestSearchesLearnBars(t *testing.T) {
	for _, name := range []string{"lbfgs", "cmaes", "de", "pso", "bbo", "ga"} {
		if score := must(smallJob(200, "optimizer="+name, "epochs=16", "batch=32").Train()).Test; score.Accuracy < 0.8 {
			t.Errorf("%s: %v", name, score)
		}
	}
}

func TestAPopulationsWeightsDoNotRunAway(t *testing.T) {
	largest := func(assignments ...string) (w float32) {
		job := smallJob(20, append([]string{"optimizer=de", "population=12", "epochs=400"}, assignments...)...)
		for _, p := range must(job.Train()).Model.Params() {
			w = max(w, slices.Max(p.Data()), -slices.Min(p.Data()))
		}
		return w
	}
	if usual, free := largest(), largest("decay=0"); usual > free/2 {
		t.Errorf("the largest weight is %v, and %v with no decay", usual, free)
	}
}

func TestWrongConstantsAreExplained(t *testing.T) {
	for assignments, want := range map[string]string{
		"population=20":                       "it belongs to cmaes, de, pso, bbo, ga; adam has the constants beta1",
		"optimizer=sgd momentum=0.5":          "it belongs to momentum; sgd has no constants",
		"optimizer=de lr=0.1":                 "de chooses its own steps, and has the constants population",
		"optimizer=lbfgs schedule=step":       "schedule cannot apply",
		"optimizer=de population=3":           "outside 4 to",
		"optimizer=de population=20.5":        "not a whole number",
		"optimizer=de crossover=NaN":          "outside 0 to 1",
		"optimizer=de crossover=high":         `"high" is not a value like`,
		"beta1=1":                             "outside 0 to",
		"optimizer=ga elites=8 population=8":  "no room for children",
		"optimizer=ga elites=90 mutation=0.1": "no room for children",
	} {
		job := smallJob(10)
		var err error
		for a := range strings.FieldsSeq(assignments) {
			err = errors.Join(err, job.Set(a))
		}
		if err = errors.Join(err, job.Check()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", assignments, err)
		}
	}
	if err := smallJob(10, "optimizer=ga", "elites=90", "population=100").Check(); err != nil {
		t.Errorf("the order of constants matters: %v", err)
	}
	if err := must(recipes.NewJob("lissom")).Set("momentum=0.5"); !errors.Is(err, train.ErrNotApplicable) {
		t.Errorf("a model with its own rule gave %v", err)
	}
}

func TestConstantsBelongToOneJobAndOptimizer(t *testing.T) {
	job := smallJob(10, "optimizer=de", "population=8")
	other := *job
	must(0, other.Set("population=9"))
	if job.Config.Constants["population"] != 8 {
		t.Error("a copy of the job changed it")
	}
	if must(0, job.Set("optimizer=adam")); !reflect.DeepEqual(job.Config, smallJob(10).Config) {
		t.Errorf("another optimizer left %+v", job.Config)
	}
}

func TestConstantsAreSavedAndResumed(t *testing.T) {
	job, whole, broken := smallJob(50, "optimizer=de", "population=6", "epochs=5"), t.TempDir(), t.TempDir()
	must(job.Run(t.Context(), whole, nil))
	config := string(must(os.ReadFile(filepath.Join(whole, recipes.ConfigFile))))
	if !strings.Contains(config, `"population": 6`) || !strings.Contains(config, `"crossover"`) {
		t.Errorf("config.json is %s", config)
	}
	if read := must(recipes.Default().ReadRun(whole)); !reflect.DeepEqual(read.Config, job.Config) {
		t.Errorf("it is read as %+v", read.Config)
	}
	ctx, stop := context.WithCancel(t.Context())
	_, err := job.Run(ctx, broken, func(trainer *train.Trainer) {
		if done, _ := trainer.Progress(); done == 2 {
			stop()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	must(recipes.Default().Resume(t.Context(), broken, nil))
	if !bytes.Equal(modelBytes(broken), modelBytes(whole)) {
		t.Error("the resumed run differs")
	}

	tuning := must(recipes.Default().FineTune(filepath.Join(whole, graph.FileName), ""))
	must(0, tuning.Set("optimizer=de"))
	if spread := tuning.Config.Constants["spread"]; spread != job.Constants()[1].Get()/10 {
		t.Errorf("fine-tuning has a spread of %v", spread)
	}
}
