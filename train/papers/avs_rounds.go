package papers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/cputime"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/experiment"
)

// validation scores on bars that no table reports.
func (c *barLab) validation(e candidate, on barSet) (experiment.Sample, error) {
	return c.run(e, on, "validation", onAll(data.SizedBars(on.least, 512, c.tests, validationSeed)))
}

// tuned gives a CNN its rate and its rounds, by validation bars. The rate is the best after one round on a twentieth
// of the bars. Each round goes on from the last with the schedule begun again (Loshchilov and Hutter 2017).
func (c *barLab) tuned(e candidate, on barSet) (candidate, error) {
	if !e.cnn() {
		return e, nil
	}
	small, best, top := c.ratio(5), e.with(fmt.Sprint("lr=", e.rates[0])), 0.0
	small.least = on.least
	for _, rate := range e.rates {
		tried := e.with(fmt.Sprint("lr=", rate))
		s, err := c.validation(tried, small)
		if err != nil {
			return e, err
		} else if s.Mean("accuracy") > top {
			best, top = tried, s.Mean("accuracy")
		}
	}
	var err error
	best.round, best.unfinished, err = converge(c.rounds, func(round int) (experiment.Sample, error) {
		best.round = round
		return c.validation(best, on)
	})
	return best, err
}

// converge asks for rounds until one adds under half a point to the validation accuracy, and returns the best.
// A network that gets under 90% of its training bars right goes on regardless, since it may long be on a plateau.
func converge(rounds int, after func(round int) (experiment.Sample, error)) (best int, unfinished bool, err error) {
	const leastGain, fitted = 0.5, 90
	top := 0.0
	for round := range rounds {
		s, err := after(round)
		if err != nil || s == nil { // the model is left out of this run
			return best, true, err
		}
		gain := s.Mean("accuracy") - top
		if gain > 0 {
			best, top = round, s.Mean("accuracy")
		}
		if gain < leastGain && s.Mean("fitted") >= fitted {
			return best, false, nil
		}
	}
	return best, true, nil
}

// plainBars returns the large bars that lie on a constant ground, which are about a sixth. A deep network learns from
// them at once, and then from the rest (Bengio et al. 2009). Given all the bars from the start, it stays at chance.
func plainBars(bars data.Dataset) (data.Dataset, error) {
	const large = 128 // pixels
	var plain []int
	for i := range bars.Len() {
		img, err := bars.Image(i)
		if err != nil {
			return nil, err
		}
		red := img.Plane(0)
		unlike := len(red) - bytes.Count(red, red[:1]) // the corner is always ground
		if large <= unlike && unlike < len(red)/2 {
			plain = append(plain, i)
		}
	}
	return data.Subset(bars, plain), nil
}

// takeUp gives m the weights of the candidate's round before its last, if any, and returns the seconds that they took.
func (c *barLab) takeUp(m graph.Model, e candidate, on barSet, seed int) (seconds float64, err error) {
	if e.round == 0 {
		return 0, nil
	}
	e.round--
	earlier, cost, err := c.trained(e, on, seed)
	if err != nil {
		return 0, err
	}
	for i, p := range earlier.Params() {
		copy(m.Params()[i].Data(), p.Data())
	}
	return cost["seconds"], nil
}

// runResuming runs a trainer, and until it ends keeps a checkpoint at path, unless that is empty.
// It returns the processor seconds of the whole run, at the pace of the steps that it took itself.
func runResuming(ctx context.Context, t *train.Trainer, path string) (seconds float64, err error) {
	checkpoint, err := graph.ReadFile(path)
	if err == nil {
		err = t.Resume(checkpoint)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	before, total := t.Progress()
	start := cputime.Used()
	err = t.RunSaving(ctx, func() {}, func() error {
		if done, _ := t.Progress(); path == "" || done == total {
			return nil
		}
		return t.Checkpoint(path)
	})
	if err != nil {
		return 0, err
	}
	_ = os.Remove(path) // a short run has none
	return (cputime.Used() - start).Seconds() * float64(total) / float64(total-before), nil
}
