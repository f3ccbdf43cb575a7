package inspect

import (
	"slices"
	"testing"

	"github.com/striate/striate/train"
)

func TestACurveRunsThroughPartsAndStaysAboveZero(t *testing.T) {
	r := new(Run)
	r.History = []train.Epoch{{
		Step: 4, Seconds: 2, Loss: 1.5, Test: &train.Metrics{Accuracy: 1},
		Parts: []train.Part{{Step: 1, Loss: 6}, {Step: 4, Loss: 0}},
	}}
	seconds := func(e train.Epoch) float64 { return e.Seconds }
	g := Each(r)[0]
	if s := g.curve(seconds, loss); !slices.Equal(s.X, []float64{0.5, 2}) || s.Y[0] != 6 || s.Y[1] <= 0 {
		t.Errorf("the loss is %v at %v", s.Y, s.X)
	}
	accuracy := onTest(func(m *train.Metrics) float64 { return m.Accuracy })
	if s := g.curve(seconds, accuracy); !slices.Equal(s.X, []float64{2}) {
		t.Errorf("the test is at %v", s.X)
	}
}
