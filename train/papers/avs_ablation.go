package papers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/train/experiment"
)

func (c *barLab) ablation() (*experiment.Report, error) {
	r := new(experiment.Report)
	literal, err := c.addDepartures(r)
	if err == nil {
		err = c.addControls(r)
	}
	if err != nil {
		return nil, err
	}
	last := len(literal.X) - 1
	r.Claims()("the literal model trains to about 95% on a twentieth of the data", literal.Y[last] > 95.04-4.30,
		"%.2f after %.0f steps, where the paper's spread is 4.30", literal.Y[last], literal.X[last])
	return r, nil
}

// addDepartures adds accuracy against the length of training, and returns the literal model's curve.
func (c *barLab) addDepartures(r *experiment.Report) (literal plot.Series, err error) {
	on, lengths, enough := c.ratio(5), []int{100, 300, 1000, 3000, 10000, 30000}, 4
	if c.Quick {
		lengths, enough = lengths[:4], 3
	}
	header := []string{"model"}
	for _, n := range lengths {
		header = append(header, fmt.Sprint(n))
	}
	t := r.Add(recreation+fmt.Sprintf("Accuracy in percent on %d test bars, by the steps of training on %d bars at a "+
		"rate of 0.03: the mean and standard deviation of %d seeds. Each row adds to the one above.",
		c.tests, on.training, c.Seeds), header...)
	e := candidate{model: avs.PaperName}
	var curves []plot.Series
	for i, step := range []struct{ row, set string }{
		{"literal", "lr=0.03 threshold=0 adapt=false despeckle=false silence=false soften=false turn=never"},
		{"+ blank windows silenced", "silence=true"},
		{"+ somas start mid-range", "soften=true"},
		{"+ weights turned at first", "turn=first"},
	} {
		e = e.with(strings.Fields(step.set)...)
		row, curve := slices.Repeat([]string{""}, len(header)), plot.Series{Name: step.row}
		row[0] = step.row
		for j, n := range lengths {
			if i > 0 && j == enough { // only the literal model needs more
				break
			}
			s, err := c.run(e.with(steps(n)...), on, "sample", c.sampled)
			if err != nil {
				return literal, err
			}
			row[1+j] = s.Spread("accuracy", 1)
			curve.Add(float64(n), s.Mean("accuracy"))
		}
		t.Add(row...)
		curves = append(curves, curve)
	}
	r.Draw(learningFigure("steps of training", curves))
	return curves[0], nil
}

// addControls changes one thing at a time in the default model.
func (c *barLab) addControls(r *experiment.Report) error {
	objects, name, err := c.objects()
	if err != nil {
		return err
	}
	on := c.ratio(5)
	t := r.Add(fmt.Sprintf("The same at the default rate and steps, with one change a row: on %d test bars, and on "+
		"any real objects.", c.tests), "model", "clean", "5% noise", "10% noise", "objects")
	for _, control := range []struct{ row, set string }{
		{"default", ""},
		{"no despeckling", "despeckle=false"},
		{"no adaptation", "adapt=false"},
		{"weights turned throughout", "turn=always"},
		{"dendrites frozen as they start", "freeze=dendrite"},
		{"no network", "hidden="},
	} {
		e := detector().with(strings.Fields(control.set)...)
		var seen experiment.Sample
		s, err := c.run(e, on, "noise", c.inNoise)
		if err == nil && objects != nil {
			seen, err = c.run(e, on, name, onAll(objects))
		}
		if err != nil {
			return err
		}
		t.Add(control.row, s.Spread("0", 2), s.Spread("5", 1), s.Spread("10", 1), seen.Spread("accuracy", 1))
	}
	return nil
}
