package train

import (
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/op"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers"
)

// A gradient differentiates a model's mean loss. A batch is cut into shards of
// a fixed size, whose gradients are summed in order, so that the result does
// not depend on the number of cores.
type gradient struct {
	model   graph.Model
	spec    graph.Spec
	params  []*layers.Param
	workers parallel.Pool[map[graph.Shape]*program]
	shards  [][][]float32 // [shard][param]
}

// A program is the forward and backward graph for one shape.
type program struct {
	pass            *graph.Pass
	targets, shares []float32
	outputs, losses *G.Node
	grads           G.Nodes
	machine         *op.Machine
}

func (g *gradient) compile(shape graph.Shape) (_ *program, err error) {
	defer op.Recover(&err)
	p := &program{
		pass:    graph.NewPass(shape, true),
		targets: make([]float32, 2*shape.Batch),
		shares:  make([]float32, shape.Batch),
	}
	targets := op.Input(p.pass.Graph, "targets", op.Tensor(p.targets, shape.Batch, 2))
	shares := op.Input(p.pass.Graph, "shares", op.Tensor(p.shares, shape.Batch))
	p.outputs = g.model.Forward(p.pass)
	p.losses = Loss(g.spec.Readout, p.outputs, targets)
	weights := layers.Nodes(p.pass.Graph, g.params)
	if p.grads, err = G.Backpropagate(G.Nodes{p.losses}, G.Nodes{shares}, weights); err != nil {
		return nil, err
	}
	fed := slices.Concat(p.pass.Inputs, weights, G.Nodes{targets, shares})
	p.machine, err = op.Compile(append(G.Nodes{p.outputs, p.losses}, p.grads...), fed)
	return p, err
}

// A tally is the summed loss and the number of right answers.
type tally struct {
	Loss         float64
	Right, Count int
}

func (t *tally) add(u tally) {
	t.Loss, t.Right, t.Count = t.Loss+u.Loss, t.Right+u.Right, t.Count+u.Count
}

// of returns the gradient for each parameter, which the next call overwrites.
func (g *gradient) of(batch []*graph.Features, labels []data.Label) (grads [][]float32, total tally, err error) {
	size := g.spec.Shard
	if size == 0 {
		size = len(batch)
	}
	tallies := make([]tally, (len(batch)+size-1)/size)
	for len(g.shards) < len(tallies) {
		g.shards = append(g.shards, make([][]float32, len(g.params)))
	}
	err = parallel.Try(len(tallies), func(s int) (err error) {
		from, to := s*size, min((s+1)*size, len(batch))
		tallies[s], err = g.shard(g.shards[s], batch[from:to], labels[from:to], 1/float32(len(batch)))
		return err
	})
	if err != nil {
		return nil, total, err
	}
	for s, t := range tallies {
		total.add(t)
		for i := 0; s > 0 && i < len(g.params); i++ {
			vek32.Add_Inplace(g.shards[0][i], g.shards[s][i])
		}
	}
	return g.shards[0], total, nil
}

func (g *gradient) shard(grads [][]float32, batch []*graph.Features, labels []data.Label, share float32) (t tally, err error) {
	programs := g.workers.Get()
	defer g.workers.Put(programs)
	if *programs == nil {
		*programs = map[graph.Shape]*program{}
	}
	shape := graph.ShapeOf(batch)
	p := (*programs)[shape]
	if p == nil {
		if p, err = g.compile(shape); err != nil {
			return t, err
		}
		(*programs)[shape] = p
	}
	p.pass.Load(batch)
	for i, label := range labels {
		p.targets[2*i], p.targets[2*i+1], p.shares[i] = float32(label.Class), float32(label.Angle), share
	}
	if err := p.machine.Run(); err != nil {
		return t, err
	}
	for i, node := range p.grads {
		grads[i] = append(grads[i][:0], p.machine.Floats(node)...)
	}
	outputs, width := p.machine.Floats(p.outputs), p.outputs.Shape()[1]
	for i, loss := range p.machine.Floats(p.losses) {
		t.add(tally{Loss: float64(loss), Count: 1})
		if g.spec.Read(outputs[i*width:][:width], batch[i].Blank).Class == labels[i].Class {
			t.Right++
		}
	}
	return t, nil
}
