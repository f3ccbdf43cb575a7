package train

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

// The areas are scikit-learn's roc_auc_score.
func TestAUCIsScikitLearns(t *testing.T) {
	scores := []float32{0.1, 0.4, 0.35, 0.8, 0.4, 0.4, 1, 1, 0, 0.8, 0.2}
	for labels, want := range map[string]float64{"00111001011": 0.65, "10001111100": 0.5} {
		var curve roc
		for i, score := range scores {
			curve.add(score, labels[i] == '1')
		}
		if got := *curve.area(); math.Abs(got-want) > 1e-12 {
			t.Errorf("%s: got %v, want %v", labels, got, want)
		}
	}
}

func TestAUCCountsPairs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		levels := rapid.SliceOfN(rapid.IntRange(0, 5), 0, 12)
		positives, negatives := levels.Draw(t, "positives"), levels.Draw(t, "negatives")
		var curve roc
		var wins float64
		for _, p := range positives {
			curve.add(float32(p), true)
			for _, n := range negatives {
				wins += float64(min(max(p-n, -1), 1)+1) / 2
			}
		}
		for _, n := range negatives {
			curve.add(float32(n), false)
		}
		pairs := float64(len(positives) * len(negatives))
		if got := curve.area(); (got == nil) != (pairs == 0) || got != nil && math.Abs(*got-wins/pairs) > 1e-12 {
			t.Fatalf("got %v, want %v", got, wins/pairs)
		}
	})
}

func TestScoresAreSummarisedOverTheFoldsThatHaveThem(t *testing.T) {
	got := spreads([]Metrics{{Accuracy: 0.5, AUC: new(0.75)}, {Accuracy: 0.75}, {Accuracy: 1}})
	if len(got) != 2 || got["accuracy"] != (Spread{0.75, 0.25}) || got["auc"] != (Spread{0.75, 0}) {
		t.Error(got)
	}
}
