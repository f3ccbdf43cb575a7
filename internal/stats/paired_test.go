package stats_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/striate/striate/internal/stats"
)

func TestPairedTestsAgreeWithSciPy(t *testing.T) {
	text, err := os.ReadFile("testdata/paired.jsonl")
	if err != nil || len(text) == 0 {
		t.Fatal("no answers:", err)
	}
	for line := range bytes.Lines(text) {
		var want struct {
			Test   string
			Values [][]float64
			stats.Result
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		got := stats.Wilcoxon(want.Values[0])
		if want.Test == "friedman" {
			got, _ = stats.Friedman(want.Values)
		}
		if !(math.Abs(got.Statistic-want.Statistic) < 1e-9 && math.Abs(got.P/want.P-1) < 1e-6) {
			t.Errorf("got %+v for %s", got, line)
		}
	}
}

func TestNoDifferenceIsNoFinding(t *testing.T) {
	friedman, ranks := stats.Friedman([][]float64{{1, 1, 1}, {2, 2, 2}})
	if friedman.P != 1 || !slices.Equal(ranks, []float64{2, 2, 2}) {
		t.Errorf("Friedman gave %+v and ranks %v", friedman, ranks)
	}
	for _, differences := range [][]float64{nil, {3}, make([]float64, 20)} {
		if got := stats.Wilcoxon(differences); got.P != 1 {
			t.Errorf("Wilcoxon gave %+v for %v", got, differences)
		}
	}
}

func TestHolm(t *testing.T) {
	got := stats.Holm([]float64{0.04, 0.01, 0.6, 0.035, 0.01, 0.7})
	if want := []float64{0.14, 0.06, 1, 0.14, 0.06, 1}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}
