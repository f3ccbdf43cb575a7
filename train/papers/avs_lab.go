package papers

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/internal/cputime"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/experiment"
)

// A candidate is a model with the way in which it is trained on bars.
type candidate struct {
	row     string // in the tables
	model   string
	set     []string
	noisy   bool // trained in salt and pepper
	cleaned bool // shown images that avs's front end has despeckled

	// A CNN has one seed, and is tuned over these rates and epochs on 1,000 bars.
	rates  []float64
	epochs []int
	heavy  bool // so slow that it is run on 1,000 bars only
}

func (e candidate) cnn() bool { return e.rates != nil }

// A barSet is a draw of bars, and the number of them to train on. The rest are for testing.
type barSet struct {
	bars, training int
	least          float64 // area of a bar, in pixels
}

func (c barSet) String() string {
	return fmt.Sprintf("%d of %d bars from %v pixels", c.training, c.bars, c.least)
}

func (c barSet) split(seed int) (training, test data.Dataset) {
	bars := data.SizedBars(c.least, 512, c.bars, uint64(seed))
	return data.Split(bars, 1-float64(c.training)/float64(c.bars), uint64(seed))
}

// A barLab trains candidates on bars, each once, and scores them.
type barLab struct {
	*experiment.Lab
	bars  int
	tests int // the most images for a slow score
}

func newBarLab(l *experiment.Lab) *barLab {
	if l.Quick {
		return &barLab{Lab: l, bars: 2000, tests: 300}
	}
	return &barLab{Lab: l, bars: 20000, tests: 2000}
}

// ratio is the barSet that trains on a percentage of the bars.
func (c *barLab) ratio(percent int) barSet {
	return barSet{bars: c.bars, training: c.bars * percent / 100, least: 3}
}

// A score measures a trained model.
type score func(m graph.Model, e candidate, test data.Dataset) (experiment.Values, error)

// run returns the candidate's training time and size, with the values of the
// named score, for each seed.
func (c *barLab) run(e candidate, on barSet, name string, measure score) (experiment.Sample, error) {
	seeds := c.Seeds
	if e.cnn() {
		seeds = 1
	}
	condition := strings.Join(append([]string{on.String()}, e.set...), ", ")
	if e.noisy {
		condition += ", in noise"
	}
	return c.Repeat(e.model, condition+": "+name, seeds, func(seed int) (experiment.Values, error) {
		training, test := on.split(seed)
		m, cost, err := c.trained(e, condition, seed, training)
		if err != nil {
			return nil, err
		}
		values, err := measure(m, e, test)
		if err == nil {
			maps.Copy(values, cost)
		}
		return values, err
	})
}

// trained returns the model, from disk if another score has needed it, and what it cost.
func (c *barLab) trained(
	e candidate, condition string, seed int, training data.Dataset,
) (m graph.Model, cost experiment.Values, err error) {
	path := c.Path(e.model, condition, seed, ".safetensors")
	fit := func() (experiment.Values, error) {
		start := cputime.Used()
		if m, err = c.fit(e, seed, training); err != nil {
			return nil, err
		}
		cost := experiment.Values{
			"seconds":    (cputime.Used() - start).Seconds(),
			"parameters": float64(graph.CountParams(m.Params())),
		}
		if path == "" {
			return cost, nil
		}
		return cost, graph.Save(m, path)
	}
	if cost, err = c.Measure(e.model, condition+": training", seed, fit); err != nil || m != nil {
		return m, cost, err
	}
	if m, err = c.Recipes.Load(path); errors.Is(err, fs.ErrNotExist) {
		_, err = fit()
	}
	return m, cost, err
}

func (c *barLab) fit(e candidate, seed int, training data.Dataset) (graph.Model, error) {
	if e.noisy {
		training = data.SomeSaltAndPepper(training, uint64(seed))
	}
	return c.Fit(e.model, e.set, seed, e.shown(training))
}

// validation scores on bars that no table reports.
func (c *barLab) validation(e candidate, on barSet) (float64, error) {
	s, err := c.run(e, on, "validation", func(m graph.Model, e candidate, _ data.Dataset) (experiment.Values, error) {
		bars := data.SizedBars(on.least, 512, c.tests/2, validationSeed)
		return e.percent(m, map[string]data.Dataset{"accuracy": bars})
	})
	return s.Mean("accuracy"), err
}

// tuned gives a CNN the rate and epochs that did best on validation bars, after
// training on a twentieth of the bars, of the barSet's sizes. It tries each rate at the fewest epochs,
// and then more epochs at the best rate. On k times as many bars it gets
// 1/√k times the epochs.
func (c *barLab) tuned(e candidate, on barSet) (candidate, error) {
	if !e.cnn() {
		return e, nil
	}
	base, small := e.set, c.ratio(5)
	small.least = on.least
	with := func(rate float64, epochs int) candidate {
		e.set = append(slices.Clone(base), fmt.Sprint("lr=", rate), fmt.Sprint("epochs=", epochs))
		return e
	}
	best, rate, epochs := 0.0, e.rates[0], e.epochs[0]
	try := func(r float64, n int) error {
		accuracy, err := c.validation(with(r, n), small)
		if accuracy > best {
			best, rate, epochs = accuracy, r, n
		}
		return err
	}
	for _, r := range e.rates {
		if err := try(r, e.epochs[0]); err != nil {
			return e, err
		}
	}
	for _, n := range e.epochs[1:] {
		if err := try(rate, n); err != nil {
			return e, err
		}
	}
	scale := math.Sqrt(float64(small.training) / float64(on.training))
	return with(rate, int(math.Ceil(float64(epochs)*scale))), nil
}

// enter is run for a candidate that may need tuning, or be too slow for the barSet.
func (c *barLab) enter(e candidate, on barSet, name string, measure score) (experiment.Sample, error) {
	if e.heavy && on.training != c.ratio(5).training {
		return nil, nil
	}
	e, err := c.tuned(e, on)
	if err != nil {
		return nil, err
	}
	return c.run(e, on, name, measure)
}

// percent returns the accuracy on each dataset.
func (e candidate) percent(m graph.Model, sets map[string]data.Dataset) (experiment.Values, error) {
	values := experiment.Values{}
	for name, d := range sets {
		metrics, err := train.Evaluate(m, e.shown(d))
		if err != nil {
			return nil, err
		}
		values[name] = 100 * metrics.Accuracy
	}
	return values, nil
}

func (e candidate) shown(d data.Dataset) data.Dataset {
	if e.cleaned {
		return despeckled{d}
	}
	return d
}

type despeckled struct{ data.Dataset }

func (d despeckled) Image(i int) (*data.Image, error) {
	img, err := d.Dataset.Image(i)
	if err == nil {
		err = retina.Check(img)
	}
	if err != nil {
		return nil, err
	}
	return new(retina.Scanner).Despeckle(img), nil
}

// candidates are the rows of the tables.
func (c *barLab) candidates() []candidate {
	all := []candidate{
		{row: avs.PaperName, model: avs.PaperName},
		{row: "avs (our extension)", model: avs.BankName, set: []string{"epochs=1", "min_steps=250"}, noisy: true},
		{row: "lenet", model: "lenet", rates: []float64{3e-4, 1e-3, 3e-3}, epochs: []int{10, 30}},
		{row: "cnn4", model: "cnn4", rates: []float64{3e-4, 1e-3, 3e-3}, epochs: []int{10, 30}},
		{
			row: "efficientnet_b0", model: "efficientnet_b0",
			rates: []float64{1e-3, 3e-3}, epochs: []int{5, 20}, heavy: true,
		},
		{row: "resnet50", model: "resnet50", rates: []float64{3e-4, 1e-3}, epochs: []int{3, 12}, heavy: true},
	}
	if c.Quick {
		all[1].set = []string{"epochs=1", "min_steps=60"}
		all[2].rates, all[2].epochs = []float64{1e-3}, []int{10}
		return all[:3]
	}
	return all
}
