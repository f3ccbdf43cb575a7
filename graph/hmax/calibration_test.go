package hmax

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/striate/striate/layers"
)

// If an object's score is N(apart, σ²) on its own views and N(0, σ²) on others, Bayes's rule gives the logit
// apart × score / σ² - apart² / 2σ².
func TestCalibrationFindsBayessRule(t *testing.T) {
	const sigma = 0.25
	apart, counts, r := []float64{1, 0.5, 0.75, 1}, []int{4000, 2000, 3000, 1}, rand.New(rand.NewPCG(1, 2))
	owners := NewIT(counts, 1, 1).Owners()
	scores := mat.NewDense(len(owners), len(counts), nil)
	scores.Apply(func(view, k int, _ float64) float64 {
		return map[bool]float64{true: apart[k]}[owners[view] == k] + sigma*r.NormFloat64()
	}, scores)
	c := NewCalibration(len(counts))
	c.fit(scores, owners, counts)
	slopes, offsets := c.Slopes.Data(), c.Offsets.Data()
	for k, a := range apart[:3] {
		slope, offset := a/(sigma*sigma), (1-a*a)/(2*sigma*sigma) // over the first object's
		if math.Abs(float64(slopes[k])/slope-1) > 0.12 || math.Abs(float64(offsets[k]-offsets[0])-offset) > 0.9 {
			t.Errorf("object %d should have %v and %v: got %v and %v", k, slope, offset, slopes, offsets)
		}
	}
	if slopes[3] < slopes[1] || slopes[3] > slopes[0] || offsets[3] != 0 {
		t.Errorf("an object of one view got %v and %v", slopes[3], offsets[3])
	}
}

func TestEvidenceRanksPrototypesThatAllRespondWeakly(t *testing.T) {
	m := &Model{IT: NewIT([]int{1, 1}, 3, 1)}
	copy(m.IT.Views.Data(), []float32{0.9, 0.9, 0.5, 0.5, 0.5, 0.9})
	if e := m.evidence([]float32{0.2, 0.6, 0.3}, 0); !(e[1] > e[2] && e[2] > e[0]) {
		t.Errorf("got %v", e)
	}
}

func TestWhiteningDiscountsWhatAllPrototypesShare(t *testing.T) {
	s, r := layers.NewS2("s2", 4, 300), rand.New(rand.NewPCG(1, 2))
	w := s.Prototypes.Data()
	shading := func(j int) (share float64) { // of the prototype's energy
		var sum, squares float64
		for i := j; i < len(w); i += 300 {
			sum, squares = sum+float64(w[i]), squares+float64(w[i]*w[i])
		}
		return sum * sum / 64 / squares
	}
	if whiten(s); slices.Max(w) != 0 {
		t.Error("prototypes that are all alike changed")
	}
	for i := range w {
		w[i] = float32(i%300/2%2*2-1) + float32(r.NormFloat64())
	}
	whiten(s)
	for j := range 300 {
		if whitened := j%2 == 1; whitened != (shading(j) < 0.15) {
			t.Errorf("shading is %.2f of prototype %d", shading(j), j)
		}
	}
}
