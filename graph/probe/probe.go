// Package probe measures any model as a physiologist would: it records each
// stage's response to an image, and its tuning to a swept stimulus.
//
// The stages are the nodes of the model's graph that were named with
// layers.Named and depend on the image, then "probabilities". One of
// [rows, columns, channels] is a map for each channel. A [Mapper] lays out its own, and may have more.
package probe

import (
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers/op"
)

// Answer is the path of a classifier's last stage: each class's probability.
const Answer = "probabilities"

// A Mapper is a model that knows more of its stages than its graph shows.
type Mapper interface {
	// MapStages is given the stages of the graph for an image. It returns them
	// with any labels and layouts that it knows, and with those of its front end.
	MapStages(img *data.Image, inGraph Stages) (Stages, error)
}

// Record shows the model an image, and returns all its stages.
func Record(m graph.Model, img *data.Image) (Stages, error) { return newRecorder(m).record(img) }

// A recorder keeps a model's graphs from one image to the next.
type recorder struct {
	model   graph.Model
	program *graph.Program          // its outputs are the model's, then the stages
	stages  map[graph.Shape]G.Nodes // of each graph that was built
}

func newRecorder(m graph.Model) *recorder {
	r := &recorder{model: m, stages: map[graph.Shape]G.Nodes{}}
	r.program = graph.NewProgram(func(p *graph.Pass) G.Nodes {
		output := m.Forward(p)
		r.stages[p.Shape] = namedStages(p)
		return append(G.Nodes{output}, r.stages[p.Shape]...)
	})
	return r
}

// namedStages returns the nodes that have a name and are computed from the image.
func namedStages(p *graph.Pass) (stages G.Nodes) {
	varies := map[*G.Node]bool{}
	// All nodes are searched, as gorgonia may have bypassed a stage, as in log(sigmoid).
	for _, x := range op.Sorted(p.Graph.AllNodes()...) {
		computed := slices.ContainsFunc(op.Children(x), func(in *G.Node) bool { return varies[in] })
		varies[x] = computed || slices.Contains(p.Inputs, x)
		// Gorgonia calls a node that has no name "op(operands)".
		if computed && !strings.HasSuffix(x.Name(), ")") {
			stages = append(stages, x)
		}
	}
	return stages
}

func (r *recorder) record(img *data.Image) (stages Stages, err error) {
	defer op.Recover(&err)
	spec, batch := r.model.Spec(), []*graph.Features{{}}
	if img, err = spec.Input.Apply(img); err != nil {
		return nil, err
	}
	if err := r.model.Encode(img, batch[0]); err != nil {
		return nil, err
	}
	err = r.program.Run(batch, func(outputs [][]float32) error {
		for i, x := range r.stages[graph.ShapeOf(batch)] {
			stages = append(stages, Array(x.Name(), slices.Clone(outputs[1+i]), axesOf(x)...))
		}
		if len(spec.Classes) > 0 {
			answer := spec.Read(outputs[0], batch[0].Blank)
			stages = append(stages, Array(Answer, answer.Probabilities, Axis{Name: "class", Labels: spec.Classes}))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if m, ok := r.model.(Mapper); ok {
		return m.MapStages(img, stages)
	}
	for i, s := range stages {
		if len(s.Axes) == 3 {
			stages[i] = s.ChannelMaps()
		}
	}
	return stages, nil
}

// ChannelMaps turns a stage of [rows, columns, channels] into a map for each channel.
func (s Stage) ChannelMaps() Stage {
	rows, columns, channels := len(s.Axes[0].Labels), len(s.Axes[1].Labels), len(s.Axes[2].Labels)
	maps := Stage{Path: s.Path, Axes: []Axis{Numbered("channel", channels)}, Width: columns, Height: rows}
	maps.Unit = func(c int) []float32 {
		cells := make([]float32, rows*columns)
		for i := range cells {
			cells[i] = s.Unit(i*channels + c)[0]
		}
		return cells
	}
	return maps
}

// axesOf numbers the axes of x, all but the batch of one.
func axesOf(x *G.Node) (axes []Axis) {
	for i, n := range x.Shape() {
		if i > 0 || n > 1 {
			axes = append(axes, Numbered("", n))
		}
	}
	return axes
}
