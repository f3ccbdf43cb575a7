package papers

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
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
	cleaned bool // shown images that avs144's front end has despeckled

	// A CNN has one seed, is tuned over these rates, and is trained in rounds. See [barLab.tuned].
	rates      []float64
	round      int  // its last, from 0
	unfinished bool // it was still improving when the rounds ran out
	deep       bool // its first round is on [plainBars], and it is too slow for avs/few
}

// with returns the candidate with more settings.
func (e candidate) with(set ...string) candidate {
	e.set = slices.Concat(e.set, set)
	return e
}

// condition names the candidate's training.
func (e candidate) condition(on barSet) string { return on.String() + ", " + e.settings() }

func (e candidate) settings() string {
	words := slices.Clone(e.set)
	if e.noisy {
		words = append(words, "in noise")
	}
	if e.deep {
		words = append(words, "plain bars first")
	}
	if e.cnn() {
		words = append(words, fmt.Sprint("round ", e.round))
	}
	return strings.Join(words, ", ")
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
	// A CNN's first round has so many steps, and each of the others twice as many as the last.
	firstRound, rounds int
}

func newBarLab(l *experiment.Lab) *barLab {
	if l.Quick {
		return &barLab{Lab: l, bars: 2000, tests: 300, firstRound: 300, rounds: 1}
	}
	return &barLab{Lab: l, bars: 20000, tests: 2000, firstRound: 500, rounds: 7}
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
	return c.Repeat(e.model, e.condition(on)+": "+name, seeds, func(seed int) (experiment.Values, error) {
		m, cost, err := c.trained(e, on, seed)
		if err != nil {
			return nil, err
		}
		_, test := on.split(seed)
		values, err := measure(m, e, test)
		if err == nil {
			maps.Copy(values, cost)
		}
		return values, err
	})
}

// trained returns the model, from disk if another score has needed it, and what it cost.
func (c *barLab) trained(e candidate, on barSet, seed int) (m graph.Model, cost experiment.Values, err error) {
	path := c.Path(e.model, e.condition(on), seed, ".safetensors")
	fit := func() (cost experiment.Values, err error) {
		if m, cost, err = c.fit(e, on, seed); err != nil || path == "" {
			return cost, err
		}
		return cost, graph.Save(m, path)
	}
	if cost, err = c.Measure(e.model, e.condition(on)+": training", seed, fit); err != nil || m != nil {
		return m, cost, err
	}
	if m, err = c.Recipes.Load(path); errors.Is(err, fs.ErrNotExist) {
		_, err = fit()
	}
	return m, cost, err
}

// fit trains a detector, or takes a CNN through its last round.
func (c *barLab) fit(e candidate, on barSet, seed int) (_ graph.Model, _ experiment.Values, err error) {
	training, _ := on.split(seed)
	if e.deep && e.round == 0 {
		if training, err = plainBars(training); err != nil {
			return nil, nil, err
		}
	}
	if e.noisy {
		training = data.SomeSaltAndPepper(training, uint64(seed))
	}
	plan := experiment.Plan{Model: e.model, Set: e.set, Seed: seed}
	if e.cnn() {
		plan.Set = e.with(steps(c.firstRound << e.round)...).set
	}
	m, t, err := c.Recipes.Trainer(plan, e.shown(training))
	if err != nil {
		return nil, nil, err
	}
	earlier, err := c.takeUp(m, e, on, seed)
	if err != nil {
		return nil, nil, err
	}
	seconds, err := runResuming(c.Context, t, c.Path(e.model, e.condition(on), seed, ".checkpoint"))
	if err != nil {
		return nil, nil, err
	}
	return m, experiment.Values{
		"seconds":    earlier + seconds,
		"parameters": float64(graph.CountParams(m.Params())),
		"fitted":     100 * t.History[len(t.History)-1].Accuracy,
	}, nil
}

// steps is the settings for the fewest whole epochs that have so many steps.
func steps(n int) []string { return []string{"epochs=1", fmt.Sprint("min_steps=", n)} }

// enter is run for a candidate that may need tuning. The values of one that is unfinished include "unfinished".
func (c *barLab) enter(e candidate, on barSet, name string, measure score) (experiment.Sample, error) {
	e, err := c.tuned(e, on)
	if err != nil {
		return nil, err
	}
	s, err := c.run(e, on, name, measure)
	for i := 0; e.unfinished && i < len(s); i++ {
		s[i] = maps.Clone(s[i])
		s[i]["unfinished"] = 1
	}
	return s, err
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
	return new(retina.Scanner).Desalt(img), nil
}

// detector is avs144 at its defaults, which are spelt out so that cells without them are not taken for its own.
func detector() candidate {
	return candidate{row: avs.PaperName, model: avs.PaperName, set: []string{"adapt=true", "despeckle=true"}}
}

// candidates are the rows of the tables.
func (c *barLab) candidates() []candidate {
	all := []candidate{
		detector(),
		{row: "avs (our extension)", model: avs.Name, set: steps(250), noisy: true},
		{row: "lenet", model: "lenet", rates: []float64{3e-4, 1e-3, 3e-3}},
		{row: "cnn4", model: "cnn4", rates: []float64{3e-4, 1e-3, 3e-3}},
		{row: "efficientnet_b0", model: "efficientnet_b0", rates: []float64{1e-3, 3e-3}, deep: true},
		{row: "resnet50", model: "resnet50", rates: []float64{3e-4, 1e-3}, deep: true},
	}
	if c.Quick {
		all[1].set, all[2].rates = steps(60), []float64{1e-3}
		return all[:3]
	}
	return all
}
