package data

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/striate/striate/internal/npy"
	"github.com/striate/striate/internal/output"
)

func TestResultsAreNotInputs(t *testing.T) {
	t.Chdir(t.TempDir())
	white := image.NewRGBA(image.Rect(0, 0, 1, 1))
	copy(white.Pix, "\xff\xff\xff\xff")
	var plain, marked, array bytes.Buffer
	err := errors.Join(png.Encode(&plain, white), output.WritePNG(&marked, white), npy.Write(&array, nil, []float32{1}))
	for name, contents := range map[string]string{
		"in/a.png":             plain.String(),
		"in/a.npy":             "\x93NUMPY",
		"in/features.npy":      array.String(),
		"in/renamed.png":       marked.String(),
		"in/old/summary.csv":   "file,page,region,output,error,angle\nin/a.png,1,all,a,,30\n",
		"in/old/a-map.png":     plain.String(),
		"in/old/heat-map.png":  plain.String(),
		"cut/.generating/file": "",
		"cut/45/a.png":         plain.String(),
	} {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(contents), 0o666))
	}
	if err != nil {
		t.Fatal(err)
	}
	for paths, want := range map[string]string{
		"in": "in/a.npy in/a.png in/old/heat-map.png",
		"in/a.png in/renamed.png in/old/a-map.png": "in/a.png",
		"in/renamed.png": "in/renamed.png",
	} {
		var got []string
		for _, f := range Files(strings.Fields(paths)...) {
			got = append(got, filepath.ToSlash(f.Path))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gave %v", paths, got)
		}
	}
	if got := Files("cut"); len(got) != 1 || !errors.Is(got[0].Err, errUnfinished) {
		t.Errorf("a folder that was cut short gave %v", got)
	}
}
