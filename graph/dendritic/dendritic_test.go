package dendritic_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/dendritic"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func trained(s dendritic.Settings, images int) *dendritic.Model {
	bars, config := data.SmoothBars(images, 1), must(recipes.NewJob(dendritic.Name)).Config
	config.MinSteps = 0
	m := must(dendritic.New(s, bars.Classes(), 1))
	must(train.Fit(m, bars, config))
	return m
}

func TestDefaultsLearnSmoothBars(t *testing.T) {
	m := trained(dendritic.Defaults(), 4000)
	if score := must(train.Evaluate(m, data.SmoothBars(400, 2))); score.Accuracy < 0.98 {
		t.Errorf("accuracy %v", score.Accuracy)
	}
	start := float64(m.Settings.Threshold)
	if on, off := m.Layer.Cells.Thresholds(); math.Abs(on-start) < 1e-3 || math.Abs(off-start) < 1e-3 {
		t.Errorf("the thresholds, %v and %v, were not learned", on, off)
	}
}

func TestEverySettingSurvivesSaving(t *testing.T) {
	s := dendritic.Defaults()
	s.Size, s.Window, s.Stride, s.Somas, s.Branches, s.Tied, s.Loss = 16, 3, 2, 2, 2, true, graph.SquaredError
	s.K, s.SomaGain, s.SomaThreshold, s.Sharpness, s.Distances, s.Prune = 3, 6, 0.7, 2, true, true
	m, path := trained(s, 200), filepath.Join(t.TempDir(), "model.safetensors")
	if err := graph.Save(m, path); err != nil {
		t.Fatal(err)
	}
	bar := must(data.SmoothBars(1, 2).Image(0))
	want, got := must(graph.Predict(m, bar))[0], must(graph.Predict(must(recipes.Load(path)), bar))[0]
	if !slices.Equal(got.Probabilities, want.Probabilities) {
		t.Errorf("loaded, it answers %v, not %v", got.Probabilities, want.Probabilities)
	}
	m.Layer.Cells.Sharpness++
	if err := graph.Save(m, path); err == nil || !strings.Contains(err.Error(), "Sharpness") {
		t.Errorf("saving a changed constant gave %v", err)
	}
}

func TestSettingsThatCannotWork(t *testing.T) {
	for want, change := range map[string]func(*dendritic.Settings){
		"odd side":    func(s *dendritic.Settings) { s.Window = 4 },
		"do not fit":  func(s *dendritic.Settings) { s.Size, s.Window = 16, 17 },
		"two or more": func(s *dendritic.Settings) { s.Somas = 1 },
		"setting k":   func(s *dendritic.Settings) { s.K = 0 },
	} {
		s := dendritic.Defaults()
		change(&s)
		if _, err := dendritic.New(s, []string{"a", "b"}, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
