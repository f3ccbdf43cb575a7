package sweep

import (
	"maps"
	"slices"
	"strings"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/experiment"
	"github.com/striate/striate/train/recipes"
)

// The names of a run's values. A measure with no prefix is of the test set or, without labels, of the model itself.
const (
	accuracy     = "accuracy"
	loss         = "loss"
	meanError    = "mean_error"
	seconds      = "seconds"
	onValidation = "validation_"
	onTraining   = "train_"

	// Marks, which are 1 where they are present.
	diverged   = "diverged"
	continuous = "continuous" // the model answers with any angle, not only a class's
	unlabelled = "unlabelled"
)

func isMark(name string) bool { return name == diverged || name == continuous || name == unlabelled }

func valuesOf(t recipes.Trial) experiment.Values {
	v, spec := experiment.Values{seconds: 0}, t.Model.Spec()
	if m, ok := t.Model.(train.Measurer); ok {
		maps.Copy(v, m.Measures())
	}
	_, ownRule := t.Model.(train.Learner)
	if ownRule {
		v[unlabelled] = 1
	} else if spec.Readout == graph.Axis && len(spec.Classes) > 0 {
		v[continuous] = 1
	}
	if len(t.History) > 0 {
		last := t.History[len(t.History)-1]
		v[seconds] = last.Seconds
		if !ownRule {
			v[onTraining+loss] = last.Loss
		}
		if !ownRule && len(spec.Classes) > 0 {
			v[onTraining+accuracy] = last.Accuracy
		}
	}
	putScores(v, onValidation, t.OnValidation)
	putScores(v, "", t.OnTest)
	if t.Folds != nil {
		for name, score := range t.Folds.Scores {
			v[onValidation+name] = score.Mean
		}
	}
	return v
}

func putScores(v experiment.Values, prefix string, a *train.Assessment) {
	if a == nil {
		return
	}
	v[prefix+loss] = a.Loss
	if a.HasAccuracy() {
		v[prefix+accuracy] = a.Accuracy
	}
	if a.ByClass != nil {
		v[prefix+"balanced_accuracy"] = a.BalancedAccuracy
	}
	if a.AUC != nil {
		v[prefix+"auc"] = *a.AUC
	}
	if a.AngleErrors != nil {
		v[prefix+meanError] = a.MeanError
	}
	for name, score := range a.Measures {
		v[prefix+name] = score
	}
}

// A Criterion is a measure, and which end of it is better.
type Criterion struct {
	Measure string `json:"measure"` // such as accuracy, loss, mean_error, or one of a model's own
	Lowest  bool   `json:"lowest"`
}

// merit turns a value of the measure into one of which more is better.
func (c Criterion) merit(value float64) float64 {
	if c.Lowest {
		return -value
	}
	return value
}

// check refuses a measure that a run does not have on validation data or, if it has none, at all.
func (c Criterion) check(v experiment.Values) error {
	all := slices.Sorted(maps.Keys(v))
	var known []string
	for _, name := range all {
		if measure, ok := strings.CutPrefix(name, onValidation); ok {
			known = append(known, measure)
		}
	}
	if known == nil {
		known = slices.DeleteFunc(all, isMark)
	}
	if c.Measure == "" || slices.Contains(known, c.Measure) {
		return nil
	}
	return settings.Unknown("measure to rank by", c.Measure, known)
}

// criterion checks the one that was given, or else chooses. It is zero for a model that has only measures of its own.
func (r *Report) criterion(given Criterion) (Criterion, error) {
	switch {
	case given.Measure != "":
		for _, row := range r.Rows {
			for _, v := range row.Sample {
				if err := given.check(v); err != nil {
					return given, err
				}
			}
		}
		return given, nil
	case r.inAll(continuous) && r.measured(meanError):
		return Criterion{Measure: meanError, Lowest: true}, nil
	case r.measured(accuracy):
		return Criterion{Measure: accuracy}, nil
	case r.measured(loss):
		return Criterion{Measure: loss, Lowest: true}, nil
	}
	return Criterion{}, nil
}

// inAll reports whether every run that finished has a value.
func (r *Report) inAll(name string) bool {
	lacks := func(row Row) bool { return len(row.Sample.Of(name)) < len(row.Sample) }
	return !slices.ContainsFunc(r.Rows, lacks)
}

func (r *Report) measured(measure string) bool {
	return r.inAll(measure) || r.inAll(onValidation+measure)
}

// rankedOn is the prefix of the values that may choose the best, if [Report.canRank].
func (r *Report) rankedOn() string {
	if r.inAll(onValidation+loss) || r.inAll(onValidation+accuracy) {
		return onValidation
	}
	return ""
}

// canRank is false where the only scores are the test set's.
func (r *Report) canRank() bool {
	return r.By.Measure != "" && (r.rankedOn() == onValidation || r.inAll(unlabelled))
}

// reported is the name of the value that stands for a measure: the test set's, unless there is none.
func (r *Report) reported(measure string) string {
	if !r.inAll(measure) && r.inAll(onValidation+measure) {
		return onValidation + measure
	}
	return measure
}
