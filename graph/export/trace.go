package export

import (
	"errors"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers/op"
)

// batch is the number of images in a trace. Gorgonia treats a length of 1 specially.
const batch = 2

// A trace is a model's graph, and what in it would change with the images.
type trace struct {
	*graph.Pass
	output   *G.Node
	nodes    G.Nodes          // inputs first
	varies   map[*G.Node]bool // with the pixels
	perImage map[*G.Node]bool // its first axis grows with the batch
}

// newTrace builds m's graph for images with so many floats. Gorgonia's shapes
// are fixed, so it finds the batch's axes by comparing a graph for one more image.
func newTrace(m graph.Model, floats int) (trace, error) {
	p := graph.NewPass(graph.Shape{Batch: batch, Floats: floats}, false)
	t := trace{Pass: p, output: m.Forward(p), varies: map[*G.Node]bool{}, perImage: map[*G.Node]bool{}}
	t.nodes = op.Sorted(t.output)
	wider := op.Sorted(m.Forward(graph.NewPass(graph.Shape{Batch: batch + 1, Floats: floats}, false)))
	if len(wider) != len(t.nodes) {
		return t, errors.New("its graph changes with the size of the batch")
	}
	elsewhere := map[*G.Node]bool{} // another axis grows
	for i, x := range t.nodes {
		in, shape, other := op.Children(x), x.Shape(), wider[i].Shape()
		t.varies[x] = slices.Contains(p.Inputs, x) || anyOf(in, t.varies)
		t.perImage[x] = !slices.Equal(shape, other)
		elsewhere[x] = t.perImage[x] && (len(shape) != len(other) || !slices.Equal(shape[1:], other[1:]))
		if t.varies[x] && (elsewhere[x] || anyOf(in, elsewhere) || !t.perImage[x]) {
			return t, errors.New("its graph does not keep the batch on the first axis")
		}
	}
	return t, nil
}

func anyOf(nodes G.Nodes, set map[*G.Node]bool) bool {
	return slices.ContainsFunc(nodes, func(x *G.Node) bool { return set[x] })
}

// pathOf is the name that a model gave to x, if it gave one. Gorgonia names the
// other nodes as calls, and constants are named by value or by a serial number.
func pathOf(x *G.Node) (string, bool) {
	name := x.Name()
	return name, !strings.HasSuffix(name, ")") && !strings.HasPrefix(name, "constant ") && !x.IsScalar()
}
