package inspect

import (
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/internal/cell"
	"github.com/striate/striate/train"
)

// HasLoss reports whether the run has a history of its loss, which a [train.Learner] has not.
func (r *Run) HasLoss() bool {
	return slices.ContainsFunc(r.History, func(e train.Epoch) bool { return e.Measures == nil || e.Loss != 0 })
}

// Learning overlays the runs' loss and accuracy and, for angles, their mean error.
func Learning(runs ...*Run) *plot.Figure { return Each(runs...).Learning() }

// Learning draws each group's mean curves against steps, in a band from its lowest run to its highest.
func (groups Groups) Learning() *plot.Figure {
	return groups.learning("step", func(e train.Epoch) float64 { return float64(e.Step) })
}

// LearningInTime is [Groups.Learning] against the mean time that the steps took.
func (groups Groups) LearningInTime() *plot.Figure {
	return groups.learning("seconds", func(e train.Epoch) float64 { return e.Seconds })
}

// A reading takes a number from an epoch, or NaN if the epoch has none.
type reading func(train.Epoch) float64

// learning sets the groups out in rows of panels: several, on the same scales, where colours would repeat.
func (groups Groups) learning(xLabel string, x reading) *plot.Figure {
	rowCount := max(1, (len(groups)+plot.Colours-1)/plot.Colours)
	perRow := max(1, (len(groups)+rowCount-1)/rowCount)
	var rows [][]*plot.Figure
	var keys []*plot.Figure
	for row := range slices.Chunk(groups, perRow) {
		panels, key := row.learningPanels(xLabel, x)
		rows, keys = append(rows, panels), append(keys, plot.Key(key...))
	}
	all, uneven := slices.Concat(rows...), groups.endFarApart(x)
	for _, p := range all {
		for _, other := range all {
			if a, b := p.Plot, other.Plot; a.Title.Text == b.Title.Text {
				a.X.Min, a.X.Max = min(a.X.Min, b.X.Min), max(a.X.Max, b.X.Max)
				a.Y.Min, a.Y.Max = min(a.Y.Min, b.Y.Min), max(a.Y.Max, b.Y.Max)
			}
		}
	}
	for _, p := range all {
		if p.Width, p.Height = 180, 150; perRow > 2*mostOverlaid {
			p.Width, p.Height = 240, 200
		}
		if uneven {
			p.LogX()
		} else {
			p.Plot.X.Min = 0
		}
	}
	var figures []*plot.Figure
	for i, panels := range rows {
		panels[0].LogY()
		figures = append(figures, plot.Row(append(panels, keys[i])...))
	}
	return plot.Column(figures...)
}

// endFarApart reports whether the shortest run would be squeezed against the side of a linear axis.
func (groups Groups) endFarApart(x reading) bool {
	const ratio = 8
	var ends []float64
	for _, g := range groups {
		if r := g.Runs[0]; r.HasLoss() {
			ends = append(ends, x(r.History[len(r.History)-1]))
		}
	}
	return len(ends) > 1 && slices.Max(ends) > ratio*slices.Min(ends)
}

// mostOverlaid is the number of runs whose training and test accuracy can be told apart in one panel.
const mostOverlaid = 4

// learningPanels returns the loss first.
func (groups Groups) learningPanels(xLabel string, x reading) (panels []*plot.Figure, key []plot.Series) {
	curves := func(y reading) (all []plot.Series) {
		for i, g := range groups {
			if s := g.curve(x, y); len(s.X) > 0 {
				s.Colour = plot.Colour(i)
				all = append(all, s)
			}
		}
		return all
	}
	add := func(title, yLabel string, series []plot.Series) {
		if series == nil {
			return
		}
		panel := plot.Curves(title, xLabel, yLabel, series...)
		if y := &panel.Plot.Y; y.Min == y.Max && y.Min > 0 { // gonum would add 1, and pass 100%
			y.Min, y.Max = 0.99*y.Min, 1.001*y.Max
		}
		panels = append(panels, panel)
	}
	key = curves(loss)
	panels = append(panels, plot.Curves("Loss", xLabel, "training loss", key...))

	grey := color.Gray{0x77}
	banded := slices.ContainsFunc(groups, func(g Group) bool { return len(g.Runs) > 1 })
	training := curves(func(e train.Epoch) float64 { return 100 * e.Accuracy })
	test := curves(onTest(func(m *train.Metrics) float64 { return 100 * m.Accuracy }))
	switch {
	case !slices.ContainsFunc(groups, func(g Group) bool { return g.Runs[0].classifies() }):
		for _, name := range groups.testMeasures() {
			add("Test "+name, name, curves(onTest(func(m *train.Metrics) float64 { return m.Measures[name] })))
		}
	case banded || len(groups) > mostOverlaid:
		add("Training accuracy", "right (%)", training)
		add("Test accuracy", "right (%)", test)
	default:
		for i := range test {
			test[i].Dashed = true
		}
		add("Accuracy", "right (%)", append(training, test...))
		key = append(key, plot.Series{Name: "training", Colour: grey})
		key = append(key, plot.Series{Name: "test", Colour: grey, Dashed: true})
	}
	if angles := curves(onTest(meanError)); angles != nil {
		add("Angle", "mean test error (°)", angles)
		y := &panels[len(panels)-1].Plot.Y
		y.Min, y.Max = 0, 1.02*y.Max
	}
	if banded {
		key = append(key, plot.Series{Name: "range over seeds", Colour: grey, Low: []float64{0}})
	}
	return panels, key
}

// curve is the mean and the range of y, at each point at which all the group's runs have it.
func (g Group) curve(x, y reading) plot.Series {
	s := plot.Series{Name: cell.Printable(g.Name)}
	count, points := math.MaxInt, make([][]train.Epoch, len(g.Runs))
	for i, r := range g.Runs {
		if !r.HasLoss() {
			return s
		}
		points[i] = r.points()
		count = min(count, len(points[i]))
	}
	xs, ys := make([]float64, len(g.Runs)), make([]float64, len(g.Runs))
	for at := range count {
		for i := range g.Runs {
			xs[i], ys[i] = x(points[i][at]), y(points[i][at])
		}
		if floats.HasNaN(ys) {
			continue
		}
		s.Add(stat.Mean(xs, nil), stat.Mean(ys, nil))
		if len(ys) > 1 {
			s.Low, s.High = append(s.Low, slices.Min(ys)), append(s.High, slices.Max(ys))
		}
	}
	return s
}

// points is the history, with an epoch's parts in its place if it has any. They share its time by their steps.
func (r *Run) points() (points []train.Epoch) {
	var before train.Epoch
	for _, e := range r.History {
		pace := (e.Seconds - before.Seconds) / float64(e.Step-before.Step)
		for _, p := range e.Parts {
			seconds := e.Seconds - pace*float64(e.Step-p.Step)
			points = append(points, train.Epoch{Step: p.Step, Seconds: seconds, Loss: p.Loss, Accuracy: p.Accuracy})
		}
		if before = e; len(e.Parts) == 0 {
			points = append(points, e)
		}
		points[len(points)-1].Test = e.Test
	}
	return points
}

// loss is an epoch's, but no nearer to 0 than float32 can tell beside 1. One 0 would make the whole axis linear.
func loss(e train.Epoch) float64 {
	const least = 1e-7
	if e.Loss < 0 {
		return e.Loss
	}
	return max(e.Loss, least)
}

func onTest(read func(*train.Metrics) float64) reading {
	return func(e train.Epoch) float64 {
		if e.Test == nil {
			return math.NaN()
		}
		return read(e.Test)
	}
}

func meanError(m *train.Metrics) float64 {
	if m.AngleErrors == nil {
		return math.NaN()
	}
	return m.MeanError
}

// testMeasures names those by which every group's model scores itself.
func (groups Groups) testMeasures() (names []string) {
	for i, g := range groups {
		var own map[string]float64
		for _, e := range g.Runs[0].History {
			if e.Test != nil {
				own = e.Test.Measures
			}
		}
		if i == 0 {
			names = slices.Sorted(maps.Keys(own))
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			_, has := own[name]
			return !has
		})
	}
	return names
}

// classifies reports whether the run has an accuracy.
func (r *Run) classifies() bool {
	if r.Model == nil { // it is only a history
		return slices.ContainsFunc(r.History, func(e train.Epoch) bool { return e.Accuracy > 0 })
	}
	return len(r.Model.Spec().Classes) > 0
}

// Confusion draws the confusion matrix of a model that has these classes.
func Confusion(classes []string, m train.Metrics) (*plot.Figure, error) {
	n := len(classes) + 1
	if len(m.Confusion) != n || slices.ContainsFunc(m.Confusion, func(row []int) bool { return len(row) != n }) {
		return nil, fmt.Errorf("the metrics hold no confusion matrix for %d classes", len(classes))
	}
	title := fmt.Sprintf("%s of %d answers right", percent(m.Accuracy), m.Count)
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
