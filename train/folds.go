package train

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
)

// A Validation is the result of cross-validation.
type Validation struct {
	Folds   int `json:"folds"`
	Repeats int `json:"repeats"`
	// Scores summarises, over the folds that have each, accuracy, auc, mean_error and the model's own measures.
	Scores map[string]Spread `json:"scores"`
	Each   []Metrics         `json:"each"` // fold, one repeat after another
}

// A Spread is the mean and the standard deviation of a score.
type Spread struct {
	Mean float64 `json:"mean"`
	SD   float64 `json:"sd"`
}

// CrossValidate scores a way of training on the [data.Folds] of d. For each fold, fit must return a new model that
// has learned from the training part alone. Each repeat divides d anew.
func CrossValidate(
	d data.Dataset, folds, repeats int, seed uint64, fit func(training data.Dataset) (graph.Model, error),
) (*Validation, error) {
	if repeats < 1 {
		return nil, errors.New("cross-validation needs one repeat or more")
	}
	v := &Validation{Folds: folds, Repeats: repeats}
	for repeat := range repeats {
		parts, err := data.Folds(d, folds, data.Random(seed, "repeat", repeat).Uint64())
		if err != nil {
			return nil, err
		}
		for _, part := range parts {
			m, err := fit(part.Train)
			if err != nil {
				return nil, err
			}
			metrics, err := Evaluate(m, part.Test)
			if err != nil {
				return nil, err
			}
			v.Each = append(v.Each, metrics)
		}
	}
	v.Scores = spreads(v.Each)
	return v, nil
}

func spreads(folds []Metrics) map[string]Spread {
	scores := map[string][]float64{}
	add := func(name string, score float64) { scores[name] = append(scores[name], score) }
	for _, m := range folds {
		if m.HasAccuracy() {
			add("accuracy", m.Accuracy)
		}
		if m.AUC != nil {
			add("auc", *m.AUC)
		}
		if m.AngleErrors != nil {
			add("mean_error", m.MeanError)
		}
		for name, score := range m.Measures {
			add(name, score)
		}
	}
	summary := map[string]Spread{}
	for name, all := range scores {
		s := Spread{Mean: all[0]}
		if len(all) > 1 {
			s.Mean, s.SD = stat.MeanStdDev(all, nil)
		}
		summary[name] = s
	}
	return summary
}

// String gives a line for each score.
func (v *Validation) String() string {
	var s strings.Builder
	fmt.Fprintf(&s, "%d folds", v.Folds)
	if v.Repeats > 1 {
		fmt.Fprintf(&s, ", %d repeats", v.Repeats)
	}
	s.WriteString(" (mean ± standard deviation)")
	for _, name := range slices.Sorted(maps.Keys(v.Scores)) {
		fmt.Fprintf(&s, "\n  %s %s", name, v.Score(name))
	}
	return s.String()
}

// Score writes one of the scores, an accuracy as a percentage.
func (v *Validation) Score(name string) string {
	score := v.Scores[name]
	if strings.HasSuffix(name, "accuracy") {
		return fmt.Sprintf("%.2f%% ± %.2f", 100*score.Mean, 100*score.SD)
	}
	return fmt.Sprintf("%.4g ± %.2g", score.Mean, score.SD)
}
