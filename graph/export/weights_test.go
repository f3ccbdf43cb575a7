package export

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
)

// unusual is a model with all that a file must keep beside the weights.
func unusual() graph.Model {
	m := paper(oddClasses, func(s *avs.PaperSettings) { s.K, s.Threshold = 7, 12 })
	*m.Spec().Input = graph.Input{Channel: 2, ChannelName: "green", Scale: data.Scale{Black: 10, White: 4000}}
	return m
}

func checkLoads(t *testing.T, path string, want graph.Model) {
	t.Helper()
	got, err := avs.LoadPaper(path)
	if err != nil {
		t.Error(err)
	} else if !reflect.DeepEqual(must(graph.Pack(got)), must(graph.Pack(want))) {
		t.Errorf("%s gives another model", filepath.Base(path))
	}
}

func TestWeightsComeBack(t *testing.T) {
	for _, extension := range []string{".npz", ".json", ".NPZ"} {
		checkLoads(t, saved(t, unusual(), t.TempDir(), extension), unusual())
	}
}

func TestWeightsEditedInNumPy(t *testing.T) {
	m, dir := unusual(), t.TempDir()
	saved(t, m, dir, ".npz")
	saved(t, m, dir, ".json")
	python(t, "edit.py", dir)
	w := m.Params()[0].Data()
	for i := range w {
		w[i] = float32(i - 30)
	}
	good := must(filepath.Glob(filepath.Join(dir, "good-*")))
	if len(good) != 17 {
		t.Errorf("the script wrote %q", good)
	}
	for _, path := range good {
		checkLoads(t, path, m)
	}

	const notFinite = `"dendrite/synapse/w" holds NaN, or a number too large for float32, at [1 2]`
	for name, want := range map[string]string{
		"name":     `unknown tensor "dendrite/synapse/W": choose from dendrite/synapse/w,`,
		"shape":    "dendrite/synapse/w has shape [9 8], but the model needs [8 9]",
		"nan":      notFinite,
		"large":    notFinite,
		"infinite": notFinite,
		"missing":  "dendrite/synapse/w, of shape [8 9], is not in the file",
		"complex":  "not real numbers",
		"pickled":  `array "arr_0"`,
		"bare":     "does not say of which model",
	} {
		paths := must(filepath.Glob(filepath.Join(dir, name+".*")))
		if len(paths) == 0 {
			t.Errorf("the script wrote no %s", name)
		}
		for _, path := range paths {
			if _, err := avs.LoadPaper(path); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v", filepath.Base(path), err)
			}
		}
	}

	filled := unusual()
	if err := must(graph.ReadFile(filepath.Join(dir, "bare.npz"))).Fill(filled); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(filled.Params()[0].Data(), w) {
		t.Error("bare weights did not fill a model")
	}
}

func FuzzEditedWeights(f *testing.F) {
	f.Add([]byte(`{"tensors": {"a": {"shape": [2, 1], "data": [[1], [NaN]]}}}`))
	f.Add([]byte(`{"tensors": {"a": {"shape": [-1, -1, 0], "data": null}}, "format": 1}`))
	for _, extension := range []string{".npz", ".json"} {
		path := filepath.Join(f.TempDir(), "model"+extension)
		must(0, Save(unusual(), path))
		f.Add(must(os.ReadFile(path)))
	}
	f.Fuzz(func(t *testing.T, contents []byte) {
		for _, name := range []string{"model.npz", "model.json"} {
			path := filepath.Join(t.TempDir(), name)
			must(0, os.WriteFile(path, contents, 0o666))
			if _, err := avs.LoadPaper(path); err != nil && !strings.Contains(err.Error(), path) {
				t.Errorf("the error does not name the file: %v", err)
			}
		}
	})
}
