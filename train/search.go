package train

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/nlpodyssey/safetensors"
	"gonum.org/v1/gonum/floats"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/train/optim"
)

// search is the [stepper] of an [optim.Search]. After each step, the model holds the point that it thinks best.
type search struct {
	objective
	method optim.Search
	state  optim.State // nil if the search is to start at the next step
	// everyBatch visits all the training data.
	everyBatch func(visit func([]*graph.Features)) error
}

func newSearch(t *Trainer, free []*layers.Param, method optim.Search) (*search, error) {
	s := &search{method: method, everyBatch: t.everyBatch}
	s.model, s.free, s.config, s.images = t.model, free, t.config, t.data.Len()
	err := method.Check(graph.CountParams(free))
	if _, population := method.(optim.Population); err == nil && population && keepsStatistics(t.model) {
		err = errors.New("its running statistics, as of batch norm, would mix those of all the candidates: " +
			"choose an optimizer that follows the gradient")
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot train %s: %w", t.config.Optimizer, t.model.Spec().Name, err)
	}
	s.dropGraphs()
	return s, nil
}

// restartBreadth is ours. A search starts again when weights are untied or pruned away, and by then they are good.
const restartBreadth = 0.1

func (s *search) step(batch []*graph.Features, step, steps int) (tally, error) {
	r := s.config.random(step)
	drawSeeds(batch, r)
	s.batch, s.progress, s.first = batch, float64(step)/float64(steps), tally{}
	s.findTies(s.model, s.free, s.progress)
	if s.state == nil || len(s.state[0]) != s.n {
		breadth := 1.0
		if step > 0 {
			breadth = restartBreadth
		}
		s.centre(s.free)
		s.state = s.method.Start(s.n, breadth, r)
	}
	best := s.method.Step(s.state, &s.objective, s.progress, r)
	result := s.first
	if population, ok := s.method.(optim.Population); ok {
		result = s.tallies([][]float64{best})[0]
		if step+1 == steps {
			best = s.bestOnAll(population.Members(s.state), r)
		}
	}
	s.place(s.free, best)
	if s.err != nil {
		return result, s.err
	}
	if notFinite(result.Loss) {
		return result, fmt.Errorf("%w at step %d, even for the best weights that %s has found",
			ErrDiverged, step+1, s.config.Optimizer)
	}
	if m, ok := s.model.(Pruner); ok && len(m.Prune(s.free, step, steps)) > 0 {
		s.state = nil
		s.dropGraphs()
	}
	return result, nil
}

// bestOnAll returns the member that costs least on all the training data, since one batch may flatter any.
func (s *search) bestOnAll(members [][]float64, r *rand.Rand) []float64 {
	total := make([]float64, len(members))
	err := s.everyBatch(func(batch []*graph.Features) {
		drawSeeds(batch, r)
		s.batch = batch
		floats.AddScaled(total, float64(len(batch)), s.Costs(members))
	})
	s.err = cmp.Or(s.err, err)
	return members[floats.MinIdx(total)]
}

func (s *search) describe(e *Epoch) { e.Wiring = wiringOf(s.model) }

// Where a checkpoint holds the search, in float64: the origin as [1, weights], and the state as [rows, unknowns].
const originPath, searchPath = "search/origin", "search/state"

func (s *search) save(f *graph.File) error {
	if s.state == nil {
		f.Metadata[statelessKey] = "true"
		return nil
	}
	return cmp.Or(putRows(f, originPath, [][]float64{s.origin}), putRows(f, searchPath, s.state))
}

func putRows(f *graph.File, path string, rows [][]float64) (err error) {
	raw := make([]byte, 0, 8*len(rows)*len(rows[0]))
	for _, row := range rows {
		raw, _ = binary.Append(raw, binary.LittleEndian, row)
	}
	shape := []uint64{uint64(len(rows)), uint64(len(rows[0]))}
	f.Tensors[path], err = safetensors.NewTensorView(safetensors.F64, shape, raw)
	return err
}

func (s *search) restore(f *graph.File, _ int) error {
	s.dropGraphs() // the checkpoint may have been pruned
	if f.Metadata[statelessKey] != "" {
		return nil
	}
	weights, shape := graph.CountParams(s.free), f.Tensors[searchPath].Shape()
	if len(shape) == 2 && 0 < shape[1] && shape[1] <= uint64(weights) {
		s.origin = make([]float64, weights)
		s.state = s.method.Start(int(shape[1]), 1, rand.New(rand.NewPCG(0, 0))) // for its shape
		if getRows(f, originPath, [][]float64{s.origin}) && getRows(f, searchPath, s.state) {
			return nil
		}
	}
	return fmt.Errorf("%s: the run had another optimizer than %s, or other constants", f.Path, s.config.Optimizer)
}

// getRows fills rows from the file's tensor, and reports whether that has their shape.
func getRows(f *graph.File, path string, rows [][]float64) bool {
	t, n := f.Tensors[path], len(rows[0])
	if t.DType() != safetensors.F64 || !slices.Equal(t.Shape(), []uint64{uint64(len(rows)), uint64(n)}) {
		return false
	}
	for i, row := range rows {
		_, _ = binary.Decode(t.Data()[8*n*i:], binary.LittleEndian, row) // its length has been checked
	}
	return true
}
