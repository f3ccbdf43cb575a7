package export

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

var oddClasses = []string{`"quoted"`, `<b>a&b</b>`, `\N\`, "=1+1", "猫", "two\nlines"}

func saved(t *testing.T, m graph.Model, dir, extension string) string {
	t.Helper()
	path := filepath.Join(dir, "model"+extension)
	if err := Save(m, path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPythonReadsEveryFormat(t *testing.T) {
	m, dir := paper(oddClasses, func(*avs.PaperSettings) {}), t.TempDir()
	for _, extension := range Extensions() {
		saved(t, m, dir, extension)
	}
	var got struct {
		Classes []string
		Weights map[string][]float32
	}
	if err := json.Unmarshal(python(t, "load.py", dir), &got); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(got.Classes, oddClasses) {
		t.Errorf("the classes are %q", got.Classes)
	}
	for _, p := range m.Params() {
		if !slices.Equal(got.Weights[p.Path], p.Data()) {
			t.Errorf("%s differs", p.Path)
		}
	}
}

func TestCSV(t *testing.T) {
	m := toy{params: []*layers.Param{
		{Path: "=a,b", Value: op.Tensor([]float32{1, 0.1, -3, 4e-9}, 2, 2)},
		{Path: "c", Value: op.Tensor([]float32{5, 6}, 2)},
	}}
	want := `tensor,axis0,axis1,value
"'=a,b",0,0,1
"'=a,b",0,1,0.1
"'=a,b",1,0,-3
"'=a,b",1,1,4e-09
c,0,,5
c,1,,6
`
	if got := must(os.ReadFile(saved(t, m, t.TempDir(), ".CSV"))); string(got) != want {
		t.Errorf("got\n%s", got)
	}
}

func TestGraphvizShowsText(t *testing.T) {
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not installed")
	}
	path := saved(t, paper(oddClasses, func(*avs.PaperSettings) {}), t.TempDir(), ".dot")
	svg, shown := xml.NewDecoder(strings.NewReader(string(must(exec.Command("dot", "-Tsvg", path).Output())))), ""
	for token, err := svg.Token(); !errors.Is(err, io.EOF); token, err = svg.Token() {
		if text, ok := must(token, err).(xml.CharData); ok {
			shown += string(text)
		}
	}
	for _, want := range slices.Concat(oddClasses[:5],
		[]string{"two\uFFFDlines", "dendrite/soma", "q [8, 9]", "[N, 3, 512]"}) {
		if !strings.Contains(shown, want) {
			t.Errorf("the drawing does not show %q", want)
		}
	}
}

func TestStagesHoldEachParameterOnce(t *testing.T) {
	m := must(avs.NewBank(avs.TextureDefaults(), data.Orientations(), 1))
	var held []*layers.Param
	for _, s := range stages(must(newTrace(m, 1<<13)), m.Params()) {
		held = append(held, s.params...)
	}
	if len(held) != len(m.Params()) || len(union(nil, held)) != len(held) {
		t.Errorf("the stages hold %d parameters of %d", len(held), len(m.Params()))
	}
}

func TestFailureLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	dense := layers.NewDense("dense", rand.New(rand.NewPCG(1, 1)), 12, false, 5) // too narrow for its input
	path := saved(t, paper(oddClasses, func(*avs.PaperSettings) {}), dir, ".onnx")
	before := must(os.ReadFile(path))
	if Save(toy{dense.Params(), func(x *G.Node) *G.Node { return dense.Apply(x) }}, path) == nil {
		t.Error("a broken model was saved")
	}
	if !slices.Equal(before, must(os.ReadFile(path))) || len(must(os.ReadDir(dir))) != 1 {
		t.Error("the folder changed")
	}
}
