package sweep

import (
	"math"
	"slices"
	"testing"

	"github.com/striate/striate/train/experiment"
	"github.com/striate/striate/train/inspect"
	"github.com/striate/striate/train/recipes"
)

// TestRanksAndTests has SciPy's answers, for the accuracies as whole percentages.
func TestRanksAndTests(t *testing.T) {
	percentages := [][]float64{
		{91, 93, 92, 95, 90, 94, 93, 92},
		{94, 95, 92, 97, 93, 96, 96, 95},
		{95, 94, 93, 95, 92, 97, 94, 96},
	}
	p := &Plan{Keys: []string{"loss"}, Seeds: 8}
	var runs []*run
	for i, row := range percentages {
		p.Combinations = append(p.Combinations, Combination{Values: []string{string(rune('a' + i))}})
		for _, percentage := range row {
			values := experiment.Values{
				"accuracy": percentage / 100, "loss": 1,
				"validation_accuracy": []float64{0.8, 0.9, 0.9}[i], "validation_loss": []float64{1, 3, 2}[i],
			}
			runs = append(runs, &run{Run: inspect.Run{Job: new(recipes.Job)}, cell: experiment.Cell{Values: values}})
		}
	}
	r := &Report{Keys: p.Keys}
	if err := r.fill(p, runs); err != nil {
		t.Fatal(err)
	}
	if ranks := []int{r.Rows[0].Rank, r.Rows[1].Rank, r.Rows[2].Rank}; !slices.Equal(ranks, []int{3, 2, 1}) {
		t.Errorf("the ranks are %v", ranks)
	}
	got := []float64{r.Friedman.Statistic, r.Friedman.P, r.Rows[0].Wilcoxon.Holm, r.Rows[1].Wilcoxon.Holm}
	want := []float64{9.8, 0.007446583071, 2 * 0.015625, 0.5546875}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Errorf("got %v, want %v", got, want)
	}
	if record := r.Records()[2]; record["loss"] != "c" || record["measured_loss"] == nil || record["best"] != true {
		t.Errorf("got %v", record)
	}
}
