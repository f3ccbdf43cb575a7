package cli

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"encoding/xml"
	"github.com/striate/striate/train/recipes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A bench is a folder with two small runs, a and b, and generated images.
type bench struct{ *testing.T }

// run checks the exit code, and that a failure says so in one line.
func (b bench) run(code int, args string) (stdout, stderr string) {
	b.Helper()
	var out, errs bytes.Buffer
	got := Main(recipes.Default(), strings.Fields(args), nil, &out, &errs)
	if got != code || code != 0 && strings.Count(errs.String(), "\n") != 1 {
		b.Fatalf("%s: exit %d, want %d: %s", args, got, code, &errs)
	}
	return out.String(), errs.String()
}

func (b bench) decode(args string, record any) {
	b.Helper()
	if out, _ := b.run(0, args+" -json"); json.Unmarshal([]byte(out), record) != nil {
		b.Fatalf("%s: not one line of JSON: %s", args, out)
	}
}

func (b bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func TestWorkbench(t *testing.T) {
	t.Chdir(t.TempDir())
	b := bench{t}
	b.run(0, "train -model avs144 -n 500 -epochs 60 -set threshold=0 -out a")
	b.run(0, "train -model avs144 -n 100 -epochs 1 -set hidden= -optimizer sgd -out b")
	b.run(0, "generate bars -n 4 -o images")
	b.check(os.Rename(filepath.Join("images", "45", "bars-000001.png"), "bar.png"))
	for name, test := range map[string]func(bench){
		"inspect":  inspects,
		"probe":    probes,
		"plot":     plots,
		"refusals": refuses,
	} {
		t.Run(name, func(t *testing.T) { test(bench{t}) })
	}
}

func inspects(b bench) {
	out, _ := b.run(0, "inspect a b")
	out = strings.Join(strings.Fields(out), " ")
	for _, want := range []string{"optimizer adam sgd", "network/0/w [4 16] -", "total 292 144", "epochs 60 1",
		"E AND W", "measured on 100 images"} {
		if !strings.Contains(out, want) {
			b.Errorf("no %q in %s", want, out)
		}
	}

	var eval struct{ Accuracy float64 }
	var record struct {
		Circuit []struct{ Branches []map[string]string }
		Forms   []struct{ Synapses, Accuracy float64 }
	}
	b.decode("eval -weights b -data lines -n 40", &eval)
	b.decode("inspect b/model.safetensors -data lines -n 40", &record)
	if len(record.Circuit[3].Branches[1]) != 9 || record.Forms[0].Synapses != 72 ||
		record.Forms[0].Accuracy != eval.Accuracy {
		b.Errorf("inspect gives %+v, and eval %v", record, eval)
	}

	b.check(os.CopyFS("unfinished", os.DirFS("b")))
	b.check(os.Remove("unfinished/model.safetensors"))
	if out, _ := b.run(1, "inspect absent unfinished"); !strings.Contains(out, "unfinished: synapses") {
		b.Errorf("a bad run stopped the rest: %s", out)
	}
	b.check(os.WriteFile("unfinished/metrics.jsonl", []byte("{"), 0o666))
	if _, says := b.run(1, "inspect unfinished"); !strings.Contains(says, "metrics.jsonl: the file is damaged") {
		b.Error(says)
	}
}

func probes(b bench) {
	if out, _ := b.run(0, "probe -weights a -image bar.png"); !strings.Contains(out, "[3 4 2 9 128 128]") {
		b.Errorf("the list is %s", out)
	}
	var pool struct{ Values []float64 }
	b.decode("probe -weights a -image bar.png pool", &pool)
	b.run(0, "probe -weights a -image bar.png dendrite/soma -o soma.npy")
	file, err := os.ReadFile("soma.npy")
	b.check(err)
	var maps [12][128 * 128]float32
	_, err = binary.Decode(file[len(file)-binary.Size(maps):], binary.LittleEndian, &maps)
	b.check(err)
	for i := range maps {
		sum := 0.0
		for _, v := range maps[i][:] {
			sum += float64(v)
		}
		if math.Abs(sum-pool.Values[i]) > 1e-3*(1+sum) {
			b.Errorf("map %d sums to %v, but the model pools %v", i, sum, pool.Values[i])
		}
	}

	var tuning struct{ Values []float64 }
	b.decode("probe -weights a -sweep angle=0:135:45", &tuning)
	for class := range 4 {
		if curve := tuning.Values[4*class:][:4]; slices.Max(curve) != curve[class] {
			b.Errorf("class %d is tuned as %v", class, curve)
		}
	}
	b.run(0, "probe -weights a -stimulus grating -sweep period=4:8:2 cone cone features -o tuning.npz")
	archive, err := zip.OpenReader("tuning.npz")
	b.check(err)
	defer archive.Close()
	if len(archive.File) != 3 || archive.File[2].Name != "period.npy" {
		b.Errorf("the archive holds %d arrays", len(archive.File))
	}
}

func plots(b bench) {
	out, _ := b.run(0, "plot a b -image bar.png -sweep length=8:16:8 -stage dendrite/branch -format svg")
	for _, name := range []string{"learning", "confusion", "dendrite", "tuning", "responses", "stage-dendrite-branch",
		"comparison"} {
		path := filepath.Join("a", "figures", name+".svg")
		text, err := os.ReadFile(path)
		b.check(err)
		if b.check(xml.Unmarshal(text, new(struct{}))); !strings.Contains(out, path) {
			b.Errorf("%s is not listed", path)
		}
	}
	b.run(0, "plot -only responses,dendrite -o built")
	if files, _ := filepath.Glob("built/*"); len(files) != 4 {
		b.Errorf("the built-in detector gave %q", files)
	}
}

func refuses(b bench) {
	for _, r := range []struct {
		code       int
		args, says string
	}{
		{2, "inspect a -data images -n 5", "-n applies only"},
		{1, "inspect a -data absent", "cannot be measured"},
		{2, "probe -weights a soma", "dendrite/soma"},
		{2, "probe -o all.npy", "one stage"},
		{2, "probe pool -o pool.txt", ".npy or .npz"},
		{2, "probe -image bar.png -sweep angle", "cannot go with"},
		{2, "probe -stimulus spot", "bar, edge, grating"},
		{2, "probe -set size=1", "outside 3 to 4096"},
		{2, "probe -sweep period", "choose from angle"},
		{1, "probe -image absent.png", "absent.png"},
		{1, "probe -weights a -set size=1200 dendrite/synapse -o large.npy", "limit"},
		{2, "plot a -format pdf", "png, svg"},
		{2, "plot a -stage soma", "dendrite/soma"},
		{1, "plot -only learning", "nothing to draw"},
		{1, "plot a -o bar.png", "bar.png"},
	} {
		if _, says := b.run(r.code, r.args); !strings.Contains(says, r.says) {
			b.Errorf("%s says %q, not %q", r.args, says, r.says)
		}
	}
}
