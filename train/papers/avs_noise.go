package papers

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train/experiment"
)

// inNoise scores at 0, 5 and 10 percent salt and pepper.
func (c *barLab) inNoise(m graph.Model, e candidate, test data.Dataset) (experiment.Values, error) {
	sets := map[string]data.Dataset{}
	for _, percent := range []int{0, 5, 10} {
		sets[strconv.Itoa(percent)] = data.SaltAndPepper(data.Sample(test, c.tests), float64(percent)/100, testSeed)
	}
	return e.percent(m, sets)
}

// areas bound the bands of bar size, in pixels.
var areas = []float64{3, 6, 12, 32, 128, 512}

func (c *barLab) bySize(m graph.Model, e candidate, _ data.Dataset) (experiment.Values, error) {
	sets := map[string]data.Dataset{}
	for i, least := range areas[:len(areas)-1] {
		for _, percent := range []int{5, 10} {
			bars := data.SizedBars(least, areas[i+1], c.tests/5, testSeed)
			sets[fmt.Sprint(percent, " ", i)] = data.SaltAndPepper(bars, float64(percent)/100, testSeed)
		}
	}
	return e.percent(m, sets)
}

// objects returns the real images whose angles are within 12 degrees of a class,
// as the paper's were turned to be, and a name for them. They are nil without -data.
func (c *barLab) objects() (data.Dataset, string, error) {
	if c.Data == "" {
		return nil, "", nil
	}
	source, err := c.Recipes.Open(c.Data, c.tests)
	if err != nil {
		return nil, "", err
	}
	var near []int
	for i := range source.Len() {
		if l := source.Label(i); l.Class >= 0 && data.AngleError(l.Angle, 45*float64(l.Class)) <= 12 {
			near = append(near, i)
		}
	}
	if len(near) == 0 {
		return nil, "", fmt.Errorf("%s: no image has an angle within 12 degrees of 0, 45, 90 or 135", c.Data)
	}
	objects := data.Subset(source, near)
	return objects, fmt.Sprint(len(near), " objects in ", c.DataName("", objects)), nil
}

// onAll scores on other images than the test bars.
func onAll(d data.Dataset) score {
	return func(m graph.Model, e candidate, _ data.Dataset) (experiment.Values, error) {
		return e.percent(m, map[string]data.Dataset{"accuracy": d})
	}
}

// denoisedCNN returns the CNN that did best on validation bars, trained in noise
// and given avs144's clean-up. Its model is empty if none was run.
func (c *barLab) denoisedCNN(on barSet) (best candidate, err error) {
	top := 0.0
	for _, e := range c.candidates() {
		if !e.cnn() {
			continue
		}
		tuned, err := c.tuned(e, on)
		if err != nil {
			return e, err
		}
		s, err := c.validation(tuned, on)
		if err != nil {
			return e, err
		} else if s.Mean("accuracy") > top {
			top, best = s.Mean("accuracy"), e
		}
	}
	best.row += ", trained in noise and despeckled"
	best.noisy, best.cleaned = true, true
	return best, nil
}

func (c *barLab) noise() (*experiment.Report, error) {
	objects, name, err := c.objects()
	if err != nil {
		return nil, err
	}
	r, candidates := new(experiment.Report), c.candidates()
	caption := recreation + fmt.Sprintf("Accuracy in percent on %d test bars, with the paper's in brackets: "+
		"the mean and standard deviation of %d seeds "+
		"for the detectors, and one seed for the CNNs. Only avs and the rows that say so are trained in noise.",
		c.tests, c.Seeds) + bounds
	if objects != nil {
		caption += fmt.Sprintf(" The objects are the %d within 12 degrees of a class.", objects.Len())
	}
	t := r.Add(caption, "train:test", "model", "clean", "5% noise", "10% noise", "objects")
	bars := make([][]experiment.Sample, len(percents)) // [ratio][row]
	photos := make([][]experiment.Sample, len(percents))
	for i, percent := range percents {
		rows := candidates
		if percent == 75 || percent == 5 {
			denoisedCNN, err := c.denoisedCNN(c.ratio(percent))
			if err != nil {
				return nil, err
			} else if denoisedCNN.model != "" {
				rows = append(slices.Clone(rows), denoisedCNN)
			}
		}
		for _, e := range rows {
			var seen experiment.Sample
			s, err := c.enter(e, c.ratio(percent), "noise", c.inNoise)
			if err == nil && objects != nil {
				seen, err = c.enter(e, c.ratio(percent), name, onAll(objects))
			}
			if err != nil {
				return nil, err
			}
			paper := published[e.row][i]
			t.Add(ratioName(percent), e.row, beside(s, "0", paper[0]), beside(s, "5", paper[1]),
				beside(s, "10", paper[2]), beside(seen, "accuracy", paper[3]))
			bars[i], photos[i] = append(bars[i], s), append(photos[i], seen)
		}
	}
	if err := c.addSizes(r); err != nil {
		return nil, err
	}
	claim := r.Claims()
	five, ten, things := bars[0][0].Mean("5"), bars[0][0].Mean("10"), photos[0][0].Mean("accuracy")
	claim("the detector keeps 98% at 5% noise", five > 98, "%.2f at 75:25, with our despeckling", five)
	claim("it keeps about 74% or more at 10% noise", ten > 73.83-10.68,
		"%.2f at 75:25, where the paper's spread is 10.68", ten)
	for _, i := range []int{0, 3} {
		ours, theirs := bars[i][0].Mean("5"), bestCNN(candidates, bars[i], "5")
		claim("at 5% noise it beats the CNNs, at "+ratioName(percents[i]), ours > theirs, "%.2f against %.2f", ours,
			theirs)
	}
	claim("trained on bars, it gets about 95% of real objects", things > 95.31-5.06,
		"%.2f at 75:25, with our adaptation, where the paper's spread is 5.06", things)
	return r, nil
}

// addSizes breaks the detectors' accuracy in noise down by the size of the bar.
func (c *barLab) addSizes(r *experiment.Report) error {
	header := []string{"model", "noise"}
	for i, least := range areas[:len(areas)-1] {
		header = append(header, fmt.Sprint(least, " to ", areas[i+1], " px"))
	}
	caption := fmt.Sprintf(
		"The detectors at 75:25, by the area of the bar, on %d bars a band.",
		c.tests/5)
	t := r.Add(caption, header...)
	var curves []plot.Series
	for k, e := range c.candidates()[:2] {
		s, err := c.run(e, c.ratio(75), "sizes", c.bySize)
		if err != nil {
			return err
		}
		for _, percent := range []int{5, 10} {
			row := []string{e.row, fmt.Sprint(percent, "%")}
			curve := plot.Series{Colour: plot.Colour(k), Dashed: percent == 10}
			for i := range header[2:] {
				key := fmt.Sprint(percent, " ", i)
				row = append(row, s.Spread(key, 1))
				curve.Add(float64(i), s.Mean(key))
			}
			t.Add(row...)
			curve.Name = strings.Join(row[:2], ", ")
			curves = append(curves, curve)
		}
	}
	f := plot.Curves("", "area of the bar", "test accuracy, %", curves...)
	f.Width = 330
	f.Plot.NominalX(header[2:]...)
	r.Draw(plot.Row(f, plot.Key(curves...)))
	return nil
}
