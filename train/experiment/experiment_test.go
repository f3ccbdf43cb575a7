package experiment_test

import (
	"context"
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/striate/striate/train/experiment"
)

// squares measures seed² for two models, and calls back before each cell.
func squares(before func()) experiment.Experiment {
	return experiment.Experiment{Name: "toy/squares", Seeds: 3, Models: []string{"a", "b"},
		Run: func(l *experiment.Lab) (*experiment.Report, error) {
			r := new(experiment.Report)
			t, claim := r.Add("Squares.", "model", "mean"), r.Claims()
			for _, model := range []string{"a", "b"} {
				s, err := l.Repeat(model, "../any text", l.Seeds, func(seed int) (experiment.Values, error) {
					before()
					return experiment.Values{"square": float64(seed * seed)}, nil
				})
				if err != nil {
					return nil, err
				}
				t.Add(model, s.Spread("square", 2))
				claim(model+" is large", s.Mean("square") > 4, "%.1f", s.Mean("square"))
			}
			return r, nil
		}}
}

func TestGoesOnWhereItStopped(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	measured, options := 0, experiment.Options{Dir: t.TempDir()}
	e := squares(func() {
		if measured++; measured == 4 {
			interrupt()
		}
	})
	if _, err := e.Reproduce(ctx, options); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	report, err := e.Reproduce(t.Context(), options)
	if err != nil || measured != 6 || len(report.Cells) != 6 {
		t.Fatalf("%d cells were measured, with error %v", measured, err)
	}
	if saved, _ := os.ReadFile(report.Files[0]); !strings.Contains(string(saved), "| b | 4.67 ± 4.04 |") {
		t.Errorf("saved %s", saved)
	}
}

func TestModelsLeftOutAreMarked(t *testing.T) {
	report, err := squares(func() {}).Reproduce(t.Context(), experiment.Options{Models: []string{"a"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"| b | not run |", "| a is large | yes | 4.7 |", "| b is large | not run |"} {
		if !strings.Contains(report.Markdown(), want) {
			t.Errorf("no %q in %s", want, report.Markdown())
		}
	}
	if !math.IsNaN(experiment.Sample{}.Mean("x")) {
		t.Error("an empty sample has a mean")
	}
}
