package avs

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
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
