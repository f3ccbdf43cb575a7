package sweep_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/experiment"
	"github.com/striate/striate/train/inspect"
	"github.com/striate/striate/train/recipes"
	"github.com/striate/striate/train/sweep"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// small is a sweep whose runs take a few steps each.
func small(dir string, vary ...string) *sweep.Sweep {
	s := sweep.New("avs144")
	s.Set, s.Vary, s.Seeds, s.Dir = []string{"n=100", "epochs=2", "batch=16", "threshold=0"}, vary, 2, dir
	return s
}

func weights(m graph.Model) (all []float32) {
	for _, p := range m.Params() {
		all = append(all, p.Data()...)
	}
	return all
}

func TestARunIsItsJobTrainedAlone(t *testing.T) {
	s := small("", "optimizer=sgd,adam", "flip=false,true")
	for _, row := range must(s.Run(t.Context())).Rows {
		run := row.Runs[1]
		alone := must(must(s.Registry.DecodeJob(must(run.Job.Encode()))).Train())
		if !slices.Equal(weights(alone.Model), weights(run.Model)) || alone.Test.String() != run.Test.String() {
			t.Errorf("%v: got %v, and alone %v", row.Values, run.Test, alone.Test)
		}
		training, test, _ := run.Job.Datasets()
		if training.Len() != 64 || test.Len() != 20 {
			t.Errorf("%d training images and %d test images", training.Len(), test.Len())
		}
		loss := 0.0
		for i := range test.Len() {
			p := must(graph.Predict(run.Model, must(test.Image(i))))[0]
			loss -= math.Log(float64(p.Probabilities[test.Label(i).Class])) / 20
		}
		if got := row.Sample[1]["loss"]; math.Abs(got-loss) > 1e-4 {
			t.Errorf("%v: the test loss is %v, not %v", row.Values, got, loss)
		}
	}
}

func TestEachOptimizerHasItsOwnRateUnlessOneIsGiven(t *testing.T) {
	for want, vary := range map[string][]string{
		"[0.3 0.01]":        {"optimizer=sgd,adam"},
		"[0.5 0.5 0.7 0.7]": {"lr=0.5,0.7", "optimizer=sgd,adam"},
		"[0.5 0.7 0]":       {"optimizer=sgd,de", "lr=0.5,0.7"}, // which has no rate, and so is run once
	} {
		s := small("", vary...)
		var rates []float64
		for _, c := range must(s.Plan()).Combinations {
			rates = append(rates, must(s.Registry.DecodeJob(c.Job)).Config.Rate)
		}
		if fmt.Sprint(rates) != want {
			t.Errorf("%v: the rates are %v, not %s", vary, rates, want)
		}
	}
}

func TestReadsAndRefusesGrids(t *testing.T) {
	p := must(small("", " hidden = [8,4], 16 ,[],").Plan())
	if len(p.Combinations) != 3 || !strings.Contains(string(p.Combinations[0].Job), `"hidden":[8,4]`) {
		t.Errorf("got %s", p.Combinations)
	}
	thousand := strings.Trim(strings.ReplaceAll(fmt.Sprint(data.Random(1, "", 0).Perm(1000)), " ", ","), "[]")
	for vary, want := range map[string]string{
		"lr": "key=a,b,c", "lr=": "key=a,b,c", "lr=1,1": "twice", "lr=1 lr=2": "twice", "seed=1,2": "-seeds",
		"batch=1,2": "both given and varied", "rate=1,2": "unknown setting", "lr=1,x": "lr=x: setting lr",
		"optimizer=de,pso lr=1,2": "cannot apply", "lr=" + thousand + " clip=" + thousand: "limit",
	} {
		if _, err := small("", strings.Fields(vary)...).Plan(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %s", vary, err, want)
		}
	}
}

func TestGoesOnWhereItStopped(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	var ran atomic.Int64
	s := small(t.TempDir(), "optimizer=sgd,adam,rmsprop")
	s.Progress = func(experiment.Cell) {
		if ran.Add(1) == 4 {
			interrupt()
		}
	}
	if _, err := s.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	s.Seeds = 3
	resumed, unbroken := must(s.Run(t.Context())), small("", s.Vary...)
	unbroken.Seeds = 3
	for i, row := range must(unbroken.Run(t.Context())).Rows {
		if got, want := resumed.Rows[i].Sample.Of("loss"), row.Sample.Of("loss"); !slices.Equal(got, want) {
			t.Errorf("%v: the losses are %v, and unbroken %v", row.Values, got, want)
		}
	}
	ran.Store(0)
	finished := must(s.Run(t.Context()))
	if ran.Load() != 0 || len(sweep.RunFolders(s.Dir)) != 9 || len(finished.Rows[0].Runs[0].History) != 2 {
		t.Errorf("%d runs, in %v", ran.Load(), sweep.RunFolders(s.Dir))
	}
}

func TestGoesOnPastARunThatDiverges(t *testing.T) {
	report := must(small("", "lr=1e38,0.01").Run(t.Context()))
	row := report.Rows[0]
	if row.Diverged != 2 || row.Rank != 0 || row.MeanRank != 2 || report.Best != &report.Rows[1] {
		t.Errorf("got %s", report)
	}
}

// table writes two classes that x tells apart, under the labels given.
func table(path string, rows int, low, high string) string {
	text := "x,y,label\n"
	for i := range rows {
		r := data.Random(uint64(rows), "", i)
		text += fmt.Sprintf("%v,%v,%s\n", float64(i%2)+r.Float64()/2, r.Float64(), []string{low, high}[i%2])
	}
	must(0, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func onTable(dir, file string, set ...string) *sweep.Sweep {
	s := sweep.New("dnm")
	set = append(set, "data="+file, "epochs=40")
	s.Set, s.Vary, s.Seeds, s.Dir = set, []string{"lr=0,0.05"}, 3, dir
	return s
}

func TestTheTestSetDoesNotChooseTheBest(t *testing.T) {
	dir := t.TempDir()
	training := table(filepath.Join(dir, "a.csv"), 60, "a", "b")
	swapped := table(filepath.Join(dir, "b.csv"), 20, "b", "a")
	report := must(onTable("", training, "test="+swapped).Run(t.Context()))
	untrained, trained := report.Rows[0].Sample.Mean("accuracy"), report.Rows[1].Sample.Mean("accuracy")
	if report.Best != &report.Rows[1] || trained >= untrained {
		t.Errorf("got %s", report)
	}
	s := onTable("", training)
	s.Validation = 0
	if report := must(s.Run(t.Context())); report.Best != nil || report.Rows[1].Wilcoxon == nil {
		t.Errorf("without validation data, got %s", report)
	}
}

func TestRefusesAFolderOfAnotherSweep(t *testing.T) {
	t.Chdir(t.TempDir())
	must(onTable("out", table("a.csv", 30, "a", "b")).Run(t.Context()))
	must(onTable("out", table("moved.csv", 30, "a", "b")).Run(t.Context()))
	otherGrid := onTable("out", "a.csv")
	otherGrid.Vary = []string{"lr=0,0.1"}
	for want, s := range map[string]*sweep.Sweep{
		"another grid (lr=0,0.05)": otherGrid,
		"holdout 0.2, not 0.3":     onTable("out", "a.csv", "holdout=0.3"),
		"have changed":             onTable("out", table("moved.csv", 30, "b", "a")),
		"holds no sweep":           onTable(".", "a.csv"),
	} {
		if _, err := s.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// level has no classes. It learns to answer 1, from a front end that may be drawn from the seed.
type level struct {
	w       *layers.Param
	x       float32
	encoded *atomic.Int64
}

func (m level) Spec() graph.Spec        { return graph.Spec{Name: "level"} }
func (m level) Params() []*layers.Param { return []*layers.Param{m.w} }

func (m level) Encode(_ *data.Image, f *graph.Features) error {
	m.encoded.Add(1)
	f.GrowFloats(1)[0] = m.x
	return nil
}

func (m level) Forward(p *graph.Pass) *G.Node {
	y := op.MatMul(p.Floats("x", 1), m.w.Node(p.Graph))
	miss := op.Plus(y, -1)
	p.Losses = append(p.Losses, op.Mul(miss, miss))
	return y
}

func (m level) Score(data.Dataset) (map[string]float64, error) {
	return map[string]float64{"w": float64(m.w.Data()[0])}, nil
}

func levels(x func(seed uint64) float32, encoded *atomic.Int64) *sweep.Sweep {
	s := sweep.New("level")
	s.Registry.Models = append(s.Registry.Models, recipes.Recipe{
		Name: "level", Data: "bars", Count: 500, Config: train.Defaults(),
		Settings: func() any { return new(struct{}) },
		New: func(_ any, _ []string, seed uint64) (graph.Model, error) {
			return level{w: layers.NewParam("w", nil, 0, 1, 1), x: x(seed), encoded: encoded}, nil
		},
	})
	s.Set, s.Vary, s.Seeds = []string{"optimizer=sgd", "epochs=20"}, []string{"lr=0.001,0.1"}, 2
	return s
}

func TestAModelThatScoresItselfIsRankedByItsLoss(t *testing.T) {
	var encoded atomic.Int64
	s := levels(func(uint64) float32 { return 1 }, &encoded)
	report := must(s.Run(t.Context()))
	if report.Best != &report.Rows[1] || !strings.Contains(report.String(), "test w") {
		t.Errorf("got %s", report)
	}
	// The 320 training images once, and for each run 8 witnesses and the 180 that give its loss.
	if got := encoded.Load(); got != 320+4*(8+180) {
		t.Errorf("%d images were encoded", got)
	}
	s.By = sweep.Criterion{Measure: "w", Lowest: true}
	if report := must(s.Run(t.Context())); report.Best != &report.Rows[0] {
		t.Errorf("got %s", report)
	}
	s.By.Measure = "v"
	if _, err := s.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "choose from loss, w") {
		t.Errorf("got %v", err)
	}
}

func TestAFrontEndThatFollowsTheSeedIsNotShared(t *testing.T) {
	report := must(levels(func(seed uint64) float32 { return float32(seed) }, new(atomic.Int64)).Run(t.Context()))
	if w := report.Best.Sample.Of("w"); math.Abs(w[0]-1) > 0.01 || math.Abs(w[1]-0.5) > 0.01 {
		t.Errorf("the weights are %v", w)
	}
}

func TestRunsAreGroupedBySeed(t *testing.T) {
	rows := must(small("", "optimizer=sgd,adam").Run(t.Context())).Rows
	again := *rows[0].Runs[0]
	groups := inspect.BySeed(rows[0].Runs[0], rows[1].Runs[0], rows[1].Runs[1], rows[0].Runs[1], &again)
	want := []string{"metric", "1-sgd-seed1 and 1 more", "optimizer=adam", "1-sgd-seed1"}
	if got := groups.Metrics().Header; !slices.Equal(got, want) {
		t.Errorf("the columns are %q", got)
	}
	a, b := 100*rows[1].Runs[0].Test.Accuracy, 100*rows[1].Runs[1].Test.Accuracy
	spread := fmt.Sprintf("%.2f%% ± %.2f", (a+b)/2, math.Abs(a-b)/math.Sqrt2)
	if got := groups[1:2].Metrics().String(); !strings.Contains(got, spread) {
		t.Errorf("no %s in %s", spread, got)
	}
}

// At a rate of 0 from one set of weights, the folds alone decide each fold's score.
func TestSeedsShareTheirFolds(t *testing.T) {
	s := sweep.New("avs144")
	s.Set, s.Seeds = []string{"init=../recipes/testdata/v1/avs144.safetensors", "data=lines", "n=40"}, 2
	s.Set = append(s.Set, "folds=4", "epochs=1", "lr=0")
	runs := must(s.Run(t.Context())).Rows[0].Runs
	if a, b := runs[0].Folds, runs[1].Folds; !reflect.DeepEqual(a, b) || a.Scores["accuracy"].SD == 0 {
		t.Errorf("got %v and %v", a, b)
	}
}

func TestASweepThatTrainedNothingMayBeCorrected(t *testing.T) {
	s := small(t.TempDir(), "optimizer=cmaes")
	s.Set = append(s.Set, "hidden=1000")
	if _, err := s.Run(t.Context()); err == nil {
		t.Fatal("the model was not too large")
	}
	must(small(s.Dir, "optimizer=sgd").Run(t.Context()))
}
