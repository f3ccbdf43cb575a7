package papers

import (
	"fmt"
	"math"
	"slices"

	gonum "gonum.org/v1/plot"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/train/experiment"
)

// percents are the shares of the bars that Chen et al. train on.
var percents = []int{75, 50, 10, 5}

// published holds their test accuracies (Table 1), and then those at 5% and 10%
// noise and on real objects (Table 2), for each share. Table 2's block for 10:90 is
// misprinted beyond its first column. Their EfficientNet-B0 is the one without pretraining.
var published = map[string][4][4]float64{
	avs.PaperName: {
		{99.46, 98.78, 73.83, 95.31}, {99.21, 98.83, 70.45, 95.03}, {98.61, 97.93}, {95.04, 97.46, 61.44, 90.92},
	},
	"lenet": {
		{95.16, 60.85, 36.48, 86.13}, {94.52, 58.91, 35.02, 83.37}, {79.8, 40.31}, {63.95, 34.75, 28.8, 53.49},
	},
	"cnn4": {
		{98.5, 60.01, 40, 91.81}, {97.36, 58.89, 38.12, 88.68}, {80.22, 48.54}, {61.72, 38.42, 29.79, 46.48},
	},
	"efficientnet_b0": {
		{99.92, 78.5, 63.72, 98.27}, {99.69, 79.75, 63.19, 97.16}, {92.99, 62.37}, {81.12, 33.83, 26.7, 69.19},
	},
	"resnet50": {
		{99.77, 87.55, 80.15, 98.16}, {99.84, 86.52, 77.11, 95.48}, {95.56, 83.39}, {79.84, 58.43, 39.96, 61.67},
	},
}

const recreation = "The paper's images are not public, so the bars are our re-creation of them. "

const bounds = " A figure after ≥ is a lower bound: that CNN's training ended before it had stopped improving."

func avsExperiments() []experiment.Experiment {
	const objects = "real objects, as a CSV of file and angle_deg"
	models := []string{avs.PaperName, avs.Name, "lenet", "cnn4", "efficientnet_b0", "resnet50"}
	in := func(run func(*barLab) (*experiment.Report, error)) func(*experiment.Lab) (*experiment.Report, error) {
		return func(l *experiment.Lab) (*experiment.Report, error) { return run(newBarLab(l)) }
	}
	return []experiment.Experiment{
		{
			Name:    "avs/ratios",
			Summary: "accuracy at four ratios of training to test bars (Chen et al., Table 1)",
			Seeds:   10,
			Models:  models,
			Run:     in((*barLab).ratios),
		},
		{
			Name:    "avs/noise",
			Summary: "the same models in salt and pepper and on real objects (Table 2)",
			Seeds:   10,
			Data:    objects,
			Models:  models,
			Run:     in((*barLab).noise),
		},
		{
			Name:    "avs/few",
			Summary: "accuracy against 4 to 1,000 training bars",
			Seeds:   10,
			Models:  models[:4],
			Run:     in((*barLab).few),
		},
		{
			Name:    "avs/ablation",
			Summary: "the literal model and our departures against steps of training, and the controls",
			Seeds:   10,
			Data:    objects,
			Models:  models[:1],
			Run:     in((*barLab).ablation),
		},
	}
}

func ratioName(percent int) string { return fmt.Sprintf("%d:%d", percent, 100-percent) }

// bounded writes a value, marked if it is a lower bound.
func bounded(s experiment.Sample, name string, places int) string {
	if s.Of("unfinished") != nil {
		return "≥ " + s.Spread(name, places)
	}
	return s.Spread(name, places)
}

// beside writes a value with the paper's, if it has one.
func beside(s experiment.Sample, name string, paper float64) string {
	if paper == 0 {
		return bounded(s, name, 2)
	}
	return fmt.Sprintf("%s (%.2f)", bounded(s, name, 2), paper)
}

// clean scores a detector on all the test bars, and a CNN on a sample.
func (c *barLab) clean(m graph.Model, e candidate, test data.Dataset) (experiment.Values, error) {
	if e.cnn() {
		return c.sampled(m, e, test)
	}
	return onAll(test)(m, e, nil)
}

// sampled scores on a sample of the test bars.
func (c *barLab) sampled(m graph.Model, e candidate, test data.Dataset) (experiment.Values, error) {
	return onAll(data.Sample(test, c.tests))(m, e, nil)
}

// bestCNN is the highest mean among the CNNs' samples, or NaN if none was run.
func bestCNN(candidates []candidate, samples []experiment.Sample, name string) float64 {
	best := math.NaN()
	for i, e := range candidates {
		if mean := samples[i].Mean(name); e.cnn() && !(mean <= best) && !math.IsNaN(mean) {
			best = mean
		}
	}
	return best
}

func (c *barLab) ratios() (*experiment.Report, error) {
	r, candidates := new(experiment.Report), c.candidates()
	var barSets []barSet
	header := []string{"model"}
	for _, percent := range percents {
		barSets = append(barSets, c.ratio(percent))
		header = append(header, ratioName(percent))
	}
	large := c.ratio(5)
	large.least = 32
	barSets = append(barSets, large)
	accuracyCaption := recreation + fmt.Sprintf(
		"Test accuracy in percent, with the paper's in brackets: the mean and standard deviation of %d seeds on all "+
			"the test bars for the detectors, and one seed on %d for the CNNs. avs alone is trained in salt and "+
			"pepper.",
		c.Seeds, c.tests) + bounds
	accuracy := r.Add(accuracyCaption, slices.Concat(header, []string{"5:95, bars of 32 px and up"})...)
	cost := r.Add("Processor seconds of training, summed over the cores, with parameter counts and the settings that "+
		"were chosen for 5:95.", slices.Concat(header, []string{"parameters", "settings"})...)
	results := make([][]experiment.Sample, len(barSets)) // [barSet][candidate]
	var curves []plot.Series
	for k, e := range candidates {
		for i, on := range slices.Backward(barSets) { // the quickest first
			s, err := c.enter(e, on, "test", c.clean)
			if err != nil {
				return nil, err
			}
			results[i] = append(results[i], s)
		}
		accuracies, seconds := []string{e.row}, []string{e.row}
		curve := plot.Series{Name: e.row, Dashed: e.noisy}
		for i, on := range barSets {
			s := results[i][k]
			if on == large {
				accuracies = append(accuracies, bounded(s, "accuracy", 2))
				continue
			}
			accuracies = append(accuracies, beside(s, "accuracy", published[e.model][i][0]))
			seconds = append(seconds, s.Spread("seconds", 1))
			curve.Add(float64(on.training), s.Mean("accuracy"))
		}
		tuned, err := c.tuned(e, c.ratio(5))
		if err != nil {
			return nil, err
		}
		accuracy.Add(accuracies...)
		fewest := results[3][k]
		firstSeed := fewest[:min(1, len(fewest))]
		chosen := tuned.settings()
		if fewest == nil {
			chosen = ""
		}
		cost.Add(append(seconds, firstSeed.Spread("parameters", 0), chosen)...)
		curves = append(curves, curve)
	}
	claim := r.Claims()
	ours := func(i int) float64 { return results[i][0].Mean("accuracy") }
	theirs := func(i int) float64 { return bestCNN(candidates, results[i], "accuracy") }
	claim("the detector is above 99% with ample data", ours(0) > 99, "%.2f at 75:25", ours(0))
	claim("it stays above 95% on a twentieth of the data", ours(3) > 95, "%.2f at 5:95", ours(3))
	claim("there it beats CNNs that are not pretrained", ours(3) > theirs(3), "%.2f against %.2f", ours(3), theirs(3))
	claim("and does so on large bars too (our check)", ours(4) > theirs(4), "%.2f against %.2f", ours(4), theirs(4))
	claim("with ample data the CNNs reach 95%", theirs(0) > 95, "the best has %.2f at 75:25", theirs(0))
	r.Draw(learningFigure("training bars", curves))
	return r, nil
}

// learningFigure draws accuracy against the amount of training, which the first curve spans.
func learningFigure(amount string, curves []plot.Series) *plot.Figure {
	f := plot.Curves("", amount, "test accuracy, %", curves...)
	var ticks gonum.ConstantTicks
	for _, x := range curves[0].X {
		ticks = append(ticks, gonum.Tick{Value: x, Label: fmt.Sprint(x)})
	}
	f.Width = 330
	f.Plot.X.Scale, f.Plot.X.Tick.Marker = gonum.LogScale{}, ticks
	f.Plot.X.Min, f.Plot.X.Max = slices.Min(curves[0].X), slices.Max(curves[0].X)
	f.Plot.Y.Min, f.Plot.Y.Max = 20, 100
	return plot.Row(f, plot.Key(curves...))
}

func (c *barLab) few() (*experiment.Report, error) {
	r, header := new(experiment.Report), []string{"model"}
	sizes := []int{4, 8, 16, 40, 100, 400, 1000}
	if c.Quick {
		sizes = []int{4, 16, 100}
	}
	for _, n := range sizes {
		header = append(header, fmt.Sprint(n))
	}
	caption := recreation + fmt.Sprintf(
		"Accuracy in percent on %d test bars, by the number trained on: the mean and standard deviation of %d seeds "+
			"for the detectors, and one seed for the CNNs.",
		c.tests, c.Seeds) + bounds
	t := r.Add(caption, header...)
	var curves []plot.Series
	for _, e := range slices.DeleteFunc(c.candidates(), func(e candidate) bool { return e.deep }) {
		row, curve := []string{e.row}, plot.Series{Name: e.row, Dashed: e.noisy}
		for _, n := range sizes {
			s, err := c.enter(e, barSet{bars: n + c.tests, training: n, least: 3}, "test", c.clean)
			if err != nil {
				return nil, err
			}
			row = append(row, bounded(s, "accuracy", 1))
			curve.Add(float64(n), s.Mean("accuracy"))
		}
		t.Add(row...)
		curves = append(curves, curve)
	}
	r.Draw(learningFigure("training bars", curves))
	return r, nil
}
