package train

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
)

// Metrics score a model on a dataset.
type Metrics struct {
	Count    int     `json:"count"`
	Accuracy float64 `json:"accuracy"` // from 0 to 1
	*AngleErrors
	// Confusion counts images by true class, then answer. Its last row and
	// column are for no class.
	Confusion [][]int `json:"confusion,omitempty"`
}

// AngleErrors are in degrees. No answer, where there is an angle, is wrong by 90.
type AngleErrors struct {
	MeanError   float64 `json:"mean_error"`
	MedianError float64 `json:"median_error"`
	Misses      int     `json:"misses"` // errors of 22.5 or more
}

// String gives the metrics in a line.
func (m Metrics) String() string {
	s := fmt.Sprintf("%d images, accuracy %.2f%%", m.Count, 100*m.Accuracy)
	if m.AngleErrors != nil {
		s += fmt.Sprintf(", mean error %.2f°, median %.2f°, %d off by 22.5° or more", m.MeanError, m.MedianError, m.Misses)
	}
	return s
}

// Evaluate scores m on d, whose classes it matches by name.
func Evaluate(m graph.Model, d data.Dataset) (Metrics, error) {
	classes := m.Spec().Classes
	if err := m.Spec().Answers(); err != nil {
		return Metrics{}, err
	}
	if d.Len() == 0 {
		return Metrics{}, errors.New("there are no images to evaluate on")
	}
	index := []int{len(classes)} // for class -1
	for _, name := range d.Classes() {
		if !slices.Contains(classes, name) {
			return Metrics{}, fmt.Errorf("the data has the class %q, but the model's classes are %q", name, classes)
		}
		index = append(index, slices.Index(classes, name))
	}
	result := Metrics{Count: d.Len(), Confusion: make([][]int, len(classes)+1)}
	for i := range result.Confusion {
		result.Confusion[i] = make([]int, len(classes)+1)
	}
	var misses []float64
	err := answer(m, d, func(label data.Label, p graph.Prediction) {
		result.Confusion[index[label.Class+1]][(p.Class+len(classes)+1)%(len(classes)+1)]++
		misses = append(misses, data.AngleError(label.Angle, p.Angle))
	})
	if err != nil {
		return Metrics{}, err
	}
	for i, row := range result.Confusion {
		result.Accuracy += float64(row[i])
	}
	result.Accuracy /= float64(d.Len())
	if data.Oriented(d.Classes()) && data.Oriented(classes) {
		slices.Sort(misses)
		n := len(misses)
		near, _ := slices.BinarySearch(misses, 22.5)
		result.AngleErrors = &AngleErrors{stat.Mean(misses, nil), (misses[(n-1)/2] + misses[n/2]) / 2, n - near}
	}
	return result, nil
}

// answer passes m's answer for each image to use, in order.
func answer(m graph.Model, d data.Dataset, use func(data.Label, graph.Prediction)) error {
	const chunk = 1024
	predictor := graph.NewPredictor(m)
	for start := 0; start < d.Len(); start += chunk {
		answers, errs := predictor.PredictEach(min(chunk, d.Len()-start), func(i int) (*data.Image, error) { return d.Image(start + i) })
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
