package graph

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"runtime"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers/op"
)

// A Predictor runs a model on all cores, and keeps its graphs between calls.
// It is safe for concurrent use. Make a new one after the weights change.
type Predictor struct {
	model   Model
	spec    Spec
	workers parallel.Pool[worker]
}

// A worker owns the buffers and graphs of one core.
type worker struct {
	features []*Features
	programs map[Shape]program
	arena    op.Arena
}

type program struct {
	pass    *Pass
	output  *G.Node
	machine *op.Machine
}

// NewPredictor returns a predictor for m's present weights.
func NewPredictor(m Model) *Predictor { return &Predictor{model: m, spec: m.Spec()} }

// Predict answers for each image. For many calls, keep a [Predictor].
func Predict(m Model, images ...*data.Image) ([]Prediction, error) {
	return NewPredictor(m).Predict(images...)
}

// Predict answers for each image, and fails if any does.
func (p *Predictor) Predict(images ...*data.Image) ([]Prediction, error) {
	answers, errs := p.PredictEach(len(images), func(i int) (*data.Image, error) { return images[i], nil })
	return answers, cmp.Or(errs...)
}

// PredictEach answers for the n images that load gives, or says why it could
// not. It calls load from many goroutines, and holds one image a core at a time.
func (p *Predictor) PredictEach(n int, load func(i int) (*data.Image, error)) ([]Prediction, []error) {
	answers, errs := make([]Prediction, n), make([]error, n)
	shard, cores := cmp.Or(p.spec.PredictShard, p.spec.Shard), runtime.GOMAXPROCS(0)
	spread := parallel.For
	if shard == 0 { // the graph's own ops use the cores
		shard, cores, spread = 32, 1, inTurn
	}
	shard = max(1, min(shard, (n+cores-1)/cores))
	spread((n+shard-1)/shard, func(s int) {
		w := p.workers.Get()
		defer p.workers.Put(w)
		start := s * shard
		batch := w.batch(min(shard, n-start))
		encode := parallel.For
		if cores > 1 {
			encode = inTurn
		}
		encode(len(batch), func(i int) {
			img, err := load(start + i)
			if err == nil {
				err = p.model.Encode(img, batch[i])
			}
			errs[start+i] = err
		})
		outputs, width, err := w.run(p.model, batch)
		for i, f := range batch {
			answers[start+i] = Prediction{Class: -1, Angle: math.NaN()}
			if errs[start+i] = cmp.Or(errs[start+i], err); errs[start+i] == nil {
				answers[start+i], errs[start+i] = p.spec.Answer(outputs[i*width:][:width], f.Blank)
			}
		}
	})
	return answers, errs
}

func inTurn(n int, work func(int)) {
	for i := range n {
		work(i)
	}
}

// Answer is [Spec.Read], with an error for outputs that are not finite or a model that has no classes.
func (s Spec) Answer(outputs []float32, blank bool) (Prediction, error) {
	if slices.ContainsFunc(outputs, notFinite) {
		return Prediction{Class: -1, Angle: math.NaN()}, fmt.Errorf("the %s model's outputs overflow: its weights are not usable", s.Name)
	}
	return s.Read(outputs, blank), s.Answers()
}

func (w *worker) batch(n int) []*Features {
	for len(w.features) < n {
		w.features = append(w.features, new(Features))
	}
	for _, f := range w.features[:n] {
		f.Reset()
	}
	return w.features[:n]
}

func (w *worker) run(m Model, batch []*Features) (outputs []float32, width int, err error) {
	defer op.Recover(&err)
	shape := ShapeOf(batch)
	shape.Batch = 1 << bits.Len(uint(shape.Batch-1)) // few sizes, so few graphs
	prog, ok := w.programs[shape]
	if !ok {
		prog.pass = NewPass(shape, false)
		prog.output = m.Forward(prog.pass)
		if prog.machine, err = w.arena.Compile(G.Nodes{prog.output}, prog.pass.Inputs); err != nil {
			return nil, 0, err
		}
		if w.programs == nil {
			w.programs = map[Shape]program{}
		}
		w.programs[shape] = prog
	}
	prog.pass.Load(batch)
	if err := prog.machine.Run(); err != nil {
		return nil, 0, err
	}
	return prog.machine.Floats(prog.output), prog.output.Shape()[1], nil
}
