package train

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train/optim"
)

// descent is the [stepper] that follows the gradient of the loss.
type descent struct {
	model    graph.Model
	free     []*layers.Param
	config   Config
	gradient *gradient
	solver   G.Solver
	decay    float32 // that the solver does not apply itself
	rate     float64 // of the last step; 0 if the solver keeps its own
}

func newDescent(m graph.Model, free []*layers.Param, c Config, solver G.Solver) *descent {
	d := &descent{model: m, free: free, config: c, gradient: newGradient(m, free, c.Batch), solver: solver}
	if c.Solver != nil { // which keeps any decay of its own
		d.decay = float32(c.Decay)
		return d
	}
	switch own := solver.(type) {
	case *optim.Optimizer:
		own.Decay = c.Decay
	case *optim.SOAP:
		own.Decay = c.Decay
	}
	return d
}

// ErrDiverged is wrapped by the error of a run whose loss is no longer a finite number.
var ErrDiverged = errors.New("the loss turned NaN")

// drawSeeds gives each image the random number that [graph.Pass.Seeds] shows the model.
func drawSeeds(batch []*graph.Features, r *rand.Rand) {
	for _, f := range batch {
		f.Target.Seed = r.Float32()
	}
}

func (d *descent) step(batch []*graph.Features, step, steps int) (tally, error) {
	drawSeeds(batch, d.config.random(step))
	grads, result, err := d.gradient.of(batch)
	if err != nil {
		return result, err
	}
	progress := float64(step) / float64(steps)
	var squares float64
	for i, p := range d.free {
		if m, ok := d.model.(Regulariser); ok {
			result.Loss += float64(result.Count) * m.Regularise(p, grads[i], progress)
		}
		squares += sumOfSquares(grads[i])
	}
	if notFinite(result.Loss + squares) {
		return result, fmt.Errorf("%w at step %d: lower the learning rate (lr is %g)",
			ErrDiverged, step+1, d.config.Rate)
	}
	if norm := math.Sqrt(squares); d.config.Clip > 0 && norm > d.config.Clip {
		scale(grads, float32(d.config.Clip/norm))
	}
	if err := d.update(grads, progress); err != nil {
		return result, err
	}
	if m, ok := d.model.(Pruner); ok {
		d.shrink(m.Prune(d.free, step, steps))
	}
	return result, nil
}

func sumOfSquares(x []float32) float64 {
	parts := make([]float64, len(x)/parallel.Stretch+1)
	parallel.Stretches(len(x), func(from, to int) {
		parts[from/parallel.Stretch] = float64(vek32.Dot(x[from:to], x[from:to]))
	})
	return floats.Sum(parts)
}

func scale(grads [][]float32, factor float32) {
	for _, g := range grads {
		parallel.Stretches(len(g), func(from, to int) { vek32.MulNumber_Inplace(g[from:to], factor) })
	}
}

// update has the solver change the weights, at the schedule's rate.
func (d *descent) update(grads [][]float32, progress float64) error {
	if s, ok := d.solver.(optim.Scheduled); ok {
		d.rate = d.config.RateAt(progress)
		s.SetRate(d.rate)
	}
	pairs := make([]G.ValueGrad, len(grads))
	for i, p := range d.free {
		if d.decay != 0 {
			vek32.Add_Inplace(grads[i], vek32.MulNumber(p.Data(), d.decay))
		}
		pairs[i] = valueGrad{param: p, grad: grads[i]}
	}
	return d.solver.Step(pairs)
}

// A valueGrad is a parameter as a solver takes it.
type valueGrad struct {
	param *layers.Param
	grad  []float32
}

func (v valueGrad) Value() G.Value         { return v.param.Value }
func (v valueGrad) Grad() (G.Value, error) { return op.Tensor(v.grad, v.param.Value.Shape()...), nil }

// shrink drops what the solver remembers of pruned weights, and the graphs that have the old shapes.
func (d *descent) shrink(kept map[*layers.Param][]int) {
	if len(kept) == 0 {
		return
	}
	sizes := d.gradient.sizes
	d.gradient = newGradient(d.model, d.free, d.config.Batch)
	s, ok := d.solver.(optim.Resumable)
	if !ok {
		return
	}
	state := s.State()
	for i := range state {
		indices, pruned := kept[d.free[i]]
		if !pruned {
			continue
		}
		var left []float32
		for moment := range slices.Chunk(state[i], sizes[i]) {
			for _, j := range indices {
				left = append(left, moment[j])
			}
		}
		state[i] = left
	}
}

func (d *descent) describe(e *Epoch) { e.Rate, e.Wiring = d.rate, wiringOf(d.model) }

// wiringOf is nil unless the model is [Wired].
func wiringOf(m graph.Model) *layers.Census {
	if m, ok := m.(Wired); ok {
		return new(m.Census())
	}
	return nil
}

// statePath is where a checkpoint holds what the solver remembers of p, as [moments, weights].
func statePath(p *layers.Param) string { return "optimizer/" + p.Path }

func (d *descent) save(f *graph.File) error {
	s, ok := d.solver.(optim.Resumable)
	if !ok || len(s.State()) == 0 {
		f.Metadata[statelessKey] = "true"
		return nil
	}
	if len(s.State()) != len(d.free) {
		return fmt.Errorf("the optimizer %T has state for %d parameters, not %d", s, len(s.State()), len(d.free))
	}
	for i, state := range s.State() {
		p, n := d.free[i], len(d.free[i].Data())
		if len(state) == 0 || len(state)%n != 0 {
			return fmt.Errorf("the optimizer %T has %d numbers of state for the %d weights of %s",
				s, len(state), n, p.Path)
		}
		f.Put([]*layers.Param{{Path: statePath(p), Value: op.Tensor(state, len(state)/n, n)}})
	}
	return nil
}

// statelessKey marks a checkpoint that rightly holds nothing of the solver's.
const statelessKey = "stateless"

func (d *descent) restore(f *graph.File, steps int) error {
	s, ok := d.solver.(optim.Resumable)
	if !ok {
		return fmt.Errorf("%s: the run cannot be resumed, as its optimizer, %T, is not an optim.Resumable",
			f.Path, d.solver)
	}
	d.gradient = newGradient(d.model, d.free, d.config.Batch) // the checkpoint may have been pruned
	var state [][]float32
	for i := 0; f.Metadata[statelessKey] == "" && i < len(d.free); i++ {
		path, n := statePath(d.free[i]), len(d.free[i].Data())
		moments := layers.NewParam(path, nil, 0, max(1, int(f.Tensors[path].DataLen())/4/n), n)
		if err := f.Get([]*layers.Param{moments}); err != nil {
			return err
		}
		state = append(state, moments.Data())
	}
	s.Restore(steps, state)
	return nil
}
