package export

import (
	"math/rand/v2"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/dendritic"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train"
)

func TestDendriticAgreesWithONNXRuntime(t *testing.T) {
	interpreter(t)
	bars, seen := data.SmoothBars(64, 1), sample{name: "bars"}
	for i := range 5 {
		seen.images = append(seen.images, must(bars.Image(i)))
	}
	for name, change := range map[string]func(*dendritic.Settings){
		"default": func(*dendritic.Settings) {},
		"plain": func(s *dendritic.Settings) {
			s.OnOff, s.Silence = false, false
			s.Window, s.Stride, s.Pad = 4, 3, 2
		},
		"tied": func(s *dendritic.Settings) {
			s.OnOff, s.Tied, s.Somas = false, true, 1
			s.Distances, s.Prune = true, true
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, c := dendritic.Defaults(), train.Defaults()
			change(&s)
			c.Epochs, c.MinSteps, c.Batch = 2, 0, 8
			m := must(dendritic.New(s, bars.Classes(), 1))
			must(train.Fit(m, bars, c))
			agree(t, m, []sample{seen})
		})
	}
}

func TestStackedDendriteConvsAgreeWithONNXRuntime(t *testing.T) {
	interpreter(t)
	r, s := rand.New(rand.NewPCG(5, 6)), layers.DendriteConvDefaults()
	s.Somas, s.Pad = 2, 2
	first, second := must(layers.NewDendriteConv("first", r, 2, s)), must(layers.NewDendriteConv("second", r, 2, s))
	first.Window.Dilation, first.Window.Wrap = 2, layers.WrapColumns
	second.Window.Pad = 1
	m := toy{append(first.Params(), second.Params()...), func(x *G.Node) *G.Node {
		return op.Times(layers.Flatten(second.Apply(first.Apply(op.Reshape(x, -1, 2, 3, 2)))), 10)
	}}
	level := func(_, _, _ int) int { return r.IntN(128) }
	images := []*data.Image{drawn(4, 3, 3, level), drawn(4, 3, 3, level), drawn(4, 3, 3, level)}
	agree(t, m, []sample{{"levels", images}})
}
