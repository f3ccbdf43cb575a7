package papers_test

import (
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/train/experiment"
	"github.com/striate/striate/train/recipes"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCellsAreMeasuredAgainWhenTheDataChanges(t *testing.T) {
	t.Chdir(t.TempDir())
	shapes := data.Shapes(13, 1)
	write := func(path string, i int) {
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		f := must(os.Create(path))
		check(t, png.Encode(f, must(shapes.Image(i))))
		check(t, f.Close())
	}
	for i := range 12 {
		write(filepath.Join("pictures", "ab"[i/6:][:1], "012345"[i%6:][:1]+".png"), i)
	}
	measured := func(source string) (cells int) {
		options := experiment.Options{Dir: "out", Quick: true, Seeds: 1, Data: source, Models: []string{"pixels"}}
		options.Progress = func(experiment.Cell) { cells++ }
		must(must(recipes.FindExperiment("hmax/objects")).Reproduce(t.Context(), options))
		return cells
	}
	if first, again := measured("pictures"), measured("./pictures/"); first != 2 || again != 0 {
		t.Errorf("measured %d cells, then %d of the same data", first, again)
	}
	write("pictures/a/0.png", 12)
	if n := measured("pictures"); n != 2 {
		t.Errorf("measured %d cells after a picture changed", n)
	}
	check(t, os.Rename("pictures/a/5.png", "pictures/b/-.png")) // the same pictures in the same order
	if n := measured("pictures"); n != 2 {
		t.Errorf("measured %d cells after a label changed", n)
	}
}

func TestReportsReplaceOnlyReports(t *testing.T) {
	for _, name := range []string{"objects.md", "objects.jsonl", "objects.png"} {
		options := experiment.Options{Dir: t.TempDir(), Quick: true, Seeds: 1, Models: []string{"pixels"}}
		path := filepath.Join(options.Dir, "hmax-quick", name)
		check(t, os.Mkdir(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, []byte("my notes"), 0o666))
		_, err := must(recipes.FindExperiment("hmax/objects")).Reproduce(t.Context(), options)
		if err == nil || !strings.Contains(err.Error(), name) || string(must(os.ReadFile(path))) != "my notes" {
			t.Errorf("%s: %v", name, err)
		}
	}
}
