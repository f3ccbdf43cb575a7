package avs

import (
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers/op"
)

var _ probe.Mapper = (*Paper)(nil)

func channelAxis() probe.Axis { return probe.Axis{Name: "channel", Labels: []string{"R", "G", "B"}} }

// maps returns the stages that exist at each pixel, the feature maps last.
func (m *Paper) maps(img *data.Image) (probe.Stages, error) {
	img, err := m.Spec().Input.Apply(img)
	if err != nil {
		return nil, err
	}
	if err := retina.Check(img); err != nil {
		return nil, err
	}
	windows, onoff := newMosaic(img, channelAxis()), m.OnOff()
	var scanner retina.Scanner
	for c, plane := range windows.planes {
		retina.Strips(retina.Channel(img, c), 1, img.Height-1, func(strip retina.Strip) {
			out, centres, inside := plane[strip.Top*img.Width+1:], strip.Centres(), scanner.Mask(strip, 1)
			for i, code := range scanner.Codes(strip, uint8(onoff.Threshold)) {
				if inside[i] != 0 {
					out[i] = 1 + uint16(int(centres[i])*onoff.Levels&^255|int(code))
				}
			}
		})
	}
	x := op.Input(G.NewGraph(), "windows", onoff.Distinct())
	stages, err := windows.dendrite(m.Dendrite, m.Circuit(), x, m.somas(x))
	if err != nil {
		return nil, err
	}
	somas := stages[len(stages)-1]
	features := probe.Stage{Path: "features", Axes: somas.Axes[1:], Width: img.Width, Height: img.Height}
	features.Unit = func(soma int) []float32 {
		and := somas.Unit(soma)
		for c := 1; c < channels; c++ {
			for pixel, o := range somas.Unit(c*orientations + soma) {
				and[pixel] *= o
			}
		}
		return and
	}
	return append(stages, features), nil
}

// MapStages implements [probe.Mapper].
func (m *Paper) MapStages(img *data.Image, inGraph probe.Stages) (probe.Stages, error) {
	maps, err := m.maps(img)
	if err != nil {
		return nil, err
	}
	soma := maps[len(maps)-1].Axes[0]
	axes := map[string][]probe.Axis{
		"pool": {channelAxis(), soma}, "cone": {soma}, "network": {{Name: "class", Labels: m.Classes}},
	}
	for i, s := range inGraph {
		if known, ok := axes[s.Path]; ok {
			inGraph[i].Axes = known
		}
	}
	return append(maps, inGraph...), nil
}
