package cli

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/data/table"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/view"
	"github.com/striate/striate/train/experiment"
	"github.com/striate/striate/train/recipes"
)

// An outsider is a model under another name, with views of its own.
type outsider struct{ graph.Model }

func (m outsider) Spec() graph.Spec {
	spec := m.Model.Spec()
	spec.Name, spec.New = "outsider", nil
	return spec
}

func (outsider) Views() []view.View {
	return []view.View{
		{Name: "tuning"},
		{Name: "broken", Figure: func(view.Context) (*plot.Figure, error) { return nil, errors.New("out of ink") }},
		view.Drawing("own/bars", func() *plot.Figure { return plot.Bars("", "", nil, []float64{1}) }),
		{Name: "history", Table: func(c view.Context) (*view.Table, error) {
			t := table.New("epochs")
			t.Add(strings.Repeat("x", len(c.History)))
			return &view.Table{Caption: "a tally", Table: t}, nil
		}},
	}
}

func outsideRegistry() *recipes.Registry {
	r := recipes.Default()
	inner, _ := r.Find("avs144")
	r.Models = append(r.Models, recipes.Recipe{
		Name: "outsider", Data: "thick", Count: 40, Config: inner.Config, Settings: inner.Settings,
		New: func(s any, classes []string, seed uint64) (graph.Model, error) {
			m, err := inner.New(s, classes, seed)
			return outsider{m}, err
		},
		Builtin: func() (*graph.File, error) { return graph.ReadFile("a") },
	})
	misnamed := inner
	misnamed.Name = "misnamed"
	r.Models = append(r.Models, misnamed)
	r.Generators["thick"] = func(n int, seed uint64) data.Dataset { return data.SizedBars(64, 512, n, seed) }
	r.Experiments = append(r.Experiments, experiment.Experiment{
		Name: "outsider/nothing", Summary: "no cells",
		Run: func(*experiment.Lab) (*experiment.Report, error) { return new(experiment.Report), nil },
	})
	return r
}

func TestEveryVerbUsesTheRegistry(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, step := range []struct {
		args string
		code int
		want string
	}{
		{"train -model outsider -optimizer sgd -epochs 3 -out a", 0, "saved outsider"},
		{"inspect a", 0, "lr 0.1 "}, // the optimizer's own, as the recipe has no rates
		{"inspect a", 0, "a: a tally epochs xxx"},
		{"inspect a -json", 0, `"tables":{"history":{"header":["epochs"],"rows":[["xxx"]]}}`},
		{"plot a -only own/bars -format svg", 0, "own-bars.svg"},
		{"plot a -only broken", 1, "a: broken: out of ink"},
		{"plot a -only tuning", 2, "choose from learning, confusion, responses, broken"},
		{"train -model outsider -init builtin -epochs 1 -out b", 0, "saved outsider"},
		{"inspect builtin:outsider", 0, "model outsider"},
		{"inspect builtin:lenet", 1, "builtin:outsider"},
		{"eval -weights b -data thick -n 8 -json", 0, `"count":8`},
		{"generate thick -n 4 -o thick4", 0, "thick4"},
		{"reproduce outsider/nothing", 0, "no cells"},
		{"train -model misnamed -n 8", 1, `is named "avs144"`},
	} {
		var out bytes.Buffer
		code := Main(outsideRegistry(), strings.Fields(step.args), nil, &out, &out)
		if code != step.code || !strings.Contains(strings.Join(strings.Fields(out.String()), " "), step.want) {
			t.Errorf("%s: exit %d, want %d and %q: %s", step.args, code, step.code, step.want, &out)
		}
	}
	if _, err := recipes.Load("a"); err == nil {
		t.Error("adding to one registry changed the default one")
	}
}

func TestPlotAndProbeReplaceOnlyTheirOwnResults(t *testing.T) {
	b := scratch(t)
	for range 2 {
		b.run(0, "plot -only responses -o ours")
		b.run(0, "probe probabilities -o ours/answer.npy")
	}
	b.write("theirs/responses.png", stripes(32, 20))
	b.write("drawn/responses.svg", []byte("<svg/>"))
	b.write("theirs/counts.npy", []byte("\x93NUMPY and so on"))
	for args, kept := range map[string]string{
		"plot -only responses -o theirs":                         "theirs/responses.png",
		"plot -only responses -o drawn":                          "drawn/responses.svg",
		"plot -only responses -image ours/responses.png -o ours": "ours/responses.png",
		"probe probabilities -o theirs/counts.npy":               "theirs/counts.npy",
	} {
		before := b.read(kept)
		if _, stderr := b.run(1, args); !bytes.Equal(b.read(kept), before) {
			t.Errorf("%s replaced %s: %s", args, kept, stderr)
		}
	}
	if _, err := os.Stat("drawn/responses.png"); err == nil {
		t.Error("half of a figure was written")
	}
}

// Green holds one angle, and red and blue another.
func TestEveryVerbShowsAModelItsChannel(t *testing.T) {
	b := scratch(t)
	for i := range 24 {
		angle := 45 * float64(i%4)
		name := filepath.Join("in", data.Orientations()[i%4], fmt.Sprint(i, ".png"))
		b.write(name, twoGratings(24+i, angle, angle+90))
	}
	b.run(0, "train -model avs144 -data in -channel green -holdout 0 -out a")
	b.run(0, "train -init a -data in -holdout 0 -epochs 1 -out b")
	for flags, want := range map[string]float64{"a": 1, "b": 1, "a -channel red": 0} {
		var scored struct{ Accuracy float64 }
		var inspected struct{ Forms []struct{ Accuracy float64 } }
		b.decode("eval -data in -weights "+flags, &scored)
		b.decode("inspect -data in "+flags, &inspected)
		if scored.Accuracy != want || inspected.Forms[0].Accuracy != want {
			t.Errorf("%s: eval gives %v and inspect %v, want %v", flags, scored, inspected, want)
		}
	}
}

func twoGratings(side int, green, others float64) []byte {
	img := data.NewImage(side, side, 3)
	for c, degrees := range []float64{others, green, others} {
		plane, _ := png.Decode(bytes.NewReader(stripes(side, degrees)))
		for i := range img.Plane(c) {
			level, _, _, _ := plane.At(i%side, i/side).RGBA()
			img.Plane(c)[i] = uint8(level >> 8)
		}
	}
	var file bytes.Buffer
	_ = png.Encode(&file, img)
	return file.Bytes()
}
