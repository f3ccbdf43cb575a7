// Package train holds the one loop that trains every model, with its losses,
// schedules, checkpoints and evaluation. One seed gives the same weights,
// whatever the number of cores and however often the run is interrupted.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/viterin/vek/vek32"
	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/pages"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train/optim"
)

// A Calibrator is a model whose front end is fitted to the training data
// before the first step.
type Calibrator interface {
	Calibrate(d data.Dataset) error
}

// A Tuner is a model with weights in its front end. Tunable returns it with
// those in its graph, which is what the steps train. Since they change the front
// end, it is calibrated again after the last.
type Tuner interface {
	Calibrator
	Tunable() graph.Model
}

// A Tier is a model whose weights are tied. Tie is given each parameter's
// gradient before the update, and the share of training that is done.
type Tier interface {
	Tie(p *layers.Param, grad []float32, progress float64)
}

// An Epoch is one pass over the training data.
type Epoch struct {
	Epoch    int      `json:"epoch"`
	Step     int      `json:"step"`
	Seconds  float64  `json:"seconds"`
	Rate     float64  `json:"lr"`
	Loss     float64  `json:"loss"`
	Accuracy float64  `json:"train_accuracy"`
	Test     *Metrics `json:"test,omitempty"`
	// Wiring is that of a [Pruner], at the epoch's end.
	Wiring *layers.Census `json:"wiring,omitempty"`
	// A [Learner] has these in place of a rate, a loss and an accuracy.
	Measures map[string]float64 `json:"measures,omitempty"`
	Warning  string             `json:"warning,omitempty"`
}

// A Trainer is a run in progress.
type Trainer struct {
	// Test, if set, is sampled some twenty times in the run, for the history.
	// Nothing is chosen by it.
	Test    data.Dataset
	History []Epoch

	model     graph.Model
	config    Config
	cache     *cache
	gradient  *gradient
	optimizer *optim.Optimizer
	order     []int // of the images in this epoch
	epoch     tally // so far
	seconds   float64
}

// Fit trains m on d, and returns the history.
func Fit(m graph.Model, d data.Dataset, c Config) ([]Epoch, error) {
	t, err := New(m, d, c)
	if err != nil {
		return nil, err
	}
	err = t.Run(context.Background(), nil)
	return t.History, err
}

// New prepares to train m on d.
func New(m graph.Model, d data.Dataset, c Config) (*Trainer, error) {
	if err := cmp.Or(c.Check(), c.suits(m)); err != nil {
		return nil, err
	}
	if d.Len() == 0 {
		return nil, errors.New("there are no images to train on")
	}
	if !slices.Equal(d.Classes(), m.Spec().Classes) {
		return nil, fmt.Errorf("the data's classes are %q, but the model's are %q", d.Classes(), m.Spec().Classes)
	}
	params, err := c.Free(m.Params())
	if err != nil {
		return nil, err
	}
	if m, ok := m.(Calibrator); ok {
		if err := m.Calibrate(d); err != nil {
			return nil, err
		}
	}
	stepped := m
	if m, ok := m.(Tuner); ok {
		stepped = m.Tunable()
	}
	t := &Trainer{
		model: m, config: c, cache: newCache(stepped, d, c),
		gradient: newGradient(stepped, params),
	}
	if c.Optimizer == NoOptimizer {
		t.optimizer = new(optim.Optimizer) // which only counts the steps
		return t, nil
	}
	t.optimizer, _ = optim.New(c.Optimizer, c.Rate)
	t.optimizer.Decay = c.Decay
	for _, p := range params {
		t.optimizer.State = append(t.optimizer.State, pages.Floats(2*len(p.Data())))
	}
	return t, nil
}

func (t *Trainer) stepsAnEpoch() int {
	return (t.cache.data.Len() + t.config.Batch - 1) / t.config.Batch
}

// Epochs is the length of the run.
func (t *Trainer) Epochs() int {
	return max(t.config.Epochs, (t.config.MinSteps+t.stepsAnEpoch()-1)/t.stepsAnEpoch())
}

// Progress returns the steps that are done, and their number in the whole run.
func (t *Trainer) Progress() (done, total int) {
	return t.optimizer.Steps, t.Epochs() * t.stepsAnEpoch()
}

// Run takes the steps that remain, calling observe, if not nil, after each.
// When ctx ends it stops between steps, where a checkpoint can be taken.
func (t *Trainer) Run(ctx context.Context, observe func() error) error {
	for done, total := t.Progress(); done < total; done++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		start := time.Now()
		if err := t.step(done, float64(done)/float64(total)); err != nil {
			return err
		}
		if m, ok := t.model.(Tuner); ok && done+1 == total {
			if err := m.Calibrate(t.cache.data); err != nil {
				return err
			}
		}
		t.prune(done, total)
		t.seconds += time.Since(start).Seconds()
		if (done+1)%t.stepsAnEpoch() == 0 {
			if err := t.endEpoch(); err != nil {
				return err
			}
		}
		if observe != nil {
			if err := observe(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Trainer) step(step int, progress float64) error {
	d := t.cache.data
	if t.order == nil {
		t.order = rand.New(rand.NewPCG(t.config.Seed, uint64(len(t.History)))).Perm(d.Len())
	}
	start := step % t.stepsAnEpoch() * t.config.Batch
	indices := t.order[start:min(start+t.config.Batch, d.Len())]
	batch, labels, err := t.cache.batch(indices, len(t.History))
	if err != nil {
		return err
	}
	if m, ok := t.model.(Learner); ok {
		t.learn(m, batch[0])
		return nil
	}
	seeds, r := make([]float32, len(batch)), rand.New(rand.NewPCG(^t.config.Seed, uint64(step)))
	for j := range seeds {
		seeds[j] = r.Float32()
	}
	grads, result, err := t.gradient.of(batch, labels, seeds)
	if err != nil {
		return err
	}
	var squares float64
	updates := make([]G.ValueGrad, len(grads))
	for i, p := range t.gradient.params {
		if m, ok := t.model.(Tier); ok {
			m.Tie(p, grads[i], progress)
		}
		if m, ok := t.model.(Pruner); ok {
			result.Loss += float64(result.Count) * m.Penalise(p, grads[i])
		}
		squares += sumOfSquares(grads[i])
		updates[i] = update{p, grads[i]}
	}
	if sum := result.Loss + squares; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return fmt.Errorf("the loss turned NaN at step %d: lower the learning rate (lr is %g)", step+1, t.config.Rate)
	}
	if norm := math.Sqrt(squares); t.config.Clip > 0 && norm > t.config.Clip {
		for _, g := range grads {
			parallel.Stretches(len(g), func(from, to int) { vek32.MulNumber_Inplace(g[from:to], float32(t.config.Clip/norm)) })
		}
	}
	t.epoch.add(result)
	t.optimizer.Rate = t.config.RateAt(progress)
	return t.optimizer.Step(updates)
}

func sumOfSquares(x []float32) float64 {
	parts := make([]float64, len(x)/parallel.Stretch+1)
	parallel.Stretches(len(x), func(from, to int) { parts[from/parallel.Stretch] = float64(vek32.Dot(x[from:to], x[from:to])) })
	return floats.Sum(parts)
}

// An update is a parameter as a solver takes it.
type update struct {
	param *layers.Param
	grad  []float32
}

func (u update) Value() G.Value         { return u.param.Value }
func (u update) Grad() (G.Value, error) { return op.Tensor(u.grad, len(u.grad)), nil }

func (t *Trainer) endEpoch() error {
	const looks, sample = 20, 500
	n := float64(t.epoch.Count)
	e := Epoch{len(t.History) + 1, t.optimizer.Steps, t.seconds, t.optimizer.Rate, t.epoch.Loss / n, float64(t.epoch.Right) / n, nil, nil, nil, t.Warning()}
	if m, ok := t.model.(Pruner); ok {
		e.Wiring = new(m.Census())
	}
	if m, ok := t.model.(Learner); ok {
		e.Measures = m.Measures()
	}
	if t.Test != nil && e.Epoch*looks/t.Epochs() != len(t.History)*looks/t.Epochs() {
		m, err := Evaluate(t.model, data.Sample(t.Test, sample))
		if err != nil {
			return err
		}
		m.Confusion = nil
		e.Test = &m
	}
	t.History, t.epoch, t.order = append(t.History, e), tally{}, nil
	return nil
}
