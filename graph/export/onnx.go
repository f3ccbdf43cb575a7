package export

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers/op/onnx"
)

// writeONNX writes the whole model: its front end, its graph and the readout.
func writeONNX(w io.Writer, m graph.Model) error {
	g, err := buildONNX(m)
	if err != nil {
		return fmt.Errorf("the model %s cannot be written as ONNX: %w", m.Spec().Name, err)
	}
	file, err := encodeONNX(g, m)
	if err == nil {
		_, err = w.Write(file)
	}
	return err
}

// encodeONNX returns the file of a graph, with m's metadata.
func encodeONNX(g *onnx.Graph, m graph.Model) ([]byte, error) {
	f, err := graph.Pack(m)
	if err != nil {
		return nil, err
	}
	return g.Encode(m.Spec().Name, f.Metadata), nil
}

func buildONNX(m graph.Model) (*onnx.Graph, error) {
	if m, ok := m.(graph.ExportableMap); ok {
		return buildMap(m, true), nil
	}
	front, ok := m.(graph.Exportable)
	if !ok {
		return nil, errors.New("its front end has no ONNX form: choose a format for its weights, such as .npz " +
			"(a model of your own can embed graph.Pixels or graph.Numbers, or implement graph.Exportable)")
	}
	spec := m.Spec()
	g := &onnx.Graph{Channel: spec.Input.Reader().Channel}
	features := front.EncodeONNX(g)
	t, err := newTrace(m, features.Length)
	if err != nil {
		return nil, err
	}
	outputs, err := translate(t, features)
	if err != nil {
		return nil, err
	}
	if features.Count.Exists() {
		outputs = outputs.Slice(0, 0, features.Count)
	}
	if len(spec.Classes) > 0 {
		answer(spec, outputs, features.Blank)
		return g, nil
	}
	shape := []any{"N"}
	for _, n := range t.output.Shape()[1:] {
		shape = append(shape, n)
	}
	g.Output("outputs", outputs, shape...)
	return g, nil
}

// answer declares the file's outputs as [graph.Spec.Read] gives them.
func answer(spec graph.Spec, outputs, blank onnx.Value) {
	read := readLogits
	if spec.Readout == graph.Axis {
		read = readAxis
	}
	logits, confidence, angle := read(outputs)
	if blank.Exists() {
		logits = blank.Unsqueeze(1).Where(0, logits)
		confidence = blank.Where(0, confidence)
		angle = blank.Where(math.NaN(), angle)
	}
	g := outputs.Graph()
	g.Output("probabilities", logits.Op("Softmax"), "N", len(spec.Classes))
	g.Output("confidence", confidence, "N")
	if data.Oriented(spec.Classes) {
		g.Output("angle", angle, "N")
	}
}

// readLogits reads [graph.Logits], where a tie is no answer. It works on columns, [N, 1], as OpenCV has no vectors.
func readLogits(outputs onnx.Value) (logits, confidence, angle onnx.Value) {
	class := outputs.Op("ArgMax", onnx.Attr("axis", 1))
	best := outputs.Eq(outputs.Op("ReduceMax", []int{1}))
	tied := best.Cast(onnx.Float).Op("ReduceSum", []int{1}).Gt(1)
	confidence = outputs.Op("Softmax").Op("ReduceMax", []int{1})
	angle = class.Cast(onnx.Float).Mul(45)
	return outputs, tied.Where(0, confidence).Reshape(-1), tied.Where(math.NaN(), angle).Reshape(-1)
}

// readAxis reads [graph.Axis].
func readAxis(outputs onnx.Value) (logits, confidence, angle onnx.Value) {
	x, y, oriented, within := outputs.At(1, 0), outputs.At(1, 1), outputs.At(1, 2), outputs.At(1, 3)
	doubled := y.Atan2(x)
	hundredths := doubled.Mul(9000 / math.Pi).Op("Round") // of a degree
	angle = hundredths.Add(18000).Op("Mod", 18000, onnx.Attr("fmod", 1)).Div(100)
	confidence = oriented.Op("Sigmoid").Mul(within.Op("Sigmoid"))
	a := doubled.Op("Cos").Mul(confidence).Mul(graph.Sharpness)
	b := doubled.Op("Sin").Mul(confidence).Mul(graph.Sharpness)
	return onnx.Stack(1, a, b, a.Mul(-1), b.Mul(-1)), confidence, oriented.Gt(0).Where(angle, math.NaN())
}
