package avs

import (
	"fmt"
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/graph/view"
)

var (
	_ probe.Mapper  = (*Field)(nil)
	_ view.Provider = (*Field)(nil)
)

// MapStages implements [probe.Mapper], for the middle 128x128 pixels. The stages of each octave come first: onoff,
// soma, pool and cone. Then come the network's, and its answers.
func (m *Field) MapStages(img *data.Image, inGraph probe.Stages) (probe.Stages, error) {
	var f graph.Features
	m.cones.encode(img, middleCrop(img), middleCrop(img), &f, nil)
	stages, err := m.cones.stages(f.Bytes, cropSide, img.Channels, inGraph)
	if err != nil {
		return nil, err
	}
	n := m.network
	stages = append(stages, networkMaps(inGraph, n.down4, n.down8, n.down16, n.up8, n.fine2, n.fine4, n.up2)...)
	angles := probe.Axis{Name: "angle"}
	for bin := range orientation.CellBins {
		angles.Labels = append(angles.Labels, fmt.Sprintf("%.1f°", (float64(bin)+0.5)*180/orientation.CellBins))
	}
	lengths := channelMaps(inGraph, "lengths", angles)
	logarithms := lengths.Unit
	lengths.Unit = func(i int) []float32 {
		values := make([]float32, lengths.Width*lengths.Height)
		exponentiate(values, logarithms(i))
		return values
	}
	return append(stages, lengths, vectorMaps(stageAt(inGraph, "vectors"))), nil
}

// vectorMaps shows the network's vectors, which it stores in blocks, as a map of each part.
func vectorMaps(array probe.Stage) probe.Stage {
	parts := probe.Axis{Name: "part", Labels: []string{"cos 2θ", "sin 2θ", "confidence logit"}}
	unit := func(part int) []float32 {
		values := make([]float32, cropSide*cropSide)
		for i := range values {
			values[i] = array.Unit(4*blockIndex(i%cropSide, i/cropSide, cropSide) + part)[0]
		}
		return values
	}
	return probe.Stage{Path: array.Path, Axes: []probe.Axis{parts}, Height: cropSide, Width: cropSide, Unit: unit}
}

// Views implements [view.Provider].
func (m *Field) Views() []view.View { return []view.View{{Name: "maps", Figure: m.drawMaps}} }

// drawMaps sets images beside their maps: the chosen one, or else some that are generated.
func (m *Field) drawMaps(c view.Context) (*plot.Figure, error) {
	const count = 12
	pictures, side := []*data.Image{c.Image}, vg.Length(240)
	if !c.Chosen {
		pictures, side = make([]*data.Image, count), 88
		for i := range pictures {
			pictures[i], _ = data.Micrographs(count, math.MaxUint64).Image(i)
		}
	}
	var panels []*plot.Figure
	for _, img := range pictures {
		field, err := (&Mapper{model: m}).MapArrays(img, orientation.Angles)
		if err != nil {
			return nil, err
		}
		hues := plot.Orientations{Image: img, Map: field}.Hues()
		panels = append(panels, plot.Row(plot.Picture("", img, side), plot.Picture("", hues, side)))
	}
	title := "Hue is the angle (red 0°, green 60°, blue 120°), and brightness the confidence"
	return plot.Titled(title, plot.Grid(min(3, len(panels)), panels...)), nil
}
