package recipes_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/optim"
	"github.com/striate/striate/train/recipes"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func smallJob(count int, assignments ...string) *recipes.Job {
	j := must(recipes.NewJob(avs.PaperName))
	j.Count = count
	for _, a := range assignments {
		must(0, j.Set(a))
	}
	return j
}

func TestEveryOptimizerWorksAtItsDefaults(t *testing.T) {
	for _, name := range optim.Names() {
		if score := must(smallJob(1250, "optimizer="+name).Train()).Test; score.Accuracy < 0.97 {
			t.Errorf("%s: %v", name, score)
		}
	}
}

func modelBytes(dir string) []byte { return must(os.ReadFile(filepath.Join(dir, graph.FileName))) }

func TestRunFolder(t *testing.T) {
	job, root := smallJob(200, "epochs=4", "freeze=network/1"), t.TempDir()
	whole, broken, repeated := filepath.Join(root, "whole"), filepath.Join(root, "broken"),
		filepath.Join(root, "repeated")
	must(job.Run(t.Context(), whole, nil))
	if _, err := job.Run(t.Context(), whole, nil); err == nil || !strings.Contains(err.Error(), "never overwritten") {
		t.Errorf("a second run in the folder gave %v", err)
	}

	ctx, stop := context.WithCancel(t.Context())
	_, err := job.Run(ctx, broken, func(trainer *train.Trainer) {
		if done, _ := trainer.Progress(); done == 5 {
			if _, err := recipes.Default().Resume(t.Context(), broken, nil); err == nil ||
				!strings.Contains(err.Error(), "another process") {
				t.Errorf("sharing the folder gave %v", err)
			}
			stop()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	must(recipes.Default().Resume(t.Context(), broken, nil))
	must(must(recipes.Default().ReadJob(filepath.Join(whole, recipes.ConfigFile))).Run(t.Context(), repeated, nil))
	for _, dir := range []string{broken, repeated} {
		if !bytes.Equal(modelBytes(dir), modelBytes(whole)) {
			t.Errorf("the model in %s differs", dir)
		}
		if lines := bytes.Count(must(os.ReadFile(filepath.Join(dir, recipes.MetricsFile))), []byte("\n")); lines != 4 {
			t.Errorf("%s has %d epochs", dir, lines)
		}
	}
}

func TestFinishedRunIsNotTrainedAgain(t *testing.T) {
	dir := t.TempDir()
	must(smallJob(20, "epochs=1").Run(t.Context(), dir, nil))
	must(0, os.Remove(filepath.Join(dir, recipes.CheckpointFile)))
	if _, err := recipes.Default().Resume(t.Context(), dir, nil); err == nil ||
		!strings.Contains(err.Error(), "has finished") {
		t.Errorf("got %v", err)
	}
}

func TestResumeReplacesNothingWithoutACheckpoint(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{recipes.ConfigFile: `{"model": "avs144"}`, recipes.TestFile: "mine"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	_, err := recipes.Default().Resume(t.Context(), dir, nil)
	if kept := must(os.ReadFile(filepath.Join(dir, recipes.TestFile))); err == nil || string(kept) != "mine" {
		t.Errorf("test.json now holds %s (%v)", kept, err)
	}
}

func TestFailedRunLeavesNoFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	_, err := smallJob(100, "lr=1e30").Run(t.Context(), dir, nil)
	if _, missing := os.Stat(dir); err == nil || missing == nil {
		t.Errorf("error %v, and the folder gave %v", err, missing)
	}
}

func TestFineTuningLearnsAnotherConvention(t *testing.T) {
	job := must(recipes.Default().FineTune(avs.Builtin, ""))
	m, d := must(job.Build(data.Orientations())), tilted{data.Gratings(128, 1)}
	before := must(train.Evaluate(m, d))
	must(train.Fit(m, d, job.Config))
	if after := must(train.Evaluate(m, d)); after.MeanError > 0.8*before.MeanError {
		t.Errorf("before: %v; after: %v", before, after)
	}
}

// tilted draws each label up to 3 degrees toward the nearest axis.
type tilted struct{ data.Dataset }

func (d tilted) Label(i int) data.Label {
	l := d.Dataset.Label(i)
	return data.AngleLabel(l.Name, l.Angle-3*math.Sin(l.Angle*math.Pi/45))
}

func TestBuiltinRecipeIsValid(t *testing.T) {
	if job := must(recipes.Default().ReadJob("../../graph/avs/builtin.json")); job.Model != avs.Name ||
		job.Data != "varied" {
		t.Errorf("got %+v", job)
	}
}
