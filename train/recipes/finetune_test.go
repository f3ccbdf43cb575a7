package recipes_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train/recipes"
)

func TestFineTuningIsNotTestedOnWhatWasLearnedBefore(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := 1; i <= 40; i++ {
		putPicture(fmt.Sprintf("in/%d/%d.pgm", i%2, i), i)
		putPicture(fmt.Sprintf("other/%d/%d.pgm", i%2, i), 100+i)
	}
	first := jobOn("cnn4", "in")
	first.Config.Epochs, first.Config.MinSteps = 1, 0
	must(first.Run(t.Context(), "run", nil))
	for _, c := range []struct {
		weights, source string
		seed            uint64
		refused         bool
	}{
		{"run", "in", first.Config.Seed, false},
		{"run", "other", 9, false},
		{"run", "in", 9, true},
		{filepath.Join("run", graph.FileName), "in", 9, true},
	} {
		job := must(recipes.Default().FineTune(c.weights, ""))
		job.Data, job.Config.Seed, job.Config.Epochs, job.Config.MinSteps = c.source, c.seed, 1, 0
		_, err := job.Train()
		if c.refused != (err != nil) || c.refused && !strings.Contains(err.Error(), "were trained on in run") {
			t.Errorf("%+v: %v", c, err)
		}
		_, err = new(recipes.Shared).Run(t.Context(), job, "")
		if c.refused != (err != nil) || c.refused && !strings.Contains(err.Error(), "were trained on in run") {
			t.Errorf("%+v, as a sweep runs it: %v", c, err)
		}
	}
}

func TestFineTuningIsNotRankedOnWhatWasLearnedBefore(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := 1; i <= 40; i++ {
		putPicture(fmt.Sprintf("in/%d/%d.pgm", i%2, i), i)
		putPicture(fmt.Sprintf("other/%d/%d.pgm", i%2, i), 100+i)
	}
	run := func(dir, weights, source string, validation float64, folds int) error {
		job := jobOn("cnn4", source)
		job.Init, job.Validation, job.Folds, job.Config.Epochs, job.Config.MinSteps = weights, validation, folds, 1, 0
		_, err := new(recipes.Shared).Run(t.Context(), job, dir)
		return err
	}
	must(0, run("all", "", "in", 0, 0))
	must(0, run("swept", "", "in", 0.2, 0))
	must(0, run("", "swept", "in", 0.2, 0))
	must(0, run("child", "all", "other", 0.2, 0))
	for name, err := range map[string]error{
		"validation": run("", "all", "in", 0.2, 0),
		"folds":      run("", "all", "in", 0, 2),
		"grandchild": run("", "child", "in", 0.2, 0),
	} {
		if text := fmt.Sprint(err); !strings.Contains(text, "validation images") || !strings.Contains(text, "all: ") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// This generator mislabels all but the job's own seed, so the accuracy shows which seed drew the images.
func TestFineTuningIsScoredOnNewGeneratedImages(t *testing.T) {
	registry := recipes.Default()
	registry.Generators["marked"] = func(n int, seed uint64) data.Dataset {
		if seed == 1 {
			return data.SizedBars(64, 512, n, seed)
		}
		return unoriented{data.SizedBars(64, 512, n, seed)}
	}
	job := must(registry.FineTune(fixture, ""))
	job.Data, job.Count, job.Validation, job.Config.Epochs, job.Config.MinSteps = "marked", 50, 0.2, 1, 0
	trial := must(new(recipes.Shared).Run(t.Context(), job, ""))
	if trial.OnValidation.Count != 8 || trial.OnValidation.Accuracy != 0 {
		t.Errorf("got %v on validation", trial.OnValidation)
	}
	marked := func(d data.Dataset) bool { return d.Label(0).Class < 0 }
	if training, test, err := job.Datasets(); err != nil || marked(training) || !marked(test) {
		t.Errorf("only the training images should be of the job's seed: %v", err)
	}
	job.Folds, job.Validation = 2, 0
	if training, _, err := job.Datasets(); err != nil || marked(training) {
		t.Errorf("a later run may start from the saved model, so it must not learn from the folds' images: %v", err)
	}
	if folds := must(new(recipes.Shared).Run(t.Context(), job, "")).Folds; folds.Scores["accuracy"].Mean != 0 {
		t.Errorf("the folds should be new images, but got %v", folds)
	}
}

type unoriented struct{ data.Dataset }

func (d unoriented) Label(i int) data.Label {
	return data.AngleLabel(d.Dataset.Label(i).Name, math.NaN())
}

// The first release mended a sensor's lines as it read, so its models must not see them, even when saved again.
func TestOnlyOldModelsHaveFaultyLinesMended(t *testing.T) {
	const side, column = 64, 20
	r, clean := rand.New(rand.NewPCG(1, 2)), make([]float32, side*side)
	for i := range clean {
		clean[i] = float32(200 + 50*math.Sin(float64(i/side)) + 5*r.NormFloat64())
	}
	hot := slices.Clone(clean)
	for i := column; i < len(clean); i += side {
		clean[i], hot[i] = clean[i-1], 4000
	}
	seesLine := func(m graph.Model) bool {
		seen := func(values []float32) []uint8 {
			return must(m.Spec().Input.Apply(data.FromFloats(side, side, 1, values))).Pix
		}
		return !slices.Equal(seen(clean), seen(hot))
	}
	savedAgain := func(m graph.Model) graph.Model {
		path := filepath.Join(t.TempDir(), "model")
		must(0, graph.Save(m, path))
		return must(recipes.Load(path))
	}
	for _, name := range []string{"avs144", "hmax", "lenet", "lrc", "lrc-cnn", "retinotopic"} {
		if m := must(recipes.Load("testdata/v1/" + name + ".safetensors")); seesLine(m) || seesLine(savedAgain(m)) {
			t.Errorf("%s sees the hot column", name)
		}
	}
	if m := must(jobOn("lrc-cnn", "").Build([]string{"a", "b"})); !seesLine(m) || !seesLine(savedAgain(m)) {
		t.Error("a new model does not see the line")
	}
}
