package train_test

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/lrc"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/optim"
)

var searches = []string{"lbfgs", "cmaes", "de", "pso", "bbo", "ga"}

// searching is a run of 21 steps on 45 images. The paper's somas are untied for the last three.
func searching(name string) train.Config {
	c := train.Defaults()
	c.Optimizer, c.Epochs, c.MinSteps, c.Batch = name, 7, 0, 20
	if name != "lbfgs" {
		c.Constants = map[string]float64{"population": 9}
	}
	return c
}

func paperWith(change func(*avs.PaperSettings)) *avs.Paper {
	s := avs.PaperDefaults()
	change(&s)
	return must(avs.NewPaper(s, data.Orientations(), 1))
}

func TestSearchesRepeatOnAnyCoresAndResume(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	d := data.Bars(45, 1)
	fresh := func() graph.Model { return paperWith(func(s *avs.PaperSettings) { s.Prune = true }) }
	for _, name := range searches {
		c, unbroken := searching(name), fresh()
		runtime.GOMAXPROCS(1)
		must(train.Fit(unbroken, d, c))
		if slices.Equal(weights(unbroken), weights(fresh())) {
			t.Errorf("%s did not move", name)
		}
		for i, steps := range []int{4, 18, 20} { // while tied, as the ties end, and after
			runtime.GOMAXPROCS(2 + i)
			resumed := fresh()
			if err := resume(t, checkpointAt(t, steps, fresh(), d, c), resumed, d, c); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(weights(resumed), weights(unbroken)) {
				t.Errorf("%s differs when resumed at step %d, on %d cores", name, steps, 2+i)
			}
		}
	}
	err := resume(t, checkpointAt(t, 1, paper(), d, searching("de")), paper(), d, searching("pso"))
	if err == nil || !strings.Contains(err.Error(), "another optimizer") {
		t.Errorf("resuming with another optimizer gave %v", err)
	}
}

// turnedCopies reports whether each soma's weights are those of the first, in some order.
func turnedCopies(p *layers.Param) bool {
	somas := slices.Collect(slices.Chunk(slices.Clone(p.Data()), len(p.Data())/4))
	for _, soma := range somas {
		slices.Sort(soma)
	}
	return !slices.ContainsFunc(somas, func(soma []float32) bool { return !slices.Equal(soma, somas[0]) })
}

func TestSearchesKeepTiesAndFrozenWeights(t *testing.T) {
	d := data.Bars(45, 1)
	for _, name := range searches {
		for _, turn := range []string{"always", "never"} {
			fresh := func() *avs.Paper { return paperWith(func(s *avs.PaperSettings) { s.Turn = turn }) }
			m, c := fresh(), searching(name)
			c.Freeze = []string{"network"}
			must(train.Fit(m, d, c))
			if tied := turnedCopies(m.Dendrite.Synapse.W); tied != (turn == "always") {
				t.Errorf("%s, turn=%s: tied is %v", name, turn, tied)
			}
			for i, p := range fresh().Params() {
				if slices.Equal(p.Data(), m.Params()[i].Data()) != strings.HasPrefix(p.Path, "network") {
					t.Errorf("%s: %s is wrongly changed or unchanged", name, p.Path)
				}
			}
		}
	}
	m, c := paperWith(func(*avs.PaperSettings) {}), searching("cmaes")
	if must(train.Fit(m, d, c)); turnedCopies(m.Dendrite.Synapse.W) {
		t.Error("turn=first never freed the somas")
	}
}

// pulled draws the last biases to 3 by a heavy penalty, but for the first, which it holds.
type pulled struct{ graph.Model }

func (m pulled) Regularise(p *layers.Param, grad []float32, _ float64) (penalty float64) {
	for i, w := range p.Data() {
		grad[i] += 2000 * (w - 3)
		penalty += 1000 * float64((w-3)*(w-3))
	}
	grad[0] = 0
	return penalty
}

func TestSearchesHeedPenaltiesAndDecay(t *testing.T) {
	for _, name := range []string{"lbfgs", "cmaes"} {
		m, c := pulled{paper()}, searching(name)
		c.Freeze, c.Epochs, c.Decay = []string{"dendrite", "network/0", "network/1/w"}, 30, 1000
		biases := must(c.Free(m.Params()))[0].Data()
		first := biases[0]
		must(train.Fit(m, data.Bars(45, 1), c))
		// 1000 (b - 3)² + 1000/2 b² is least at 2.
		far := func(b float32) bool { return math.Abs(float64(b)-2) > 0.02 }
		if biases[0] != first || slices.ContainsFunc(biases[1:], far) {
			t.Errorf("%s ends at %v", name, biases)
		}
	}
}

func TestASearchGoesOnWhenWeightsArePrunedAway(t *testing.T) {
	d, s := data.Bars(8, 1), lrc.Defaults()
	s.Size, s.Sheet, s.Links, s.Long, s.Prune = 16, 4, 100, 0, 0.5
	fresh := func() graph.Model { return must(lrc.New(s, d.Classes(), 1)) }
	c, unbroken, resumed := searching("lbfgs"), fresh(), fresh()
	c.Epochs = 110
	must(train.Fit(unbroken, d, c))
	if err := resume(t, checkpointAt(t, 107, fresh(), d, c), resumed, d, c); err != nil {
		t.Fatal(err)
	}
	if len(weights(unbroken)) >= len(weights(fresh())) || !slices.Equal(weights(resumed), weights(unbroken)) {
		t.Error("nothing was pruned, or the resumed run differs")
	}
}

func TestPopulationsRefuseWhatTheyCannotTrain(t *testing.T) {
	d := data.Bars(8, 1)
	wide := paperWith(func(s *avs.PaperSettings) { s.Hidden = []int{128, 128} })
	if _, err := train.New(wide, d, searching("de")); err == nil || !strings.Contains(err.Error(), "limit of 10000") {
		t.Errorf("a large model gave %v", err)
	}
	c := searching("de")
	c.Freeze = []string{"network"}
	if _, err := train.New(wide, d, c); err != nil {
		t.Errorf("a large model that is mostly frozen gave %v", err)
	}
	if _, err := train.New(normalised{paper()}, d, c); err == nil || !strings.Contains(err.Error(), "statistics") {
		t.Errorf("running statistics gave %v", err)
	}
}

// normalised claims a running statistic.
type normalised struct{ graph.Model }

func (m normalised) Params() []*layers.Param {
	mean := layers.NewParam("mean", nil, 0, 1)
	mean.Statistic = true
	return append(m.Model.Params(), mean)
}

func TestConstants(t *testing.T) {
	d := data.Bars(45, 1)
	trained := func(name string, constants map[string]float64) []float32 {
		m, c := paper(), searching(name)
		c.Constants, c.Epochs = constants, 2
		must(train.Fit(m, d, c))
		return weights(m)
	}
	if !slices.Equal(trained("momentum", map[string]float64{"momentum": 0}), trained("sgd", nil)) {
		t.Error("momentum=0 is not sgd")
	}
	for _, name := range []string{"momentum", "adagrad", "rmsprop", "adam", "adamw", "soap"} {
		usual := trained(name, nil)
		for _, c := range must(train.Config{Optimizer: name}.Tuned()) {
			if !slices.Equal(trained(name, map[string]float64{c.Name: c.Get()}), usual) ||
				slices.Equal(trained(name, map[string]float64{c.Name: 0.5}), usual) {
				t.Errorf("%s: %s is not %v, or has no effect", name, c.Name, c.Get())
			}
		}
	}
	c := brief()
	if c.Constants = map[string]float64{"population": 9}; !errors.Is(c.Check(), train.ErrNotApplicable) {
		t.Errorf("a population for adam gave %v", c.Check())
	}
}

func TestSOAPByNameDecaysByItself(t *testing.T) {
	byName, given, c := paper(), paper(), brief()
	c.Optimizer, c.Decay = "soap", 0.25
	must(train.Fit(byName, data.Bars(45, 1), c))
	solver := optim.NewSOAP(c.Rate)
	solver.Decay, c.Decay, c.Solver = c.Decay, 0, solver
	must(train.Fit(given, data.Bars(45, 1), c))
	if !slices.Equal(weights(byName), weights(given)) {
		t.Error("the weights differ")
	}
}
