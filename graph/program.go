package graph

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers/op"
)

// A Program runs a graph on batches of features. Gorgonia's shapes are fixed, so it builds and compiles
// the graph once for each [Shape] that it meets. It is safe for concurrent use.
//
// What depends on the weights alone is computed when the graph is compiled. So make a new Program after
// the weights change, unless they were given to [Pass.Feed].
type Program struct {
	// Training is that of each [Pass]. Set it before the first run.
	Training bool
	// Approximate is that of each [op.Arena]. Set it before the first run.
	Approximate bool

	build   func(*Pass) G.Nodes
	workers parallel.Pool[worker]
}

// A worker holds the graphs of one goroutine, which take turns in the same memory.
type worker struct {
	graphs map[Shape]*compiled
	arena  op.Arena
}

type compiled struct {
	pass    *Pass
	outputs G.Nodes
	machine *op.Machine
	values  [][]float32 // of the outputs
}

// NewProgram returns a program whose outputs are the nodes that build returns.
// Goroutines that run it at once may call build at once.
func NewProgram(build func(*Pass) G.Nodes) *Program { return &Program{build: build} }

// Run computes the outputs for a batch, in which nil stands for zeros, and passes their elements to use.
// They are the program's own memory, which a later run overwrites once use has returned.
func (p *Program) Run(batch []*Features, use func(outputs [][]float32) error) error {
	return p.Hold(batch, func(run func() ([][]float32, error)) error {
		outputs, err := run()
		if err != nil {
			return err
		}
		return use(outputs)
	})
}

// Hold loads a batch once, for use to run as often as it likes while it changes what was given to [Pass.Feed].
func (p *Program) Hold(batch []*Features, use func(run func() (outputs [][]float32, err error)) error) error {
	w := p.workers.Get()
	defer p.workers.Put(w)
	c, err := p.compile(w, ShapeOf(batch))
	if err != nil {
		return err
	}
	if err := c.pass.Load(batch); err != nil {
		return err
	}
	return use(c.run)
}

func (c *compiled) run() ([][]float32, error) {
	if err := c.machine.Run(); err != nil {
		return nil, err
	}
	for i, x := range c.outputs {
		c.values[i] = c.machine.Floats(x)
	}
	return c.values, nil
}

// compile returns the worker's graph for a shape, which it builds if the shape is new.
func (p *Program) compile(w *worker, shape Shape) (_ *compiled, err error) {
	if c, ok := w.graphs[shape]; ok {
		return c, nil
	}
	defer op.Recover(&err) // layers panic on shapes that do not fit
	c := &compiled{pass: NewPass(shape, p.Training)}
	c.outputs = p.build(c.pass)
	c.values = make([][]float32, len(c.outputs))
	w.arena.Approximate = p.Approximate
	if c.machine, err = w.arena.Compile(c.outputs, slices.Concat(c.pass.Inputs, c.pass.fed)); err != nil {
		return nil, err
	}
	if w.graphs == nil {
		w.graphs = map[Shape]*compiled{}
	}
	w.graphs[shape] = c
	return c, nil
}
