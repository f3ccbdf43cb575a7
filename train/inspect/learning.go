package inspect

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/train"
)

// HasLoss reports whether the run has a history of its loss, which a [train.Learner] has not.
func (r *Run) HasLoss() bool {
	return slices.ContainsFunc(r.History, func(e train.Epoch) bool { return e.Measures == nil || e.Loss != 0 })
}

// Learning overlays the runs' loss and accuracy and, for angles, their mean error.
func Learning(runs ...*Run) *plot.Figure {
	var losses, accuracies, angleErrors, key []plot.Series
	for i, r := range runs {
		if !r.HasLoss() {
			continue
		}
		solid := plot.Series{Name: r.Name, Colour: plot.Colour(i)}
		dashed := plot.Series{Name: r.Name, Colour: plot.Colour(i), Dashed: true}
		loss, accuracy := solid, solid
		testAccuracy, angleError := dashed, dashed
		for _, e := range r.History {
			step := float64(e.Step)
			loss.Add(step, e.Loss)
			accuracy.Add(step, 100*e.Accuracy)
			if e.Test == nil {
				continue
			}
			testAccuracy.Add(step, 100*e.Test.Accuracy)
			if e.Test.AngleErrors != nil {
				angleError.Add(step, e.Test.MeanError)
			}
		}
		key = append(key, solid)
		losses = append(losses, loss)
		if r.classifies() {
			accuracies = append(accuracies, accuracy, testAccuracy)
		}
		if len(angleError.X) > 0 {
			angleErrors = append(angleErrors, angleError)
		}
	}
	panels := []*plot.Figure{plot.Curves("Loss", "step", "training loss", losses...).LogY()}
	if accuracies != nil {
		panels = append(panels, plot.Curves("Accuracy", "step", "right (%)", accuracies...))
	}
	if angleErrors != nil {
		angles := plot.Curves("Angle", "step", "mean error (°)", angleErrors...)
		angles.Plot.Y.Min = 0
		panels = append(panels, angles)
	}
	for _, p := range panels {
		p.Width, p.Height = 180, 150
		p.Plot.X.Min = 0
	}
	grey := color.Gray{0x77}
	key = append(key, plot.Series{Name: "training", Colour: grey})
	key = append(key, plot.Series{Name: "test", Colour: grey, Dashed: true})
	return plot.Row(append(panels, plot.Key(key...))...)
}

// classifies reports whether the run has an accuracy. One that is only a history is taken to.
func (r *Run) classifies() bool { return r.Model == nil || len(r.Model.Spec().Classes) > 0 }

// Confusion draws the confusion matrix of a model that has these classes.
func Confusion(classes []string, m train.Metrics) (*plot.Figure, error) {
	n := len(classes) + 1
	if len(m.Confusion) != n || slices.ContainsFunc(m.Confusion, func(row []int) bool { return len(row) != n }) {
		return nil, fmt.Errorf("the metrics hold no confusion matrix for %d classes", len(classes))
	}
	title := fmt.Sprintf("%s of %d images right", percent(m.Accuracy), m.Count)
	return plot.Confusion(title, classes, m.Confusion), nil
}

// Cost draws the total length of a [train.Wired] model's links through training, then
// accuracy against it. It is nil for a history without links.
func Cost(history []train.Epoch) *plot.Figure {
	var length plot.Series
	training, test := plot.Series{Name: "training"}, plot.Series{Name: "test", Dashed: true}
	for _, e := range history {
		if e.Wiring == nil || e.Wiring.Links == 0 {
			continue
		}
		thousands := e.Wiring.Length / 1000
		length.Add(float64(e.Epoch), thousands)
		training.Add(thousands, 100*e.Accuracy)
		if e.Test != nil {
			test.Add(thousands, 100*e.Test.Accuracy)
		}
	}
	if length.X == nil {
		return nil
	}
	const label = "total length (thousands of units)"
	cost := plot.Curves("Cost", "epoch", label, length)
	cost.Plot.Y.Min = 0
	accuracy := plot.Curves("Accuracy against cost, epoch by epoch", label, "right (%)", training, test)
	accuracy.Plot.X.Min = 0
	return plot.Row(cost, accuracy, plot.Key(training, test))
}
