package export

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/onnx"
	"github.com/striate/striate/internal/op"
)

// A trace is a model's graph for one shape of batch.
type trace struct {
	*graph.Pass
	nodes  G.Nodes // inputs first, and the output last
	varies map[*G.Node]bool
}

func newTrace(m graph.Model, shape graph.Shape) trace {
	t := trace{Pass: graph.NewPass(shape, false), varies: map[*G.Node]bool{}}
	t.nodes = op.Sorted(m.Forward(t.Pass))
	for _, x := range t.nodes {
		t.varies[x] = slices.Contains(t.Inputs, x) || slices.ContainsFunc(op.Children(x), func(in *G.Node) bool { return t.varies[in] })
	}
	return t
}

// pathOf is the name that a model gave to x, if it gave one.
func pathOf(x *G.Node) (string, bool) {
	return x.Name(), !strings.HasSuffix(x.Name(), ")") // gorgonia names the rest as calls
}

// translate writes m's graph in ONNX, for any number of images. What depends
// on the weights alone is computed here, and stored.
//
// Gorgonia's shapes are fixed, so it traces two sizes of batch: a constant whose
// shape differs between them is one that repeats for each image.
func translate(m graph.Model, f onnx.Features, images onnx.Value) (onnx.Value, error) {
	const batch = 2 // gorgonia treats a length of 1 specially
	t, wider := newTrace(m, graph.Shape{Batch: batch, Floats: f.Length}), newTrace(m, graph.Shape{Batch: batch + 1, Floats: f.Length})
	if !slices.EqualFunc(t.nodes, wider.nodes, alikeButForBatch) {
		return onnx.Value{}, errors.New("its graph does not keep the batch on the first axis")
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
		if !ok || strings.HasPrefix(name, "constant ") { // their numbers differ from run to run
			name = "folded"
		}
		data, shape := folded.Floats(x), x.Shape().Clone()
		if slices.Equal(shape, wider.nodes[slices.Index(t.nodes, x)].Shape()) {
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
	return value(t.nodes[len(t.nodes)-1]), nil
}

func alikeButForBatch(x, y *G.Node) bool {
	a, b := x.Shape(), y.Shape()
	return len(a) == len(b) && (len(a) == 0 || slices.Equal(a[1:], b[1:]))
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
