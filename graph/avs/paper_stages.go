package avs

import (
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

var _ probe.Mapper = (*Paper)(nil)

func channelAxis() probe.Axis { return probe.Axis{Name: "channel", Labels: []string{"R", "G", "B"}} }

// windows returns the distinct window at each pixel of each channel, at the scale at which the model sees img.
func (m *Paper) windows(img *data.Image) (mosaic, error) {
	var scanner retina.Scanner
	img, err := m.Spec().Input.Apply(img)
	if err == nil {
		img, err = m.mended(&scanner, img)
	}
	if err != nil {
		return mosaic{}, err
	}
	img, thresholds := m.adapted(&scanner, img)
	windows := newMosaic(img, channelAxis())
	for c, plane := range windows.planes {
		retina.Strips(retina.Channel(img, c), 1, img.Height-1, func(strip retina.Strip) {
			out, centres, inside := plane[strip.Top*img.Width+1:], strip.Centres(), scanner.Mask(strip, 1)
			for i, code := range scanner.CodesWithin(strip, thresholds) {
				if inside[i] != 0 {
					out[i] = 1 + uint16(int(centres[i])*m.Settings.Levels&^255|int(code))
				}
			}
		})
	}
	return windows, nil
}

// featureMaps is the paper's map of each orientation, [somas]: the soma's AND over the channels whose window
// has contrast, times its share of the cones' output. A blind channel abstains, and where all are the map is 0.
func featureMaps(windows mosaic, somas probe.Stage, cones []float32) probe.Stage {
	features := somas
	features.Path, features.Axes, features.Aside = "features", somas.Axes[1:], true
	features.Unit = func(soma int) []float32 {
		and, seen := make([]float32, somas.Width*somas.Height), make([]bool, somas.Width*somas.Height)
		share := cones[soma] / vek32.Sum(cones)
		for c, plane := range windows.planes {
			for pixel, o := range somas.Unit(c*orientations + soma) {
				if row := int(plane[pixel]); row == 0 || !hasContrast((row-1)%layers.Codes) {
					continue
				}
				if !seen[pixel] {
					and[pixel], seen[pixel] = share, true
				}
				and[pixel] *= o
			}
		}
		return and
	}
	return features
}

// MapStages implements [probe.Mapper].
func (m *Paper) MapStages(img *data.Image, inGraph probe.Stages) (probe.Stages, error) {
	windows, err := m.windows(img)
	if err != nil {
		return nil, err
	}
	x := op.Input(G.NewGraph(), "windows", m.OnOff().Distinct())
	maps, err := windows.dendrite(m.Dendrite, m.Circuit(), x, m.somas(x))
	if err != nil {
		return nil, err
	}
	somas := maps[len(maps)-1]
	axes := map[string][]probe.Axis{
		"pool": somas.Axes, "cone": somas.Axes[1:], "network": {{Name: "class", Labels: m.Classes}},
	}
	var cones []float32
	for i, s := range inGraph {
		if s.Path == "cone" {
			cones, err = s.Floats()
		}
		if known, ok := axes[s.Path]; ok {
			inGraph[i].Axes = known
		}
	}
	return append(slices.Concat(maps, inGraph), featureMaps(windows, somas, cones)), err
}
