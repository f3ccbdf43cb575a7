package train

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
)

// Config says how to train. Each model's recipe has one that suits it. Optimizer is any of optim.All.
// Those that are an optim.Search choose their own steps, and take no notice of Rate, Schedule, Warmup and Clip.
type Config struct {
	Optimizer string   `json:"optimizer" help:"update rule"`
	Rate      float64  `json:"lr" range:"0 1e38" help:"peak learning rate"`
	Schedule  string   `json:"schedule" oneof:"cosine linear step constant" help:"cosine, linear, step or constant"`
	Warmup    float64  `json:"warmup" range:"0 1" help:"share of the steps over which the rate first rises"`
	Decay     float64  `json:"decay" range:"0 1e6" help:"weight decay"`
	Clip      float64  `json:"clip" range:"0 1e38" help:"largest norm of a step's gradient; 0 for no limit"`
	Epochs    int      `json:"epochs" range:"0 1e9" help:"passes over the data"`
	MinSteps  int      `json:"min_steps" range:"0 1e9" help:"a small dataset gets more epochs, to reach so many steps"`
	Batch     int      `json:"batch" range:"1 65536" help:"images a step"`
	Seed      uint64   `json:"seed" help:"for the weights, the generated images and their order"`
	Freeze    []string `json:"freeze" help:"paths of parameters to hold, or their first parts"`
	Flip      bool     `json:"flip" help:"mirror half the training images, left to right"`
	Shift     float64  `json:"shift" range:"0 0.5" help:"shift each training image by up to this share of its sides"`
	Rotate    float64  `json:"rotate" range:"0 180" help:"turn each training image by up to this many degrees"`
	CacheMB   int      `json:"cache_mb" range:"0 1e9" help:"memory for keeping the front end's output between epochs"`

	// Constants changes the optimizer's own, by name, such as "momentum" or "population". See [Config.Tuned].
	Constants map[string]float64 `json:"constants,omitempty"`

	// Solver, if not nil, updates the weights in place of the optimizer of package optim that Optimizer names.
	// It serves one run. It is given the schedule's rate if it is [optim.Scheduled], and otherwise keeps its own.
	Solver G.Solver `json:"-"`
}

// Defaults returns settings that suit the dendritic models.
func Defaults() Config {
	return Config{
		Optimizer: "adam", Rate: 0.01, Schedule: "cosine", Clip: 1,
		Epochs: 10, MinSteps: 1000, Batch: 64, Seed: 1, CacheMB: 1024,
	}
}

// Check reports the first setting that cannot work.
func (c Config) Check() error {
	if _, err := c.optimizer(); err != nil {
		return err
	}
	if c.Optimizer == NoOptimizer {
		return c.checkLearner()
	}
	return settings.Check(c)
}

// random returns the random numbers of a step.
func (c Config) random(step int) *rand.Rand { return rand.New(rand.NewPCG(^c.Seed, uint64(step))) }

// RateAt is the learning rate when the given share of training, from 0 to 1, is done.
func (c Config) RateAt(progress float64) float64 {
	rate := c.Rate
	if progress < c.Warmup {
		rate *= 0.02 + 0.98*progress/c.Warmup
	}
	switch c.Schedule {
	case "cosine":
		return rate * (1 + math.Cos(math.Pi*progress)) / 2
	case "linear":
		return rate * (1 - progress)
	case "step": // a tenth after each third
		return rate * math.Pow(0.1, math.Floor(3*progress))
	}
	return rate
}

// Free returns the trainable parameters that Freeze does not hold.
func (c Config) Free(params []*layers.Param) ([]*layers.Param, error) {
	free := layers.Trainable(params)
	for _, prefix := range c.Freeze {
		folder := strings.TrimSuffix(prefix, "/") + "/"
		held := func(p *layers.Param) bool { return strings.HasPrefix(p.Path+"/", folder) }
		if !slices.ContainsFunc(params, held) {
			var paths []string
			for _, p := range params {
				path := p.Path
				if len(params) > 20 { // too many to read, so only their first parts
					path, _, _ = strings.Cut(path, "/")
				}
				paths = append(paths, path)
			}
			return nil, settings.Unknown("parameter to freeze", prefix, slices.Compact(paths))
		}
		free = slices.DeleteFunc(free, held)
	}
	if len(free) == 0 {
		return nil, errors.New("freeze holds every parameter, which leaves nothing to train")
	}
	return free, nil
}
