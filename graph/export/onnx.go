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
	spec, g := m.Spec(), new(onnx.Graph)
	cannot := func(why error) error { return fmt.Errorf("the model %s cannot be written as ONNX: %w", spec.Name, why) }
	front, ok := m.(graph.Exportable)
	if !ok {
		return cannot(errors.New("its front end has no translation: choose a format for its weights, such as .npz"))
	}
	about, err := metadata(m)
	if err != nil {
		return err
	}
	features := front.EncodeONNX(g)
	outputs, err := translate(m, features)
	if err != nil {
		return cannot(err)
	}

	read := readLogits
	if spec.Readout == graph.Axis {
		read = readAxis
	}
	logits, confidence, angle := read(outputs)
	if blank := features.Blank; blank.Exists() {
		logits, confidence, angle = blank.Unsqueeze(1).Where(0, logits), blank.Where(0, confidence), blank.Where(math.NaN(), angle)
	}
	g.Output("probabilities", logits.Op("Softmax"), "N", len(spec.Classes))
	g.Output("confidence", confidence, "N")
	if data.Oriented(spec.Classes) {
		g.Output("angle", angle, "N")
	}
	_, err = w.Write(g.Encode(spec.Name, about))
	return err
}

// readLogits is [graph.Spec.Read] for [graph.Logits].
func readLogits(outputs onnx.Value) (logits, confidence, angle onnx.Value) {
	class := outputs.Op("ArgMax", onnx.Attr("axis", 1), onnx.Attr("keepdims", 0))
	tied := outputs.Eq(outputs.Greatest(1).Unsqueeze(1)).Cast(onnx.Float).Sum(1).Gt(1)
	return outputs, tied.Where(0, outputs.Op("Softmax").Greatest(1)), tied.Where(math.NaN(), class.Cast(onnx.Float).Mul(45))
}

// readAxis is [graph.Spec.Read] for [graph.Axis].
func readAxis(outputs onnx.Value) (logits, confidence, angle onnx.Value) {
	x, y, oriented, within := outputs.At(1, 0), outputs.At(1, 1), outputs.At(1, 2), outputs.At(1, 3)
	doubled := y.Div(x.Abs().Max(1e-30)).Op("Atan") // ONNX has no atan2
	doubled = x.Lt(0).Where(doubled.Mul(-1).Add(math.Pi), doubled)
	hundredths := doubled.Mul(9000/math.Pi).Op("Round").Add(18000).Op("Mod", 18000, onnx.Attr("fmod", 1))
	confidence = oriented.Op("Sigmoid").Mul(within.Op("Sigmoid"))
	a, b := doubled.Op("Cos").Mul(confidence).Mul(graph.Sharpness), doubled.Op("Sin").Mul(confidence).Mul(graph.Sharpness)
	return onnx.Stack(1, a, b, a.Mul(-1), b.Mul(-1)), confidence, oriented.Gt(0).Where(hundredths.Div(100), math.NaN())
}
