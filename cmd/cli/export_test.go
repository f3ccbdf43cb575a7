package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/export"
	"github.com/striate/striate/train/recipes"
)

func TestExport(t *testing.T) {
	t.Chdir(t.TempDir())
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	m, err := avs.NewPaper(avs.PaperDefaults(), data.Orientations(), 1)
	check(err)
	check(os.Mkdir("run", 0o777))
	check(graph.Save(m, filepath.Join("run", graph.FileName)))
	check(graph.Save(m, "lone.safetensors"))
	check(os.Link("lone.safetensors", "link.npz"))
	for _, name := range []string{recipes.ConfigFile, recipes.MetricsFile} {
		check(os.WriteFile(filepath.Join("run", name), []byte("{}\n"), 0o666))
	}

	check(os.WriteFile("angles.csv", []byte("file,angle_deg\n"), 0o666))
	check(os.WriteFile("mine.zip", []byte("PK\x03\x04"), 0o666))

	type row struct {
		args string
		code int
		says string
	}
	rows := []row{
		{"-weights run -o run/model.onnx -json", 0, `{"file":"run/model.onnx","model":"avs144"}`},
		{"", 2, "needs -o"},
		{"-o model.pt", 2, ".csv, .dot, .json, .npz, .onnx, .safetensors"},
		{"-weights lone.safetensors -o ./lone.safetensors", 2, "read from"},
		{"-weights lone.safetensors -o link.npz", 2, "read from"},
		{"-weights run -o run/model.safetensors", 2, "read from"},
		{"-weights lone.safetensors -o run/config.json", 2, "belongs to a run"},
		{"-weights run -o angles.csv", 1, "not an earlier result"},
		{"-weights builtin:avs-map -o map.onnx", 0, "wrote avs-map to map.onnx"},
		{"-format bioimageio -o map.zip", 0, "wrote avs-map to map.zip"},
		{"-o map.zip -rgb -author A -author B -license MIT", 0, "wrote avs-map to map.zip"},
		{"-o mine.zip", 1, "not an earlier result"},
		{"-weights run -o map.zip", 1, "avs144 does not"},
		{"-format bioimageio -o map.onnx", 2, "ends in .zip"},
		{"-format keras -o map.zip", 2, "bioimageio, csv"},
		{"-license MIT -o map.onnx", 2, "only for -format bioimageio"},
		{"-weights absent -o model.npz", 1, "absent"},
		{"-weights run -o absent/model.npz", 1, "write absent/model.npz"},
	}
	for _, extension := range export.Extensions() {
		first := row{"-weights run -o out" + extension, 0, "wrote avs144 to out" + extension}
		again := first // An earlier export is replaced, unless it is a model.
		if extension == ".safetensors" {
			again.code, again.says = 1, "never overwritten"
		}
		rows = append(rows, first, again)
	}
	for _, r := range rows {
		var out bytes.Buffer
		code := Main(recipes.Default(), strings.Fields("export "+r.args), nil, &out, &out)
		if code != r.code || !strings.Contains(out.String(), r.says) || strings.Count(out.String(), "\n") != 1 {
			t.Errorf("export %s: exit %d, %q; want %d, %q", r.args, code, &out, r.code, r.says)
		}
	}
	_, err = avs.LoadPaper("out.safetensors")
	check(err)
}
