package probe_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

func ExampleRecord() {
	img, _ := data.NewPattern("bar").Image()
	stages, _ := probe.Record(avs.Default(), img)
	attention, _ := stages.Find("object/attend/edges")
	values, _ := attention.Floats()
	fmt.Println(attention.Shape(), len(values))
	// Output: [16 16] 256
}

func ExampleTune() {
	sweep, _ := data.NewPattern("grating").Sweep("angle=0:135:45")
	tunings, _ := probe.Tune(avs.Default(), sweep, probe.Answer)
	classes, curves := tunings[0].Curves()
	fmt.Printf("class %s: %.0f\n", classes[1], curves[1])
	// Output: class 45: [0 1 0 0]
}

// meter is a model that knows nothing of probes. It reads an image's first and central pixels.
type meter struct{}

func (meter) Params() []*layers.Param { return nil }
func (meter) Spec() graph.Spec {
	return graph.Spec{Name: "meter", Classes: []string{"corner", "centre"}}
}

func (meter) Encode(img *data.Image, f *graph.Features) error {
	f.Floats = append(f.Floats, float32(img.Pix[0]), float32(img.Pix[img.Height/2*img.Width+img.Width/2]))
	return nil
}

func (meter) Forward(p *graph.Pass) *G.Node {
	gains := layers.Named("fixed", op.Times(op.Constant(p.Graph, []float32{1, 2}, 1, 2), 0.01))
	drive := layers.Named("meter/drive", op.Mul(p.Floats("pixels", 2), gains))
	return G.Must(G.Log(layers.Named("meter/rate", G.Must(G.Sigmoid(drive)))))
}

func TestRecordFindsNamedNodes(t *testing.T) {
	stages, err := probe.Record(meter{}, &data.Image{Width: 2, Height: 1, Channels: 1, Pix: []uint8{100, 150}})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range stages {
		values, _ := s.Floats()
		got = append(got, fmt.Sprintf("%s %d %.3f", s.Path, s.Shape(), values))
	}
	want := []string{"meter/drive [2] [1.000 3.000]", "meter/rate [2] [0.731 0.953]", "probabilities [2] [0.434 0.566]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if _, err := stages.Find("soma"); err == nil || !strings.Contains(err.Error(), "meter/drive, meter/rate") {
		t.Errorf("got %v", err)
	}
}

func TestTuneFollowsTheStimulus(t *testing.T) {
	sweep, _ := data.NewPattern("bar").Sweep("contrast=-0.5:0.5:0.25")
	tunings, err := probe.Tune(meter{}, sweep, "meter/drive")
	if err != nil {
		t.Fatal(err)
	}
	_, curves := tunings[0].Curves()
	for i, contrast := range sweep.Values {
		if math.Abs(curves[0][i]-1.27) > 1e-5 || math.Abs(curves[1][i]-0.02*(127+128*contrast)) > 1e-5 {
			t.Errorf("at contrast %v: %v and %v", contrast, curves[0][i], curves[1][i])
		}
	}
}

func TestMeanAndLabel(t *testing.T) {
	s := probe.Array("s", []float32{0, 1, 2, 3, 4, 5, 6, 7}, probe.Numbered("a", 2), probe.Numbered("b", 2),
		probe.Numbered("c", 2))
	if mean, _ := s.Mean("b").Floats(); !slices.Equal(mean, []float32{1, 2, 5, 6}) || s.Label(6) != "1 1 0" {
		t.Errorf("got %v and %q", mean, s.Label(6))
	}
	s.Width, s.Height = 1<<13, 1<<13
	if _, err := s.Floats(); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}
