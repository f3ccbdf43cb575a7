package export

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/onnx"
	"github.com/striate/striate/layers/op"
)

// translate writes m's graph in ONNX, for any number of images. What depends
// on the weights alone is computed here, and stored.
func translate(m graph.Model, f onnx.Features, images onnx.Value) (onnx.Value, error) {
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

	g, values := images.Graph(), inputs(t.Pass, f)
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
		kind, ints := kindOf(x)
		if translations[kind] == nil {
			return onnx.Value{}, fmt.Errorf("its op %s has no translation", x.Op())
		}
		s := step{shape: x.Shape(), ints: ints}
		for _, in := range op.Children(x) {
			s.in, s.shapes = append(s.in, value(in)), append(s.shapes, in.Shape())
		}
		values[x] = translations[kind](s)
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
		values[x] = batched(from.Op("Flatten").Slice(1, taken[from], taken[from]+n), x.Shape()...).Named(x.Name())
		taken[from] += n
	}
	return values
}

// kindOf returns an op's row in translations, and its settings. Gorgonia prints its own as in Σ[2] and Aᵀ{0, 2, 1}.
func kindOf(x *G.Node) (kind string, ints []int) {
	if o, ok := op.Of(x); ok {
		return o.Kind, o.Ints
	}
	words := strings.FieldsFunc(x.Op().String(), func(r rune) bool { return strings.ContainsRune("[]{},", r) })
	for _, word := range strings.Fields(strings.Join(words[1:], " ")) {
		n, _ := strconv.Atoi(word)
		ints = append(ints, n)
	}
	return words[0], ints
}
