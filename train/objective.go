package train

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train/optim"
)

// An objective is a model's mean loss on a batch, with its penalties, as a function of a search's unknowns.
// Evaluating it overwrites the model's free weights.
type objective struct {
	coordinates
	model  graph.Model
	free   []*layers.Param
	config Config
	images int // in the training data

	batch    []*graph.Features
	progress float64
	first    tally // of the first point at which the gradient was taken on this batch
	err      error // the first, after which every cost is infinite

	gradient *gradient
	scorers  []*scorer // one a core
}

var _ optim.Objective = (*objective)(nil)

// dropGraphs forgets the graphs, as it must when the parameters have changed their shapes.
func (o *objective) dropGraphs() {
	o.gradient, o.scorers = newGradient(o.model, o.free, o.config.Batch), nil
}

// Costs implements [optim.Objective].
func (o *objective) Costs(points [][]float64) []float64 {
	costs := make([]float64, len(points))
	for i, t := range o.tallies(points) {
		o.place(o.free, points[i])
		penalty, _ := o.penalty()
		costs[i] = o.cost(t, penalty)
	}
	return costs
}

// Gradient implements [optim.Objective].
func (o *objective) Gradient(x, grad []float64) float64 {
	o.place(o.free, x)
	grads, t, err := o.gradient.of(o.batch)
	o.err, o.first = cmp.Or(o.err, err), cmp.Or(o.first, t)
	penalty, pulls := o.penalty()
	clear(grad)
	o.gather(grad, grads)
	o.gather(grad, pulls)
	if slices.ContainsFunc(grad, notFinite) {
		return math.Inf(1)
	}
	return o.cost(t, penalty)
}

// Share implements [optim.Objective].
func (o *objective) Share() float64 { return float64(len(o.batch)) / float64(o.images) }

func (o *objective) cost(t tally, penalty float64) float64 {
	cost := t.Loss/float64(t.Count) + penalty
	if o.err != nil || notFinite(cost) {
		return math.Inf(1)
	}
	return cost
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// penalty returns what the present weights add to the loss, and its gradient:
// the model's own penalty, and decay/2 Σ w².
func (o *objective) penalty() (penalty float64, grads [][]float32) {
	m, regularises := o.model.(Regulariser)
	if !regularises && o.config.Decay == 0 {
		return 0, nil
	}
	for _, p := range o.free {
		grad := make([]float32, len(p.Data()))
		if regularises {
			penalty += m.Regularise(p, grad, o.progress)
		}
		if decay := o.config.Decay; decay != 0 {
			penalty += decay / 2 * sumOfSquares(p.Data())
			vek32.Add_Inplace(grad, vek32.MulNumber(p.Data(), float32(decay)))
		}
		grads = append(grads, grad)
	}
	return penalty, grads
}

// tallies scores each point on the batch. The points are dealt out to the cores, and
// each is scored whole on one, so the result does not depend on their number.
func (o *objective) tallies(points [][]float64) []tally {
	cores := min(runtime.GOMAXPROCS(0), len(points))
	for len(o.scorers) < cores {
		o.scorers = append(o.scorers, newScorer(o.model, o.free))
	}
	tallies := make([]tally, len(points))
	for shard := range slices.Chunk(o.batch, cmp.Or(o.gradient.spec.Shard, len(o.batch))) {
		err := parallel.Try(cores, func(core int) error {
			s := o.scorers[core]
			return s.program.Hold(shard, func(run func() ([][]float32, error)) error {
				for i := core; i < len(points); i += cores {
					o.place(s.weights, points[i])
					values, err := run()
					if err != nil {
						return err
					}
					tallies[i].add(o.gradient.tally(shard, values[0], values[1]))
				}
				return nil
			})
		})
		o.err = cmp.Or(o.err, err)
	}
	return tallies
}

// A scorer gives a model's outputs and each image's loss, with weights of its own in place of the free ones.
type scorer struct {
	weights []*layers.Param
	program *graph.Program
}

func newScorer(m graph.Model, free []*layers.Param) *scorer {
	s := new(scorer)
	for _, p := range free {
		s.weights = append(s.weights, &layers.Param{Path: p.Path, Value: op.Zeros(p.Value.Shape()...)})
	}
	s.program = graph.NewProgram(func(p *graph.Pass) G.Nodes {
		outputs := m.Forward(p)
		losses := totalLoss(m.Spec(), p, outputs)
		for i, node := range layers.Nodes(p.Graph, free) {
			if err := G.Let(node, s.weights[i].Value); err != nil {
				panic(err)
			}
			p.Feed(node)
		}
		return G.Nodes{outputs, losses}
	})
	s.program.Training, s.program.Approximate = true, true
	return s
}
