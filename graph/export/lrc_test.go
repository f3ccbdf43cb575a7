package export

import (
	"math/rand/v2"
	"testing"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/lrc"
	"github.com/striate/striate/train"
)

func TestLongRangeModelsAgreeWithONNXRuntime(t *testing.T) {
	interpreter(t)
	r, d := rand.New(rand.NewPCG(5, 6)), data.Bars(40, 1)
	samples := []sample{awkward(r, 32, 32), awkward(r, 45, 71)}
	sheet := func(links int) graph.Model {
		s := lrc.Defaults()
		s.Sheet, s.Links, s.Reach = 16, links, 5
		if links == 1 {
			s.Readout, s.Damped = 3, true
		}
		return must(lrc.New(s, d.Classes(), 1))
	}
	s := lrc.CNNSettings{Size: 32, Fit: "stretch", Widths: []int{4, 8, 8}, Skips: []int{2, 3}, Groups: 2}
	for name, m := range map[string]graph.Model{
		"links": sheet(3000), "one link": sheet(1), "no links": sheet(0), "cnn": must(lrc.NewCNN(s, d.Classes(), 1)),
	} {
		t.Run(name, func(t *testing.T) {
			c := train.Defaults()
			c.Rate, c.Epochs, c.MinSteps = 1e-3, 20, 0
			must(train.Fit(m, d, c))
			agree(t, m, samples)
		})
	}
}
