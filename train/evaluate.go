package train

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/cell"
)

// Metrics score a model on a dataset.
type Metrics struct {
	Count    int     `json:"count"`
	Accuracy float64 `json:"accuracy"` // from 0 to 1
	// AUC is the area under the ROC curve, for a model of two classes if both are in the data.
	AUC *float64 `json:"auc,omitempty"`
	*AngleErrors
	// Where the classes are uneven, ByClass has the accuracy on each, and BalancedAccuracy their mean.
	ByClass          []ClassAccuracy `json:"by_class,omitempty"`
	BalancedAccuracy float64         `json:"balanced_accuracy,omitempty"`
	// Confusion counts images by true class, then answer. Its last row and
	// column are for no class.
	Confusion [][]int `json:"confusion,omitempty"`
	// Measures are those by which a model scores itself.
	Measures map[string]float64 `json:"measures,omitempty"`

	rows bool // of a table were counted, and not images
}

// A ClassAccuracy is the share of one class's images that were answered rightly: its recall.
type ClassAccuracy struct {
	Class    string  `json:"class"`
	Count    int     `json:"count"`
	Accuracy float64 `json:"accuracy"`
}

// AngleErrors are in degrees. No answer, where there is an angle, is wrong by 90.
type AngleErrors struct {
	MeanError   float64 `json:"mean_error"`
	MedianError float64 `json:"median_error"`
	Misses      int     `json:"misses"` // errors of 22.5 or more
}

// miss is the error that reaches the next orientation class: half of the 45 degrees between them.
const miss = 22.5

// HasAccuracy is false for the metrics of a model without classes, which has only its own measures.
func (m Metrics) HasAccuracy() bool { return m.Measures == nil || m.Confusion != nil || m.Accuracy > 0 }

// Record returns what to write as JSON: the metrics, without an accuracy that there is not.
func (m Metrics) Record() any {
	if m.HasAccuracy() {
		return m
	}
	return map[string]any{"count": m.Count, "measures": m.Measures}
}

// String gives the metrics in a line, and then a line for each class if they are uneven.
func (m Metrics) String() string {
	var s strings.Builder
	if m.rows {
		fmt.Fprintf(&s, "%d rows", m.Count)
	} else {
		fmt.Fprintf(&s, "%d images", m.Count)
	}
	if m.HasAccuracy() {
		fmt.Fprintf(&s, ", accuracy %.2f%%", 100*m.Accuracy)
	}
	if m.AUC != nil {
		fmt.Fprintf(&s, ", AUC %.4f", *m.AUC)
	}
	if m.AngleErrors != nil {
		fmt.Fprintf(&s, ", mean error %.2f°, median %.2f°", m.MeanError, m.MedianError)
		fmt.Fprintf(&s, ", %d off by %v° or more", m.Misses, miss)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Measures)) {
		fmt.Fprintf(&s, ", %s %.4g", name, m.Measures[name])
	}
	if m.ByClass != nil {
		fmt.Fprintf(&s, "\nthe classes are uneven: balanced accuracy %.2f%%", 100*m.BalancedAccuracy)
	}
	for _, c := range m.ByClass {
		fmt.Fprintf(&s, "\n  %s: %.2f%% of %d", cell.Printable(c.Class), 100*c.Accuracy, c.Count)
	}
	return s.String()
}

// Evaluate scores m on d, whose classes and columns it matches by name. A model of orientations reads the classes by
// [data.AsAngles]. A [Scorer] adds its own measures, and needs no classes.
func Evaluate(m graph.Model, d data.Dataset) (Metrics, error) { return evaluate(m, d, answer) }

// An answerer passes m's answer for each image to use, in order.
type answerer func(m graph.Model, d data.Dataset, use useAnswer) error

type useAnswer func(data.Label, graph.Prediction)

func evaluate(m graph.Model, d data.Dataset, answer answerer) (result Metrics, err error) {
	scorer, scores := m.(Scorer)
	noAnswers := m.Spec().Answers()
	if noAnswers != nil && !scores {
		return result, noAnswers
	}
	if d.Len() == 0 {
		return result, errors.New("there are no images to evaluate on")
	}
	if d, err = m.Spec().Arrange(d); err != nil {
		return result, err
	}
	result.Count = d.Len()
	if noAnswers == nil {
		result, err = scoreAnswers(m, d, answer)
	}
	if err == nil && scores {
		result.Measures, err = scorer.Score(d)
	}
	result.rows = data.Columns(d) != nil
	return result, err
}

// scoreAnswers compares m's answers with d's labels.
func scoreAnswers(m graph.Model, d data.Dataset, answer answerer) (Metrics, error) {
	classes := m.Spec().Classes
	if len(d.Classes()) == 0 && d.Label(0).Tracing != nil {
		return Metrics{}, fmt.Errorf("the data has tracings, which score a map, but %s gives a class", m.Spec().Name)
	}
	if data.Oriented(classes) {
		d = data.AsAngles(d)
	}
	none := len(classes)
	rows := map[int]int{-1: none} // of the confusion matrix, by d's class
	for i, name := range d.Classes() {
		if rows[i] = slices.Index(classes, name); rows[i] < 0 {
			return Metrics{}, fmt.Errorf("the data has the class %q, but the model's classes are %q", name, classes)
		}
	}
	confusion := make([][]int, none+1)
	for i := range confusion {
		confusion[i] = make([]int, none+1)
	}
	var angleErrors []float64
	var curve roc
	err := answer(m, d, func(label data.Label, p graph.Prediction) {
		if p.Class < 0 {
			p.Class = none
		}
		confusion[rows[label.Class]][p.Class]++
		angleErrors = append(angleErrors, data.AngleError(label.Angle, p.Angle))
		if class := rows[label.Class]; len(classes) == 2 && class != none {
			curve.add(p.Probabilities[1], class == 1)
		}
	})
	if err != nil {
		return Metrics{}, err
	}
	right := 0
	for i, row := range confusion {
		right += row[i]
	}
	result := Metrics{Count: d.Len(), Accuracy: float64(right) / float64(d.Len()), Confusion: confusion}
	result.AUC = curve.area()
	if byClass := recalls(confusion, classes); uneven(byClass) {
		result.ByClass = byClass
		for _, c := range byClass {
			result.BalancedAccuracy += c.Accuracy / float64(len(byClass))
		}
	}
	if data.Oriented(d.Classes()) && data.Oriented(classes) {
		result.AngleErrors = summarise(angleErrors)
	}
	return result, nil
}

// A roc collects scores for a receiver operating characteristic.
type roc struct {
	scores   []float64
	positive []bool
}

func (r *roc) add(score float32, positive bool) {
	r.scores, r.positive = append(r.scores, float64(score)), append(r.positive, positive)
}

// area is the chance that a positive scores above a negative, where a tie counts a half. It is nil without both.
func (r *roc) area() *float64 {
	if !slices.Contains(r.positive, true) || !slices.Contains(r.positive, false) {
		return nil
	}
	stat.SortWeightedLabeled(r.scores, r.positive, nil)
	hits, falseAlarms, _ := stat.ROC(nil, r.scores, r.positive, nil)
	return new(integrate.Trapezoidal(falseAlarms, hits))
}

// recalls gives the accuracy on each class that has images.
func recalls(confusion [][]int, classes []string) (byClass []ClassAccuracy) {
	for i, name := range slices.Concat(classes, []string{"none"}) {
		count := 0
		for _, n := range confusion[i] {
			count += n
		}
		if count > 0 {
			byClass = append(byClass, ClassAccuracy{name, count, float64(confusion[i][i]) / float64(count)})
		}
	}
	return byClass
}

// uneven reports whether the largest class passes the smallest by over a tenth, and by more than a split's rounding.
func uneven(byClass []ClassAccuracy) bool {
	least, most := byClass[0].Count, byClass[0].Count
	for _, c := range byClass {
		least, most = min(least, c.Count), max(most, c.Count)
	}
	return most-least > max(1, least/10)
}

func summarise(angleErrors []float64) *AngleErrors {
	slices.Sort(angleErrors)
	n := len(angleErrors)
	near, _ := slices.BinarySearch(angleErrors, miss)
	return &AngleErrors{
		MeanError:   stat.Mean(angleErrors, nil),
		MedianError: (angleErrors[(n-1)/2] + angleErrors[n/2]) / 2,
		Misses:      n - near,
	}
}

// answer is the [answerer] that encodes each image afresh.
func answer(m graph.Model, d data.Dataset, use useAnswer) error {
	const chunk = 1024
	predictor := graph.NewPredictor(m)
	for start := 0; start < d.Len(); start += chunk {
		load := func(i int) (*data.Image, error) { return d.Image(start + i) }
		answers, errs := predictor.PredictEach(min(chunk, d.Len()-start), load)
		for i, p := range answers {
			label := d.Label(start + i)
			if errs[i] != nil {
				return data.Blame(label.Name, errs[i])
			}
			use(label, p)
		}
	}
	return nil
}
