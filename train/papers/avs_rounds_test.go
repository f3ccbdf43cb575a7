package papers

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/train/experiment"
)

func TestRoundsEndWhenValidationStopsImproving(t *testing.T) {
	for name, c := range map[string]struct {
		accuracy, fitted []float64
		best, asked      int
		unfinished       bool
	}{
		"it levels off":      {[]float64{50, 60, 60.2, 70}, []float64{99, 99, 99, 99}, 2, 3, false},
		"it overfits":        {[]float64{50, 45, 70, 80}, []float64{95, 99, 99, 99}, 0, 2, false},
		"it waits at chance": {[]float64{25, 24, 60, 59}, []float64{25, 26, 80, 99}, 2, 4, false},
		"the rounds run out": {[]float64{30, 40, 50, 60}, []float64{99, 99, 99, 99}, 3, 4, true},
	} {
		asked := 0
		best, unfinished, _ := converge(4, func(round int) (experiment.Sample, error) {
			asked++
			return experiment.Sample{{"accuracy": c.accuracy[round], "fitted": c.fitted[round]}}, nil
		})
		if best != c.best || asked != c.asked || unfinished != c.unfinished {
			t.Errorf("%s: round %d of %d, unfinished %v", name, best, asked, unfinished)
		}
	}
}

// Two thirds of the bars lie on a constant ground.
func TestPlainBarsAreLargeAndOnAConstantGround(t *testing.T) {
	small, _ := plainBars(data.SizedBars(3, 64, 300, 1))
	large, err := plainBars(data.SizedBars(256, 512, 300, 1))
	if err != nil || small.Len() > 0 || large.Len() < 175 || large.Len() > 225 {
		t.Errorf("it took %d of 300 small bars and %d of 300 large ones: %v", small.Len(), large.Len(), err)
	}
}

// impatient ends after it has been asked so many times.
type impatient struct {
	context.Context
	patience int
}

func (c *impatient) Err() error {
	if c.patience--; c.patience < 0 {
		return context.Canceled
	}
	return nil
}

func TestARoundGoesOnFromTheLastAndFromACheckpoint(t *testing.T) {
	e := candidate{model: "lenet", set: []string{"size=16"}, rates: []float64{1e-3}, round: 1}
	on, dir := barSet{bars: 12, training: 8, least: 100}, t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "cells"), 0o777); err != nil {
		t.Fatal(err)
	}
	trained := func(ctx context.Context, dir string, e candidate) ([]float32, error) {
		lab := &experiment.Lab{Options: experiment.Options{Dir: dir}, Context: ctx, Recipes: Recipes}
		m, _, err := (&barLab{Lab: lab, firstRound: 5}).trained(e, on, 1)
		if err != nil {
			return nil, err
		}
		return m.Params()[0].Data(), nil
	}
	// Rounds of 5 and 10 steps ask once a step, so this ends in the second, and the next has time only for the rest.
	if _, err := trained(&impatient{t.Context(), 13}, dir, e); !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted run gave %v", err)
	}
	resumed, err := trained(&impatient{t.Context(), 7}, dir, e)
	unbroken, _ := trained(t.Context(), "", e)
	if err != nil || !slices.Equal(resumed, unbroken) {
		t.Errorf("the resumed run differs from an unbroken one, with the error %v", err)
	}
	training, _ := on.split(1)
	lab := experiment.Lab{Context: t.Context(), Recipes: Recipes}
	if afresh, err := lab.Fit(e.model, e.with(steps(10)...).set, 1, training); err != nil ||
		slices.Equal(afresh.Params()[0].Data(), unbroken) {
		t.Errorf("the second round began afresh, with the error %v", err)
	}
}
