package papers

import (
	"math"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/experiment"
)

func TestObjectLabScoresAsEvalDoes(t *testing.T) {
	g, err := openObjectLab(&experiment.Lab{Options: experiment.Options{Quick: true}, Context: t.Context(),
		Recipes: Recipes})
	if err != nil {
		t.Fatal(err)
	}
	training, tested := g.draw(2, 1), map[string]bool{}
	for i := range g.test.Len() {
		tested[g.test.Label(i).Name] = true
	}
	for i := range g.pool.Len() {
		if tested[g.pool.Label(i).Name] {
			t.Fatalf("%s is trained and tested on", g.pool.Label(i).Name)
		}
	}
	set := []string{"height=48", "sides=4,8"}
	values, err := g.hmax(set...)(training, 1)
	if err != nil {
		t.Fatal(err)
	}
	m, _ := g.fit(hmax.Name, training, 1, set...)
	// The classes are of one size, so the mean by class is the plain accuracy.
	if score, err := train.Evaluate(m, g.test); err != nil || training.Len() != 2*len(data.ShapeNames()) ||
		math.Abs(100*score.Accuracy-values["own"]) > 1e-9 {
		t.Errorf("the experiment gave %v, and eval %v (%v)", values, score, err)
	}
}
