package avs

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/plot/vg"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/graph/view"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

var (
	_ probe.Mapper  = (*Field)(nil)
	_ view.Provider = (*Field)(nil)
)

// MapStages implements [probe.Mapper], for the middle 128x128 pixels. The stages of each octave come first: onoff,
// soma, pool and cone. Then come the network's, and its answers.
func (m *Field) MapStages(img *data.Image, inGraph probe.Stages) (probe.Stages, error) {
	var f graph.Features
	m.cells.encode(img, middleCrop(img), middleCrop(img), &f)
	responses := m.cells.responses(G.NewGraph())
	machine, err := op.Compile(G.Nodes{responses}, nil)
	if err != nil {
		return nil, err
	}
	var stages probe.Stages
	for octave := range retina.Octaves {
		stages = append(stages, m.cells.stages(f.Bytes, img.Channels, octave, machine.Floats(responses))...)
		stages = append(stages, channelMaps(inGraph, conePath(octave), copiesAxis(m.Settings.Somas)))
	}
	n := m.network
	for _, s := range []stage{n.down4, n.down8, n.down16, n.up8, n.fine2, n.fine4, n.up2} {
		stages = append(stages, channelMaps(inGraph, s.path, copiesAxis(s.channels.Len()/8)))
	}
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

func stageAt(inGraph probe.Stages, path string) probe.Stage {
	return inGraph[slices.IndexFunc(inGraph, func(s probe.Stage) bool { return s.Path == path })]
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

// copiesAxis labels the eight copies of each of n features: 2m90 is the third, mirrored and then turned by 90 degrees.
func copiesAxis(n int) probe.Axis {
	a := probe.Axis{Name: "unit"}
	for i := range 8 * n {
		s := layers.Symmetries()[i%8]
		a.Labels = append(a.Labels, fmt.Sprint(i/8, map[bool]string{false: "t", true: "m"}[s.Mirror], 90*s.Turns))
	}
	return a
}

// channelMaps shows a stage of the graph as a map for each of its channels, with these labels.
func channelMaps(inGraph probe.Stages, path string, channels probe.Axis) probe.Stage {
	s := stageAt(inGraph, path).ChannelMaps()
	s.Axes = []probe.Axis{channels}
	return s
}

// stages returns an octave's maps before the cone AND, from a crop's codes and the responses to each code.
func (c *fieldCells) stages(codes []uint8, channels, octave int, responses []float32) probe.Stages {
	side, copies, channel, bank := cropSide>>octave, copiesAxis(c.somas), channelAxis(), probe.Axis{Name: "bank"}
	for _, t := range c.thresholds {
		bank.Labels = append(bank.Labels, fmt.Sprint("ON ", t), fmt.Sprint("OFF ", t))
	}
	if channels == 1 {
		channel.Labels = []string{"grey"}
	}
	plane := func(i int) []uint8 { // of a channel's bank
		start := i / c.banks() * len(codes) / channels
		for finer := range octave {
			start += c.banks() * (cropSide >> finer) * (cropSide >> finer)
		}
		return codes[start+i%c.banks()*side*side:][:side*side]
	}
	lookUp := func(i int, response func(code uint8) float32) []float32 {
		values := make([]float32, side*side)
		for pixel, code := range plane(i) {
			values[pixel] = response(code)
		}
		return values
	}
	firing := func(i int) []float32 {
		return lookUp(i, func(code uint8) float32 { return float32(bits.OnesCount8(code)) })
	}
	soma := func(i int) []float32 {
		bank, unit := i/len(copies.Labels), i%len(copies.Labels)
		return lookUp(bank, func(code uint8) float32 {
			return responses[c.responseIndex(octave, bank%c.banks(), unit, code)]
		})
	}
	pool := func(i int) []float32 {
		sums, n := make([]float32, side*side/4), len(copies.Labels)
		for bank := range c.banks() {
			for pixel, response := range soma((i/n*c.banks()+bank)*n + i%n) {
				sums[pixel/side/2*side/2+pixel%side/2] += response
			}
		}
		return sums
	}
	stage := func(name string, side int, unit func(int) []float32, axes ...probe.Axis) probe.Stage {
		return probe.Stage{Path: fmt.Sprint(name, "/", octave+1), Axes: axes, Width: side, Height: side, Unit: unit}
	}
	return probe.Stages{
		stage("onoff", side, firing, channel, bank),
		stage("soma", side, soma, channel, bank, copies),
		stage("pool", side/2, pool, channel, copies),
	}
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
