package train

import (
	"math/rand/v2"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
)

// The interfaces here are optional, and are in the order in which the loop calls on them.

// A Calibrator is a model whose front end is fitted to the training data before the first step.
type Calibrator interface {
	Calibrate(d data.Dataset) error
}

// A Sampler is a model that makes its own training examples, such as a random crop with a target at each pixel.
type Sampler interface {
	// Example takes Encode's place in training, and may be called from many goroutines. If it draws from r,
	// it is called afresh in each epoch; otherwise its features are kept, as Encode's are.
	Example(img *data.Image, label data.Label, r *rand.Rand, f *graph.Features) error
}

// A Seeker is a model that learns from where the labelled object lies. Unlike a [Sampler], it is encoded once.
type Seeker interface {
	// Lesson appends to an image's floats, in each epoch, what it is to look at. The label's target may be nil.
	Lesson(f *graph.Features, label data.Label, r *rand.Rand)
}

// A Regulariser is a model that constrains its weights, as by a penalty or by tying them.
type Regulariser interface {
	// Regularise may change p's gradient before the update, when the given share of training is done.
	// It returns what p adds to the loss. An optim.Search keeps to the same constraints: it moves
	// together the weights that are given the same gradient, and holds those that are given none.
	Regularise(p *layers.Param, grad []float32, progress float64) (penalty float64)
}

// A Pruner is a model that loses weights as it trains. If its parameters shrink, it must
// be a [graph.Initialiser] too, so that it can take the shapes in a checkpoint.
type Pruner interface {
	// Prune follows step number step, from 0, of a run of so many. It changes only the free parameters.
	// For each that has shrunk, it returns the old indices of the weights that are left.
	Prune(free []*layers.Param, step, steps int) (kept map[*layers.Param][]int)
}

// A Wired model counts its links, for the history.
type Wired interface {
	Census() layers.Census
}

// A Learner is a model that changes its own weights, an image at a time, without
// labels or gradients. All that it remembers must be in its parameters.
type Learner interface {
	// Learn takes step number step, from 0, of a run of so many. It changes only
	// the free parameters, and its statistics.
	Learn(f *graph.Features, free []*layers.Param, step, steps int)
	// Warning says what is going wrong and which setting to change, or is empty.
	Warning() string
	// Its measures stand in for the loss and the accuracy.
	Measurer
}

// A Measurer is a model that reports figures about its own weights. They must be finite.
type Measurer interface {
	Measures() map[string]float64
}

// A Scorer is a model that scores itself on a dataset, as one without classes must to be evaluated.
type Scorer interface {
	// Score returns named measures, which must be finite.
	Score(d data.Dataset) (map[string]float64, error)
}
