// Package probe measures any model as a physiologist would: it records each
// stage's response to an image, and its tuning to a swept stimulus.
//
// The stages are the nodes of the model's graph that were named with
// layers.Named and depend on the image, then "probabilities". A [Mapper] has more.
package probe

import (
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers/op"
)

// Answer is the path of every model's last stage: each class's probability.
const Answer = "probabilities"

// A Mapper is a model that knows more of its stages than its graph shows.
type Mapper interface {
	// MapStages is given the stages of the graph for an image. It returns them
	// with any labels and layouts that it knows, and with those of its front end.
	MapStages(img *data.Image, inGraph Stages) (Stages, error)
}

// Record shows the model an image, and returns all its stages.
func Record(m graph.Model, img *data.Image) (Stages, error) { return (&recorder{model: m}).record(img) }

// A recorder keeps its graph while the images' features have one shape.
type recorder struct {
	model   graph.Model
	pass    *graph.Pass
	named   G.Nodes
	output  *G.Node
	machine *op.Machine
}

func (r *recorder) record(img *data.Image) (stages Stages, err error) {
	defer op.Recover(&err)
	batch := []*graph.Features{{}}
	if err := r.model.Encode(img, batch[0]); err != nil {
		return nil, err
	}
	if shape := graph.ShapeOf(batch); r.pass == nil || r.pass.Shape != shape {
		if err := r.build(shape); err != nil {
			return nil, err
		}
	}
	r.pass.Load(batch)
	if err := r.machine.Run(); err != nil {
		return nil, err
	}
	for _, x := range r.named {
		var axes []Axis
		for i, n := range x.Shape() {
			if i > 0 || n > 1 { // not the batch of one
				axes = append(axes, Numbered("", n))
			}
		}
		stages = append(stages, Array(x.Name(), slices.Clone(r.machine.Floats(x)), axes...))
	}
	spec := r.model.Spec()
	answer := spec.Read(r.machine.Floats(r.output), batch[0].Blank)
	stages = append(stages, Array(Answer, answer.Probabilities, Axis{"class", spec.Classes}))
	if m, ok := r.model.(Mapper); ok {
		return m.MapStages(img, stages)
	}
	return stages, nil
}

func (r *recorder) build(shape graph.Shape) (err error) {
	r.pass, r.named = graph.NewPass(shape, false), nil
	r.output = r.model.Forward(r.pass)
	seeing := map[*G.Node]bool{}
	for _, x := range op.Sorted(r.pass.Graph.AllNodes()...) { // gorgonia may have bypassed a stage, as in log(sigmoid)
		computed := slices.ContainsFunc(op.Children(x), func(in *G.Node) bool { return seeing[in] })
		seeing[x] = computed || slices.Contains(r.pass.Inputs, x)
		// Gorgonia calls a node that has no name "op(operands)".
		if computed && !strings.HasSuffix(x.Name(), ")") {
			r.named = append(r.named, x)
		}
	}
	r.machine, err = op.Compile(append(G.Nodes{r.output}, r.named...), r.pass.Inputs)
	return err
}
