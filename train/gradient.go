package train

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// A gradient differentiates a model's mean loss at its present weights. A batch is cut into shards of a
// fixed size, whose gradients are summed in order, so that the result does not depend on the number of cores.
type gradient struct {
	model   graph.Model
	spec    graph.Spec
	params  []*layers.Param
	sizes   []int // of the parameters, for which the graphs are built
	program *graph.Program
	shares  []float32     // of each image in the mean
	shards  [][][]float32 // [shard][param]
	// aliased is set if a gradient may share memory, or not be written by every run, and so must be copied.
	aliased atomic.Bool
}

func newGradient(m graph.Model, params []*layers.Param, batch int) *gradient {
	g := &gradient{model: m, spec: m.Spec(), params: params, shares: make([]float32, batch)}
	for _, p := range params {
		g.sizes = append(g.sizes, len(p.Data()))
	}
	if keepsStatistics(m) { // they are those of the whole batch, whatever the model says
		g.spec.Shard = 0
	}
	g.program = graph.NewProgram(g.build)
	g.program.Training, g.program.Approximate = true, true
	return g
}

// keepsStatistics reports whether running a model in training changes it. A [Pruner]'s statistics are its wiring.
func keepsStatistics(m graph.Model) bool {
	_, prunes := m.(Pruner)
	return !prunes && len(layers.Trainable(m.Params())) < len(m.Params())
}

// build returns the model's outputs, each image's loss, and then the gradients. The last
// parameter's comes first, so that what each layer needs is freed as the gradient passes it.
func (g *gradient) build(p *graph.Pass) G.Nodes {
	outputs := g.model.Forward(p)
	losses := totalLoss(g.spec, p, outputs)
	shares := op.Input(p.Graph, "training/shares", op.Tensor(g.shares[:p.Shape.Batch], p.Shape.Batch))
	weights := layers.Nodes(p.Graph, g.params)
	p.Feed(shares)
	p.Feed(weights...)
	grads, err := G.Backpropagate(G.Nodes{losses}, G.Nodes{shares}, weights)
	if err != nil {
		panic(err)
	}
	foreign := func(x *G.Node) bool {
		_, ours := op.Of(x)
		return !ours
	}
	if len(slices.Clone(grads).Set()) < len(weights) || slices.ContainsFunc(grads, foreign) {
		g.aliased.Store(true)
	}
	slices.Reverse(grads)
	return append(G.Nodes{outputs, losses}, grads...)
}

// A tally is the summed loss and the number of right answers.
type tally struct {
	Loss         float64
	Right, Count int
}

func (t *tally) add(u tally) {
	t.Loss += u.Loss
	t.Right += u.Right
	t.Count += u.Count
}

func (t *tally) means() (loss, accuracy float64) {
	return t.Loss / float64(t.Count), float64(t.Right) / float64(t.Count)
}

// of returns the gradient for each parameter, which the next call overwrites.
func (g *gradient) of(batch []*graph.Features) (grads [][]float32, total tally, err error) {
	shards := slices.Collect(slices.Chunk(batch, cmp.Or(g.spec.Shard, len(batch))))
	for len(g.shards) < len(shards) {
		g.shards = append(g.shards, make([][]float32, len(g.params)))
	}
	vek32.Repeat_Into(g.shares, 1/float32(len(batch)), len(batch))
	grads = g.shards[0]
	tallies := make([]tally, len(shards))
	err = parallel.Try(len(shards), func(s int) error {
		return g.program.Run(shards[s], func(values [][]float32) error {
			tallies[s] = g.tally(shards[s], values[0], values[1])
			own := slices.Clone(values[2:])
			slices.Reverse(own)
			if len(shards) == 1 && !g.aliased.Load() { // no other run will overwrite them, so they need no copy
				grads = own
				return nil
			}
			for i, grad := range own {
				g.shards[s][i] = append(g.shards[s][i][:0], grad...)
			}
			return nil
		})
	})
	if err != nil {
		return nil, total, err
	}
	for _, t := range tallies {
		total.add(t)
	}
	for i, grad := range grads {
		parallel.Stretches(len(grad), func(from, to int) {
			for _, shard := range g.shards[1:len(shards)] {
				vek32.Add_Inplace(grad[from:to], shard[i][from:to])
			}
		})
	}
	return grads, total, nil
}

func (g *gradient) tally(shard []*graph.Features, outputs, losses []float32) (t tally) {
	width := len(outputs) / len(shard)
	for i, f := range shard {
		t.add(tally{Loss: float64(losses[i]), Count: 1})
		if len(g.spec.Classes) > 0 && g.spec.Class(outputs[i*width:][:width], f.Blank) == f.Target.Class {
			t.Right++
		}
	}
	return t
}
