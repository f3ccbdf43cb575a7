package export

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/layers/op/onnx"
)

// translate writes m's graph in ONNX, for any number of images. What depends
// on the weights alone is computed here, and stored.
func translate(m graph.Model, f onnx.Features) (onnx.Value, error) {
	t, err := newTrace(m, f.Length)
	if err != nil {
		return onnx.Value{}, err
	}
	var fixed G.Nodes
	for _, x := range t.nodes {
		if !t.varies[x] {
			fixed = append(fixed, x)
		}
	}
	folded, err := op.Compile(fixed, nil)
	if err != nil {
		return onnx.Value{}, err
	}

	values := inputs(t.Pass, f)
	images := values[t.Inputs[0]]
	g := images.Graph()
	value := func(x *G.Node) onnx.Value {
		if _, ok := values[x]; ok {
			return values[x]
		}
		name, ok := pathOf(x)
		if !ok {
			name = "folded"
		}
		data, shape := folded.Floats(x), x.Shape().Clone()
		if !t.perImage[x] {
			values[x] = g.Weights(name, data, shape...)
		} else {
			shape[0] /= batch
			repeats := append([]any{images.Dim(0)}, slices.Repeat([]any{1}, len(shape)-1)...)
			values[x] = g.Weights(name, data[:len(data)/batch], shape...).Op("Tile", g.List(repeats...))
		}
		return values[x]
	}
	for _, x := range t.nodes {
		if !t.varies[x] || slices.Contains(t.Inputs, x) {
			continue
		}
		var in []onnx.Value
		for _, child := range op.Children(x) {
			in = append(in, value(child))
		}
		if values[x], err = op.ToONNX(x, in); err != nil {
			return onnx.Value{}, err
		}
		if path, ok := pathOf(x); ok {
			values[x] = values[x].Named(path)
		}
	}
	return value(t.output), nil
}

// inputs deals the features to the pass's inputs, as [graph.Pass.Load] does.
func inputs(p *graph.Pass, f onnx.Features) map[*G.Node]onnx.Value {
	values, taken := map[*G.Node]onnx.Value{}, map[onnx.Value]int{}
	for _, x := range p.Inputs {
		from, n := f.Floats, x.Shape().TotalSize()/p.Shape.Batch
		if x.Dtype() != G.Float32 {
			from = f.Bytes
		}
		values[x] = from.Op("Flatten").Slice(1, taken[from], taken[from]+n).Batched(x.Shape()...).Named(x.Name())
		taken[from] += n
	}
	return values
}
