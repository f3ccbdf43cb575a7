package avs

import (
	"fmt"
	"image"
	"math/bits"
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// ringCircuit reads somas as logic, with the inputs of [Paper.Circuit] but the centre.
func ringCircuit(d *layers.Dendrite) []layers.Neuron { return d.Circuit(window()[1:]...) }

// stages are those of a texture's dendrites at the image's own scale: each soma as it is, and then its column's parts.
func (s TextureSettings) stages(d *layers.Dendrite, img *data.Image) (probe.Stages, error) {
	var scanner retina.Scanner
	levels, _ := scanner.Pyramid(scanner.Despeckle(eightBits(img)))
	contrast, axis := scanner.Contrast(levels[0]), probe.Axis{Name: "threshold"}
	var thresholds []uint8
	for _, percent := range append([]int{0}, s.Thresholds...) {
		thresholds = append(thresholds, contrast.Threshold(percent))
		axis.Labels = append(axis.Labels, fmt.Sprint(percent, "%"))
	}
	windows := newMosaic(levels[0].Image, axis)
	counts := make([]uint32, len(thresholds)*layers.Codes)
	scanner.CountBank(counts, levels[0], 1, thresholds, func(t, y int, codes []uint8) {
		for i, code := range codes {
			windows.planes[t][y*windows.width+1+i] = 1 + uint16(code)
		}
	})
	x := op.Columns(op.Input(G.NewGraph(), "windows", layers.OnOff{Levels: 1}.Distinct()), 1, inputs)
	stages, err := windows.dendrite(d, ringCircuit(d), x, d.Apply(x))
	if err != nil {
		return nil, err
	}
	column := column(d, G.NewGraph())
	parts := G.Nodes{column.S, column.A, column.B}
	tables, err := op.Compile(parts, nil)
	if err != nil {
		return nil, err
	}
	for i, name := range []string{"s", "a", "b"} {
		stages = append(stages, windows.stage("column/"+name, tables.Floats(parts[i]), somaAxis(ringCircuit(d))))
	}
	return stages, nil
}

// stages are onoff, soma, pool and cone for each octave, from the codes of a square with this side.
func (c *cones) stages(codes []uint8, side, channels int, inGraph probe.Stages) (stages probe.Stages, _ error) {
	responses := c.responses(G.NewGraph())
	machine, err := op.Compile(G.Nodes{responses}, nil)
	if err != nil {
		return nil, err
	}
	for octave := range retina.Octaves {
		stages = append(stages, c.octaveStages(codes, side, channels, octave, machine.Floats(responses))...)
		stages = append(stages, c.uncentred(channelMaps(inGraph, conePath(octave), copiesAxis(c.somas))))
	}
	return stages, nil
}

// uncentred puts the cones on the pools' scale, as Π (1 + S)^w - 1.
func (c *cones) uncentred(s probe.Stage) probe.Stage {
	centred := s.Unit
	s.Unit = func(i int) []float32 { return vek32.AddNumber(vek32.MulNumber(centred(i), 2), 2*c.offset()-1) }
	return s
}

// octaveStages returns an octave's maps before the cone AND, from a square's codes and the responses to each code.
func (c *cones) octaveStages(codes []uint8, fullSide, channels, octave int, responses []float32) probe.Stages {
	side, copies, channel, bank := fullSide>>octave, copiesAxis(c.somas), channelAxis(), probe.Axis{Name: "bank"}
	for _, t := range c.thresholds {
		bank.Labels = append(bank.Labels, fmt.Sprint("ON ", t), fmt.Sprint("OFF ", t))
	}
	if channels == 1 {
		channel.Labels = []string{"grey"}
	}
	plane := func(i int) []uint8 { // of a channel's bank
		start := i / c.banks() * c.banks() * pyramidArea(image.Pt(fullSide, fullSide))
		for finer := range octave {
			start += c.banks() * (fullSide >> finer) * (fullSide >> finer)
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

// networkMaps shows some stages of a network.
func networkMaps(inGraph probe.Stages, shown ...stage) (maps probe.Stages) {
	for _, s := range shown {
		maps = append(maps, channelMaps(inGraph, s.path, copiesAxis(s.channels.Len()/8)))
	}
	return maps
}

func stageAt(inGraph probe.Stages, path string) probe.Stage {
	return inGraph[slices.IndexFunc(inGraph, func(s probe.Stage) bool { return s.Path == path })]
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

// onSheet turns a stage of [cells, ...] into maps of a square with this side.
func onSheet(s probe.Stage, side int) probe.Stage {
	maps := probe.Stage{Path: s.Path, Axes: s.Axes[1:], Width: side, Height: side}
	maps.Unit = func(i int) (sheet []float32) {
		for cell := range side * side {
			sheet = append(sheet, s.Unit(cell*maps.Units()+i)...)
		}
		return sheet
	}
	return maps
}
