package avs

import (
	"fmt"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

var (
	_ probe.Mapper = (*Paper)(nil)
	_ probe.Mapper = (*Bank)(nil)
)

// A mosaic says which distinct window lies at each pixel, so that a stage need
// be evaluated only once for each and then looked up.
type mosaic struct {
	axis          probe.Axis
	width, height int
	planes        [][]uint16 // 1 + the window's row in a table; 0 on the border, where there is none
}

func newMosaic(img *data.Image, axis probe.Axis) mosaic {
	m := mosaic{axis: axis, width: img.Width, height: img.Height}
	for range axis.Labels {
		m.planes = append(m.planes, make([]uint16, img.Width*img.Height))
	}
	return m
}

// stage looks a table, [windows, axes...], up at each pixel of each plane.
func (m mosaic) stage(path string, table []float32, axes ...probe.Axis) probe.Stage {
	units := probe.Stage{Axes: axes}.Units()
	s := probe.Stage{Path: path, Axes: append([]probe.Axis{m.axis}, axes...), Width: m.width, Height: m.height}
	s.Unit = func(i int) []float32 {
		column, out := []float32{0}, make([]float32, m.width*m.height)
		for row := range slices.Chunk(table, units) {
			column = append(column, row[i%units])
		}
		for pixel, row := range m.planes[i/units] {
			out[pixel] = column[row]
		}
		return out
	}
	return s
}

// dendrite returns the stages from the on-off cells, x, to the somas, whose
// responses are given since the model may silence them.
func (m mosaic) dendrite(d *layers.Dendrite, neurons []layers.Neuron, x, responses *G.Node) (probe.Stages, error) {
	input, soma := probe.Axis{Name: "input"}, somaAxis(neurons)
	for _, in := range neurons[0].Inputs {
		input.Labels = append(input.Labels, in.Name)
	}
	branch := probe.Axis{Name: "branch"}
	for i := range neurons[0].Branches {
		branch.Labels = append(branch.Labels, fmt.Sprint("b", i))
	}
	named := func(stage string) *G.Node { return x.Graph().ByName(d.Path + stage)[0] }
	nodes := G.Nodes{x, named("/synapse"), named("/branch"), named("/membrane"), responses}
	tables, err := op.Compile(nodes, nil)
	if err != nil {
		return nil, err
	}
	return probe.Stages{
		m.stage("onoff", tables.Floats(nodes[0]), input),
		m.stage(d.Path+"/synapse", tables.Floats(nodes[1]), soma, branch, input),
		m.stage(d.Path+"/branch", tables.Floats(nodes[2]), soma, branch),
		m.stage(d.Path+"/membrane", tables.Floats(nodes[3]), soma),
		m.stage(d.Path+"/soma", tables.Floats(nodes[4]), soma),
	}, nil
}

func somaAxis(neurons []layers.Neuron) probe.Axis {
	a := probe.Axis{Name: "soma"}
	for _, n := range neurons {
		a.Labels = append(a.Labels, n.Name)
	}
	return a
}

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

// MapStages implements [probe.Mapper]. The dendrites' stages are those at the
// image's own scale, before each soma is turned, mirrored and silenced.
func (m *Bank) MapStages(img *data.Image, inGraph probe.Stages) (probe.Stages, error) {
	var scanner retina.Scanner
	levels, _ := scanner.Pyramid(scanner.Despeckle(eightBits(img)))
	contrast, axis := scanner.Contrast(levels[0]), probe.Axis{Name: "threshold"}
	var thresholds []uint8
	for _, percent := range append([]int{0}, m.Settings.Thresholds...) {
		thresholds = append(thresholds, contrast.Threshold(percent))
		axis.Labels = append(axis.Labels, fmt.Sprint(percent, "%"))
	}
	windows := newMosaic(levels[0].Image, axis)
	counts := make([]uint32, len(thresholds)*layers.Codes)
	scanner.CountBank(counts, levels[0], thresholds, func(t, y int, codes []uint8) {
		for i, code := range codes {
			windows.planes[t][y*windows.width+1+i] = 1 + uint16(code)
		}
	})
	x := op.Columns(op.Input(G.NewGraph(), "windows", layers.OnOff{Levels: 1}.Distinct()), 1, inputs)
	stages, err := windows.dendrite(m.Dendrite, m.Circuit(), x, m.Dendrite.Apply(x))
	if err != nil {
		return nil, err
	}
	column := m.Responses(G.NewGraph())
	parts := G.Nodes{column.S, column.A, column.B}
	tables, err := op.Compile(parts, nil)
	if err != nil {
		return nil, err
	}
	for i, name := range []string{"s", "a", "b"} {
		stages = append(stages, windows.stage("column/"+name, tables.Floats(parts[i]), somaAxis(m.Circuit())))
	}
	for _, s := range inGraph {
		if strings.HasPrefix(s.Path, "object/") && len(s.Axes) > 0 && s.Shape()[0] == cells {
			s = onSheet(s)
		}
		stages = append(stages, s)
	}
	return stages, nil
}

// onSheet turns a stage of [cells, ...] into maps of the sheet.
func onSheet(s probe.Stage) probe.Stage {
	maps := probe.Stage{Path: s.Path, Axes: s.Axes[1:], Width: retina.Grid, Height: retina.Grid}
	maps.Unit = func(i int) (sheet []float32) {
		for cell := range cells {
			sheet = append(sheet, s.Unit(cell*maps.Units()+i)...)
		}
		return sheet
	}
	return maps
}
