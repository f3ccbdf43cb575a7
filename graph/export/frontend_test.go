package export

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/layers/op/onnx"
)

// A head is all of a model but its front end: gorgonia's own ops, then one that no package of ours knows.
type head struct {
	w       *layers.Param
	classes []string
	input   *graph.Input
}

func newHead(inputs int, classes ...string) head {
	return head{layers.NewParam("w", rand.New(rand.NewPCG(1, 2)), 0.2, inputs, 3), classes, new(graph.Input)}
}

func (h head) Params() []*layers.Param { return []*layers.Param{h.w} }
func (h head) Spec() graph.Spec {
	return graph.Spec{Name: "head", Classes: h.classes, Shard: 4, Input: h.input}
}

func (h head) apply(x *G.Node) *G.Node {
	z := G.Must(G.Mul(x, h.w.Node(x.Graph())))
	return op.Op{
		Kind: "cube", Shape: z.Shape(),
		Run: func(y []float32, in op.Args) {
			for i, z := range in.Floats(0) {
				y[i] = z * z * z
			}
		},
		ONNX: func(in []onnx.Value) onnx.Value { return in[0].Square().Mul(in[0]) },
	}.Apply(z)
}

type onPixels struct {
	graph.Pixels
	head
}

func (m onPixels) Forward(p *graph.Pass) *G.Node { return m.apply(layers.Flatten(m.Input(p))) }

type onNumbers struct {
	graph.Numbers
	head
}

func (m onNumbers) Forward(p *graph.Pass) *G.Node { return m.apply(m.Input(p)) }

func TestPixelsExportForFree(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	samples := []sample{awkward(r, 4, 4), awkward(r, 16, 8), awkward(r, 2, 2)}
	agree(t, onPixels{graph.Pixels{Size: 4}, newHead(48, "a", "b", "c")}, samples)

	green := onPixels{graph.Pixels{Size: 4, Crop: true}, newHead(48, "a", "b", "c")}
	green.input.Channel = 2
	agree(t, green, samples)
}

func TestNumbersExportForFree(t *testing.T) {
	rows := sample{name: "rows"}
	for _, row := range [][]float32{{5.1, -3.5, 0, 0.2}, {0.01, 2, 9, -4}, {1, 1, 1, 1}} {
		rows.images = append(rows.images, data.FromFloats(4, 1, 1, row))
	}
	m := onNumbers{graph.Numbers{Count: 4}, newHead(4, "a", "b", "c")}
	m.input.Stored = true
	agree(t, m, []sample{rows})
	if err := writeDOT(io.Discard, m); err != nil {
		t.Error(err)
	}

	// Without classes, the file gives the graph's own outputs.
	m.classes = nil
	got, w := runONNX(t, encoded(t, m), []sample{rows}).output(t, 0, "outputs"), m.w.Data()
	if z := w[0] + w[3] + w[6] + w[9]; len(got) != 9 || !(max(got[6]-z*z*z, z*z*z-got[6]) < 1e-6) {
		t.Errorf("the outputs are %v, and the last row should start with %v", got, z*z*z)
	}
}

func TestNumbersAreCheckedAndNeverStretched(t *testing.T) {
	m := onNumbers{graph.Numbers{Count: 2}, newHead(2, "a", "b", "c")}
	if err := m.Encode(data.FromFloats(3, 1, 1, []float32{1, 2, 3}), new(graph.Features)); err == nil {
		t.Error("three numbers were taken for two")
	}
	_, err := graph.NewPredictor(m).Predict(data.FromFloats(2, 1, 1, []float32{0.5, 7}))
	if err == nil || !strings.Contains(err.Error(), "Stored") {
		t.Errorf("a model that has its numbers stretched got %v", err)
	}
}

// mismatched says in ONNX that it gives other features than it does.
type mismatched struct {
	onNumbers
	says graph.Exportable
}

func (m mismatched) EncodeONNX(g *onnx.Graph) onnx.Features { return m.says.EncodeONNX(g) }

func TestAFrontEndMustFitItsGraph(t *testing.T) {
	for want, says := range map[string]graph.Exportable{
		"no float32 for the input numbers": graph.Pixels{Size: 4},
		"5 floats, but Forward reads 4":    graph.Numbers{Count: 5},
	} {
		m := mismatched{onNumbers{graph.Numbers{Count: 4}, newHead(4, "a", "b", "c")}, says}
		if err := writeONNX(io.Discard, m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
