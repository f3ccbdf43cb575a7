package optim

import (
	"math/rand/v2"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

type pair struct{ w, g *tensor.Dense }

func (p pair) Value() G.Value         { return p.w }
func (p pair) Grad() (G.Value, error) { return p.g, nil }

// regress fits each row of w, [2, 3, 4], to 0, 1/4, 1/2 and 3/4, from strongly correlated inputs.
func regress(t *testing.T, solver func(step int) G.Solver) []float32 {
	w, g := make([]float32, 24), make([]float32, 24)
	shaped := func(x []float32) *tensor.Dense { return tensor.New(tensor.WithShape(2, 3, 4), tensor.WithBacking(x)) }
	r := rand.New(rand.NewPCG(1, 1))
	for step := range 1500 {
		for range 8 {
			common, x := float32(r.NormFloat64()), [4]float32{}
			for j := range x {
				x[j] = common + 0.1*float32(r.NormFloat64())
			}
			for row := 0; row < len(w); row += 4 {
				var miss float32
				for j := range x {
					miss += (w[row+j] - float32(j)/4) * x[j]
				}
				for j := range x {
					g[row+j] += miss * x[j]
				}
			}
		}
		s := solver(step).(Scheduled)
		s.SetRate(0.03 * (1 - float64(step)/1500))
		if err := s.Step([]G.ValueGrad{pair{shaped(w), shaped(g)}}); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func worstMiss(w []float32) (worst float32) {
	for i, v := range w {
		worst = max(worst, v-float32(i%4)/4, float32(i%4)/4-v)
	}
	return worst
}

func TestSOAPSolvesWhatAdamCannot(t *testing.T) {
	soap := NewSOAP(0)
	adam, _ := New("adam", 0)
	ours := worstMiss(regress(t, func(int) G.Solver { return soap }))
	theirs := worstMiss(regress(t, func(int) G.Solver { return adam }))
	if ours > 0.002 || theirs < 10*ours {
		t.Errorf("soap is off by %v, and adam by %v", ours, theirs)
	}
}

func TestSOAPResumesExactly(t *testing.T) {
	soap := NewSOAP(0)
	unbroken := regress(t, func(int) G.Solver { return soap })
	soap = NewSOAP(0)
	resumed := regress(t, func(step int) G.Solver {
		if step == 123 {
			state := [][]float32{slices.Clone(soap.State()[0])}
			soap = NewSOAP(0)
			soap.Restore(step, state)
		}
		return soap
	})
	if !slices.Equal(unbroken, resumed) {
		t.Errorf("resumed %v, unbroken %v", resumed, unbroken)
	}
}
