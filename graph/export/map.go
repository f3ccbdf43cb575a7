package export

import (
	"maps"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/layers/op/onnx"
)

// mapOpset is the newest that ONNX Runtime 1.13 runs, on which the Java library behind Fiji's deepImageJ draws.
const mapOpset = 17

// buildMap returns the graph of a map's angle and confidence, and of its cells if they are wanted.
func buildMap(m graph.ExportableMap, cells bool) *onnx.Graph {
	g := &onnx.Graph{Opset: mapOpset}
	out := m.MapONNX(g.Input("image", onnx.Float, "N", "H", "W", "C"), translateFrom)
	g.Output("angle", out.Angle, "N", "H", "W")
	g.Output("confidence", out.Confidence, "N", "H", "W")
	if cells {
		g.Output("lengths", out.Lengths, "N", "rows", "columns", orientation.CellBins)
		g.Output("origin", out.Origin, "N", 2)
	}
	return g
}

// translateFrom is a [graph.Translator]. It panics, as building a graph does.
func translateFrom(given map[*G.Node]onnx.Value, wanted ...*G.Node) (values []onnx.Value) {
	t := translation{values: maps.Clone(given)}
	t.varies = map[*G.Node]bool{}
	for x, value := range given {
		t.varies[x], t.graph = true, value.Graph()
	}
	// The nodes that are wanted, and those that they need, back to the given ones.
	all, needed := op.Sorted(wanted...), map[*G.Node]bool{}
	for _, x := range slices.Backward(all) {
		if needed[x] = needed[x] || slices.Contains(wanted, x); needed[x] && !t.varies[x] {
			for _, child := range op.Children(x) {
				needed[child] = true
			}
		}
	}
	t.nodes = slices.DeleteFunc(all, func(x *G.Node) bool { return !needed[x] })
	for _, x := range t.nodes {
		t.varies[x] = t.varies[x] || anyOf(op.Children(x), t.varies)
	}
	if err := t.run(); err != nil {
		panic(err)
	}
	for _, x := range wanted {
		values = append(values, t.value(x))
	}
	return values
}
