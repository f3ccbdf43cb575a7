package export

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/layers/op/onnx"
)

// A translation is a model's graph in ONNX, for any number of images.
type translation struct {
	trace
	graph  *onnx.Graph
	folded *op.Machine // has computed what depends on the weights alone
	values map[*G.Node]onnx.Value
}

// translate returns the outputs of the traced graph, from its front end's features.
func translate(of trace, f onnx.Features) (_ onnx.Value, err error) {
	t := translation{trace: of}
	if t.values, err = inputs(t.Pass, f); err != nil {
		return onnx.Value{}, err
	}
	t.graph = t.values[t.Inputs[0]].Graph()
	if err := t.run(); err != nil {
		return onnx.Value{}, err
	}
	return t.value(t.output), nil
}

// run gives a value to each node that varies and has none.
func (t *translation) run() (err error) {
	fixed := slices.DeleteFunc(slices.Clone(t.nodes), func(x *G.Node) bool { return t.varies[x] })
	if t.folded, err = op.Compile(fixed, nil); err != nil {
		return err
	}
	for _, x := range t.nodes {
		if !t.varies[x] || t.values[x].Exists() {
			continue
		}
		var in []onnx.Value
		for _, child := range op.Children(x) {
			in = append(in, t.value(child))
		}
		y, err := op.ToONNX(x, in)
		if err != nil {
			return err
		}
		if path, ok := pathOf(x); ok {
			y = y.Named(path)
		}
		t.values[x] = y
	}
	return nil
}

// value is x in ONNX. A folded node is stored when it is first wanted.
func (t *translation) value(x *G.Node) onnx.Value {
	if _, ok := t.values[x]; !ok {
		t.values[x] = t.store(x)
	}
	return t.values[x]
}

// store makes a constant of x. If x has a part for each image, it stores the first, and repeats that.
func (t *translation) store(x *G.Node) onnx.Value {
	name, ok := pathOf(x)
	if !ok {
		name = "folded"
	}
	g, data, shape := t.graph, t.folded.Floats(x), x.Shape().Clone()
	if !t.perImage[x] {
		return g.Weights(name, data, shape...)
	}
	shape[0] /= batch
	repeats := slices.Repeat([]any{1}, len(shape))
	repeats[0] = t.values[t.Inputs[0]].Dim(0)
	return g.Weights(name, data[:len(data)/batch], shape...).Op("Tile", g.List(repeats...))
}

// inputs deals the features to the pass's inputs, as [graph.Pass.Load] does.
func inputs(p *graph.Pass, f onnx.Features) (map[*G.Node]onnx.Value, error) {
	values := map[*G.Node]onnx.Value{}
	var bytes, floats int // taken so far, from each image
	for _, x := range p.Inputs {
		from, taken := f.Floats, &floats
		if x.Dtype() != G.Float32 {
			from, taken = f.Bytes, &bytes
		}
		if !from.Exists() {
			return nil, fmt.Errorf("EncodeONNX gives no %v for the input %s", x.Dtype(), x.Name())
		}
		n := x.Shape().TotalSize() / p.Shape.Batch
		part := from.Op("Flatten").Slice(1, *taken, *taken+n)
		values[x] = part.Batched(x.Shape()...).Named(x.Name())
		*taken += n
	}
	if floats != f.Length {
		return nil, fmt.Errorf("EncodeONNX gives a Length of %d floats, but Forward reads %d", f.Length, floats)
	}
	return values, nil
}
