package dnm

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/view"
	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train"
)

var _ interface {
	train.Calibrator
	train.Pruner
	train.Scorer
	graph.Exportable
	view.Provider
} = (*Model)(nil)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func fit(d data.Dataset, s Settings, seed uint64) *Model {
	must(0, s.Suit(d))
	m, c := must(New(s, d.Classes(), seed)), train.Defaults()
	c.Rate, c.Batch = 0.03, 32
	must(train.Fit(m, d, c))
	return m
}

var cells = sync.OnceValue(func() *Model { return fit(data.Cells(1000, 1), Defaults(), 1) })

func tableOf(t *testing.T, text string) data.Dataset {
	path := filepath.Join(t.TempDir(), "t.csv")
	must(0, os.WriteFile(path, []byte(text), 0o666))
	return must(data.ReadTable(path)).Train
}

func TestRulesRecoverThoseOfTheCells(t *testing.T) {
	m, test := cells(), data.Cells(1000, 2)
	got := must(train.Evaluate(m, test))
	// A start may miss one of the three rules for basket cells, which holds a tenth of the rows.
	var accuracies []float64
	for _, m := range []*Model{m, fit(data.Cells(1000, 1), Defaults(), 2), fit(data.Cells(1000, 1), Defaults(), 3)} {
		accuracies = append(accuracies, must(m.Score(test))["rule_accuracy"])
	}
	if got.Accuracy < 0.88 || slices.Min(accuracies) < 0.88 || slices.Max(accuracies) < 0.97 {
		t.Errorf("%v\nthe rules score %v\n%v", got, accuracies, m.Rules().Table())
	}
	// From Go too, the columns may come in any order.
	reversed := slices.Clone(m.Settings.Columns)
	slices.Reverse(reversed)
	if again := must(train.Evaluate(m, must(data.WithColumns(test, reversed)))); !reflect.DeepEqual(again, got) {
		t.Errorf("with the columns reversed: %v", again)
	}
}

func TestForwardIsTheEquation(t *testing.T) {
	m, row := cells(), []float32{210, 0.68, 58, 700}
	sigmoid := func(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }
	w, q, s := m.Dendrite.Synapse.W.Data(), m.Dendrite.Synapse.Q.Data(), m.Settings
	var odds [3]float64
	for class := range odds {
		var membrane float32
		for b := range s.Branches {
			branch := float32(1)
			for j, v := range row {
				x, i := sigmoid(m.scale.gain.Data()[j]*(v-m.scale.centre.Data()[j])), (class*s.Branches+b)*4+j
				branch *= sigmoid(s.K * (w[i]*x - q[i]))
			}
			membrane += branch
		}
		odds[class] = math.Exp(float64(s.SomaGain * membrane))
	}
	for class, got := range must(graph.Predict(m, data.FromFloats(4, 1, 1, row)))[0].Probabilities {
		if want := odds[class] / (odds[0] + odds[1] + odds[2]); math.Abs(float64(got)-want) > 1e-4 {
			t.Errorf("class %d: got %v, want %v", class, got, want)
		}
	}
}

func TestGradientsOfTheRulesLosses(t *testing.T) {
	s := Defaults()
	s.Columns, s.Branches, s.Distances = []string{"a", "b", "c"}, 2, true
	d, g := must(New(s, []string{"x", "y", "z"}, 1)).Dendrite, G.NewGraph()
	x := gradcheck.Random(g, rand.New(rand.NewPCG(1, 2)), "x", 0, 1, 3, 3)
	sharpness, targets := op.Constant(g, []float32{1.5}, 1, 1), op.Constant(g, []float32{0, 0, 1, 0, 2, 0}, 3, 2)
	wrong := op.Reshape(listLoss(d.SharpDrive(x, sharpness), targets), 1, 3)
	gradcheck.Check(t, op.Concat(wrong, d.Comparators(sharpness)), layers.Nodes(g, d.Params())...)
}

// Units, an outlier, a constant column and a rare 1 must not hide a threshold.
func TestRulesAreInTheColumnsOwnUnits(t *testing.T) {
	for _, unit := range []float64{1e-9, 1, 1e12} {
		text := fmt.Sprintf("size,constant,rare,label\n%g,7,0,b\n", 1e9*unit)
		for i := range 200 {
			class, rare := "a", 0
			if i%20 == 0 {
				rare = 1
			}
			if i >= 120 || rare == 1 {
				class = "b"
			}
			text += fmt.Sprintf("%g,7,%d,%s\n", unit*float64(1000+i), rare, class)
		}
		s := Defaults()
		s.Distances, s.Prune = unit < 1, unit > 1
		rules := fit(tableOf(t, text), s, 1).Rules()
		for size, want := range map[float64]string{900: "a", 1115: "a", 1125: "b", 5000: "b"} {
			if rules.Classify([]float32{float32(size * unit), 8, 0}) != want ||
				rules.Classify([]float32{float32(size * unit), 8, 1}) != "b" {
				t.Errorf("unit %g, size %v:\n%v", unit, size, rules.Table())
			}
		}
	}
}

func TestNamesStayTextInTheDrawing(t *testing.T) {
	const name = `<script>&"$x^`
	rules := Rules{{Class: name, When: []Comparison{{Column: name, Above: true, Level: 2.4}}}, {Class: "b"}}
	var svg bytes.Buffer
	must(0, rules.Figure().WriteSVG(&svg))
	var texts []string
	for d := xml.NewDecoder(&svg); ; {
		token, err := d.Token()
		if err != nil {
			break
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, strings.TrimSpace(string(text)))
		}
	}
	if !slices.Contains(texts, name+" > 2.4") || !slices.Contains(texts, name) {
		t.Errorf("%q", texts)
	}
}
