package recipes_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train/recipes"
)

// testdata has a folder for each format version, as a release wrote it. Files in
// them are never changed: model files with their answers for the image there, and
// runs that were interrupted.
func TestSavedModelsGiveTheirAnswers(t *testing.T) {
	answers := must(filepath.Glob("testdata/v*/*.answer.json"))
	if len(answers) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range answers {
		var want struct {
			Confidence    float64
			Probabilities map[string]float64
		}
		must(0, json.Unmarshal(must(os.ReadFile(path)), &want))
		m := must(recipes.Load(strings.TrimSuffix(path, ".answer.json") + ".safetensors"))
		image := must(filepath.Glob(filepath.Join(filepath.Dir(path), "image.*")))[0]
		got := must(graph.Predict(m, must(m.Spec().Input.Reader().Read(image))))[0]
		for i, class := range m.Spec().Classes {
			if math.Abs(float64(got.Probabilities[i])-want.Probabilities[class]) > 1e-4 ||
				math.Abs(got.Confidence-want.Confidence) > 1e-3 {
				t.Errorf("%s: got %+v", path, got)
			}
		}
	}
}

func TestSavedSettingsKeepTheirOldDefaults(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, recipes.ConfigFile)
	must(0, os.WriteFile(path, []byte(`{"model": "hmax", "settings": {"sigma": 0.14}}`), 0o666))
	run, fresh := must(recipes.Default().ReadRun(dir)), must(recipes.Default().ReadJob(path))
	if a, b := run.Settings.(*hmax.Settings), fresh.Settings.(*hmax.Settings); a.Margin != 0 || b.Margin == 0 {
		t.Errorf("the run has %+v, and a new job from its file %+v", a, b)
	}
	if s := must(recipes.Default().ReadJob("testdata/v1/run/config.json")).Settings.(*avs.PaperSettings); s.Adapt {
		t.Errorf("an old run is repeated with %+v", s)
	}
}

func TestSavedRunsResume(t *testing.T) {
	for _, saved := range must(filepath.Glob("testdata/v*/run*")) {
		dir := t.TempDir()
		must(0, os.CopyFS(dir, os.DirFS(saved)))
		if r := must(recipes.Default().Resume(t.Context(), dir, nil)); r.Test != nil && r.Test.Accuracy < 0.97 ||
			len(r.History) == 0 {
			t.Errorf("%s: %v", saved, r.Test)
		}
	}
}

const fixture = "testdata/v1/avs144.safetensors"

func TestBadFilesSayWhatIsWrong(t *testing.T) {
	good, path := must(os.ReadFile(fixture)), filepath.Join(t.TempDir(), "model.safetensors")
	edited := func(edit func(f *graph.File)) []byte {
		f := must(graph.ReadFile(fixture))
		edit(f)
		must(0, f.Write(path))
		return must(os.ReadFile(path))
	}
	with := func(key, value string) []byte { return edited(func(f *graph.File) { f.Metadata[key] = value }) }
	flipped := bytes.Clone(good)
	flipped[len(flipped)-7] ^= 1
	for want, contents := range map[string][]byte{
		"is empty":                        nil,
		"not in the safetensors":          []byte("\x89PNG\r\n\x1a\n and so on"),
		"truncated: it ends inside its h": good[:100],
		"truncated: it ends inside its t": good[:len(good)-1],
		"damaged: its checksum":           flipped,
		"damaged: invalid character":      bytes.Replace(good, []byte(`":{`), []byte(`"!{`), 1),
		"from another program":            with("format", "pt"),
		"version 99 is newer":             with("version", "99"),
		`unknown model "v1"`:              with("model", "v1"),
		"damaged: setting branches":       with("settings", `{"branches":1000000000}`),
		"dendrite/synapse/w has shape [8 9], but the model needs [12 9]": with("settings", `{"branches":3}`),
		"network/0/b, of shape [16], is not in the file": edited(func(f *graph.File) {
			delete(f.Tensors, "network/0/b")
		}),
		"holds NaN": edited(func(f *graph.File) {
			f.Put([]*layers.Param{{Path: "network/1/b", Value: op.Tensor([]float32{0, float32(math.NaN()), 0, 0}, 4)}})
		}),
	} {
		must(0, os.WriteFile(path, contents, 0o666))
		if _, err := recipes.Load(path); err == nil || !strings.Contains(err.Error(), want) ||
			!strings.HasPrefix(err.Error(), path) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSmallFileCannotAskForALargeModel(t *testing.T) {
	for model, settings := range map[string]string{
		"cnn4":   `{"size":512}`,
		"lissom": `{"sheet":200}`,
		"gcal":   `{}`,
		"hmax":   `{"prototypes":4000}`,
	} {
		f := must(graph.ReadFile(fixture))
		f.Metadata["model"], f.Metadata["settings"] = model, settings
		if _, err := recipes.Default().Restore(f); err == nil ||
			!strings.Contains(err.Error(), "its settings call for") {
			t.Errorf("%s: got %v", model, err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	// Without its checksum, a changed file gets further.
	f.Add(bytes.Replace(must(os.ReadFile(fixture)), []byte("checksum"), []byte("comments"), 1))
	f.Fuzz(func(t *testing.T, contents []byte) {
		file, err := graph.Decode("fuzz", bytes.NewReader(contents))
		if err == nil {
			var m graph.Model
			if m, err = recipes.Default().Restore(file); err == nil {
				_, err = graph.Predict(m, data.NewImage(8, 8, 3))
			}
		}
		if err != nil && strings.Contains(err.Error(), "runtime error") {
			t.Fatal(err)
		}
	})
}

func TestAnOldRunOfAVSIsRepeatedAsItWas(t *testing.T) {
	typed := filepath.Join(t.TempDir(), recipes.ConfigFile)
	must(0, os.WriteFile(typed, []byte(`{"model": "avs", "settings": {"somas": 2}, "train": {"epochs": 2}}`), 0o666))
	for path, want := range map[string]string{"testdata/v1/run-avs/config.json": "avs-bank", typed: "avs"} {
		if job := must(recipes.Default().ReadJob(path)); job.Model != want {
			t.Errorf("%s trains %s", path, job.Model)
		}
	}
}
