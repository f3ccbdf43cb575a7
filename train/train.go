// Package train holds the one loop that trains every model, with its losses,
// schedules, checkpoints and evaluation. One seed gives the same weights,
// whatever the number of cores and however often the run is interrupted.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/memory"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/train/optim"
)

// A stepper is a way of learning: by [descent], by [search], or by a model's own rule.
type stepper interface {
	// step learns from a batch, as step number step, from 0, of a run of so many.
	step(batch []*graph.Features, step, steps int) (tally, error)
	// describe adds what the stepper knows to an epoch that has just ended.
	describe(e *Epoch)
	// save adds to a checkpoint what the stepper remembers, and restore takes that back after so many steps.
	save(f *graph.File) error
	restore(f *graph.File, steps int) error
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
	// Parts divide the epoch, in a run that has too few to draw a curve through.
	Parts []Part `json:"parts,omitempty"`
	// Wiring is that of a [Wired] model, at the epoch's end.
	Wiring *layers.Census `json:"wiring,omitempty"`
	// A [Learner] has these in place of a rate, a loss and an accuracy.
	Measures map[string]float64 `json:"measures,omitempty"`
	Warning  string             `json:"warning,omitempty"`
}

// A Part is the steps of an epoch since the last part, up to Step.
type Part struct {
	Step     int     `json:"step"`
	Loss     float64 `json:"loss"`
	Accuracy float64 `json:"train_accuracy"`
}

// A Trainer is a run in progress.
type Trainer struct {
	// Test, if set, is sampled some twenty times in the run, for the history.
	// Nothing is chosen by it.
	Test    data.Dataset
	History []Epoch

	model   graph.Model
	config  Config
	data    data.Dataset
	digest  func() string
	cache   *cache
	shared  *encoding // nil unless it shares its features
	stepper stepper

	started bool
	steps   int   // taken so far
	order   []int // of the images in this epoch
	epoch   tally // so far
	parts   parts
	seconds float64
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
	spec := m.Spec()
	if len(spec.Classes) > 0 && !slices.Equal(d.Classes(), spec.Classes) {
		return nil, fmt.Errorf("the data's classes are %q, but the model's are %q", d.Classes(), spec.Classes)
	}
	if spec.Columns() != nil && (c.Flip || c.Shift > 0 || c.Rotate > 0) {
		return nil, fmt.Errorf("flip, shift and rotate cannot apply: %s reads a table, not images", spec.Name)
	}
	d, err := spec.Arrange(d)
	if err != nil {
		return nil, err
	}
	free, err := c.Free(m.Params())
	if err != nil {
		return nil, err
	}
	if err := checkMemory(m, free, d.Len(), c); err != nil {
		return nil, err
	}
	t := &Trainer{model: m, config: c, data: d}
	t.digest = sync.OnceValue(func() string { return digest(d) })
	t.cache = newCache(m, spec.Input.Dataset(d), c)
	if t.stepper, err = t.newStepper(free); err != nil {
		return nil, err
	}
	if t.Epochs() == 1 { // no image is shown again
		t.cache.room.Store(0)
	}
	return t, nil
}

func (t *Trainer) newStepper(free []*layers.Param) (stepper, error) {
	optimizer, err := t.config.optimizer()
	if err != nil {
		return nil, err
	}
	if learner, ok := t.model.(Learner); ok {
		return ownRule{model: learner, free: free}, nil
	}
	if solver, ok := optimizer.(G.Solver); ok {
		return newDescent(t.model, free, t.config, solver), nil
	}
	return newSearch(t, free, optimizer.(optim.Search))
}

// checkMemory refuses a run whose own arrays cannot fit. Its graphs are checked as they are compiled.
func checkMemory(m graph.Model, free []*layers.Param, images int, c Config) error {
	const anImage = 3 * 8 // bytes: its place in the order, and two pointers in the cache
	if err := memory.Check(anImage * int64(images)); err != nil {
		return memory.Advise(err, "the number of images")
	}
	if _, ownRule := m.(Learner); ownRule {
		return nil
	}
	copies := 2 // of the weights: the optimizer's moments, and then each shard's gradient
	if shard := m.Spec().Shard; shard > 0 {
		copies += (min(c.Batch, images) + shard - 1) / shard
	}
	return memory.Advise(memory.Check(4*int64(copies)*int64(graph.CountParams(free))), "batch, or the model's size")
}

// start fits the model's scale and front end to the data, unless that has been done. It waits for
// the first step or checkpoint, since a run that is resumed has its scale already.
func (t *Trainer) start() error {
	if t.started {
		return nil
	}
	// An orientation does not depend on gain or offset, so for those each image is stretched by itself.
	if spec := t.model.Spec(); len(spec.Classes) > 0 && !data.Oriented(spec.Classes) {
		if err := spec.Input.Fit(t.data); err != nil {
			return err
		}
	}
	return t.calibrate()
}

func (t *Trainer) calibrate() (err error) {
	if m, ok := t.model.(Calibrator); ok {
		err = m.Calibrate(t.cache.data)
	}
	t.started = err == nil
	return err
}

func (t *Trainer) stepsAnEpoch() int { return (t.data.Len() + t.config.Batch - 1) / t.config.Batch }

// Epochs is the length of the run.
func (t *Trainer) Epochs() int {
	return max(t.config.Epochs, (t.config.MinSteps+t.stepsAnEpoch()-1)/t.stepsAnEpoch())
}

// Progress returns the steps that are done, and their number in the whole run.
func (t *Trainer) Progress() (done, total int) { return t.steps, t.Epochs() * t.stepsAnEpoch() }

// Run takes the steps that remain, calling observe, if not nil, after each.
// When ctx ends it stops between steps, where a checkpoint can be taken.
func (t *Trainer) Run(ctx context.Context, observe func() error) error {
	err := t.start()
	for _, total := t.Progress(); err == nil && t.steps < total; {
		if err = ctx.Err(); err == nil {
			err = t.step(total)
		}
		if err == nil && t.steps%t.stepsAnEpoch() == 0 {
			err = t.endEpoch()
		}
		if err == nil && observe != nil {
			err = observe()
		}
	}
	return err
}

// step takes the next of so many steps.
func (t *Trainer) step(total int) error {
	start := time.Now()
	defer func() { t.seconds += time.Since(start).Seconds() }()
	if t.order == nil {
		t.order = rand.New(rand.NewPCG(t.config.Seed, uint64(len(t.History)))).Perm(t.data.Len())
	}
	batch, err := t.batch(t.steps % t.stepsAnEpoch())
	if err != nil {
		return err
	}
	result, err := t.stepper.step(batch, t.steps, total)
	if err != nil {
		return memory.Advise(err, fmt.Sprintf("batch (%d), or the model's size", t.config.Batch))
	}
	t.epoch.add(result)
	t.steps++
	t.addToPart(result)
	if t.steps == total && t.model.Spec().Recalibrate {
		return t.calibrate()
	}
	return nil
}

// parts are those of the present epoch.
type parts struct {
	Done []Part `json:"done"`
	Open tally  `json:"open"`
}

// curvePoints is the most parts that a run's epochs are divided into, in all.
const curvePoints = 16

// addToPart counts the step that was just taken.
func (t *Trainer) addToPart(step tally) {
	each := curvePoints / t.Epochs()
	if _, noLoss := t.stepper.(ownRule); noLoss || each < 2 {
		return
	}
	p := &t.parts
	p.Open.add(step)
	if t.steps*each/t.stepsAnEpoch() != (t.steps-1)*each/t.stepsAnEpoch() {
		loss, accuracy := p.Open.means()
		p.Done, p.Open = append(p.Done, Part{Step: t.steps, Loss: loss, Accuracy: accuracy}), tally{}
	}
}

// batch returns batch i of this epoch. A search has batches of one size, as nearly as
// can be, since it would trust a last batch of a few images as much as any other.
func (t *Trainer) batch(i int) ([]*graph.Features, error) {
	n := len(t.order)
	from, to := i*t.config.Batch, min((i+1)*t.config.Batch, n)
	if _, even := t.stepper.(*search); even {
		from, to = i*n/t.stepsAnEpoch(), (i+1)*n/t.stepsAnEpoch()
	}
	return t.cache.batch(t.order[from:to], len(t.History))
}

// everyBatch visits each batch of this epoch.
func (t *Trainer) everyBatch(visit func([]*graph.Features)) error {
	for i := range t.stepsAnEpoch() {
		batch, err := t.batch(i)
		if err != nil {
			return err
		}
		visit(batch)
	}
	return nil
}

// The test set is looked at so many times in a run, in a sample of so many images.
const testLooks, testSample = 20, 500

func (t *Trainer) endEpoch() error {
	e := Epoch{Epoch: len(t.History) + 1, Step: t.steps, Seconds: t.seconds, Parts: t.parts.Done}
	e.Loss, e.Accuracy = t.epoch.means()
	t.stepper.describe(&e)
	if t.Test != nil && e.Epoch*testLooks/t.Epochs() != len(t.History)*testLooks/t.Epochs() {
		m, err := t.sampleTest()
		if err != nil {
			return err
		}
		m.Confusion = nil
		e.Test = &m
	}
	t.History = append(t.History, e)
	t.epoch, t.parts, t.order = tally{}, parts{}, nil
	return nil
}
