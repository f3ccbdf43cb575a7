package train

import (
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// A gradient differentiates a model's mean loss. A batch is cut into shards of
// a fixed size, whose gradients are summed in order, so that the result does
// not depend on the number of cores.
type gradient struct {
	model   graph.Model
	spec    graph.Spec
	params  []*layers.Param
	workers parallel.Pool[worker]
	shards  [][][]float32 // [shard][param]
}

func newGradient(m graph.Model, params []*layers.Param) *gradient {
	g := &gradient{model: m, spec: m.Spec(), params: params}
	if all := m.Params(); len(layers.Trainable(all)) < len(all) {
		g.spec.Shard = 0 // whatever the model says, statistics are those of the whole batch
	}
	return g
}

// A worker owns the graphs of one core.
type worker struct {
	programs map[graph.Shape]*program
	arena    op.Arena
}

// A program is the forward and backward graph for one shape.
type program struct {
	pass                   *graph.Pass
	targets, shares, seeds []float32
	outputs, losses        *G.Node
	grads                  G.Nodes
	machine                *op.Machine
	gradients              [][]float32 // the values of grads, after a run
	apart                  bool        // each of grads is an op of ours, with memory of its own that every run writes
}

func (g *gradient) compile(shape graph.Shape, arena *op.Arena) (_ *program, err error) {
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
	for _, q := range p.pass.Questions {
		p.losses = op.Add(p.losses, Loss(graph.Logits, q.Logits, op.Concat(q.Class, q.Class)))
	}
	weights := layers.Nodes(p.pass.Graph, g.params)
	if p.grads, err = G.Backpropagate(G.Nodes{p.losses}, G.Nodes{shares}, weights); err != nil {
		return nil, err
	}
	p.apart = len(slices.Clone(p.grads).Set()) == len(weights) && !slices.ContainsFunc(p.grads, func(x *G.Node) bool {
		_, ours := op.Of(x)
		return !ours
	})
	seeds := p.pass.Seeds()
	p.seeds = seeds.Value().(*tensor.Dense).Float32s()
	// Last layers first, so that what each needs is freed as the gradient passes it.
	wanted := append(slices.Clone(p.grads), p.losses, p.outputs)
	slices.Reverse(wanted)
	p.machine, err = arena.Compile(wanted, slices.Concat(p.pass.Inputs, weights, G.Nodes{targets, shares, seeds}))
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
func (g *gradient) of(batch []*graph.Features, labels []data.Label, seeds []float32) (grads [][]float32, total tally, err error) {
	size := g.spec.Shard
	if size == 0 {
		size = len(batch)
	}
	tallies := make([]tally, (len(batch)+size-1)/size)
	for len(g.shards) < len(tallies) {
		g.shards = append(g.shards, make([][]float32, len(g.params)))
	}
	err = parallel.Try(len(tallies), func(s int) error {
		from, to := s*size, min((s+1)*size, len(batch))
		w := g.workers.Get()
		defer g.workers.Put(w)
		p, err := g.program(w, graph.ShapeOf(batch[from:to]))
		if err != nil {
			return err
		}
		copy(p.seeds, seeds[from:to])
		if tallies[s], err = p.run(g.spec, batch[from:to], labels[from:to], 1/float32(len(batch))); err != nil {
			return err
		}
		if len(tallies) == 1 && p.apart { // nothing will overwrite them, so they need no copy
			grads = p.gradients
			return nil
		}
		for i, grad := range p.gradients {
			g.shards[s][i] = append(g.shards[s][i][:0], grad...)
		}
		return nil
	})
	if err != nil {
		return nil, total, err
	}
	if grads == nil {
		grads = g.shards[0]
	}
	for _, t := range tallies {
		total.add(t)
	}
	for i, grad := range grads {
		parallel.Stretches(len(grad), func(from, to int) {
			for _, shard := range g.shards[1:len(tallies)] {
				vek32.Add_Inplace(grad[from:to], shard[i][from:to])
			}
		})
	}
	return grads, total, nil
}

func (g *gradient) program(w *worker, shape graph.Shape) (p *program, err error) {
	if w.programs == nil {
		w.programs = map[graph.Shape]*program{}
	}
	if p = w.programs[shape]; p == nil {
		if p, err = g.compile(shape, &w.arena); err == nil {
			w.programs[shape] = p
		}
	}
	return p, err
}

// run differentiates the loss of some images, each of which counts for a share.
func (p *program) run(spec graph.Spec, batch []*graph.Features, labels []data.Label, share float32) (t tally, err error) {
	p.pass.Load(batch)
	for i, label := range labels {
		p.targets[2*i], p.targets[2*i+1], p.shares[i] = float32(label.Class), float32(label.Angle), share
	}
	if err := p.machine.Run(); err != nil {
		return t, err
	}
	p.gradients = p.gradients[:0]
	for _, node := range p.grads {
		p.gradients = append(p.gradients, p.machine.Floats(node))
	}
	outputs, width := p.machine.Floats(p.outputs), p.outputs.Shape()[1]
	for i, loss := range p.machine.Floats(p.losses) {
		t.add(tally{Loss: float64(loss), Count: 1})
		if spec.Read(outputs[i*width:][:width], batch[i].Blank).Class == labels[i].Class {
			t.Right++
		}
	}
	return t, nil
}
