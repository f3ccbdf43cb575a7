package hmax

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/layers"
)

// MapStages implements [probe.Mapper]. It adds the front end: retina, s1, c1/BAND,
// s2/SIDE (its cells on the first band) and c2.
func (m *Model) MapStages(img *data.Image, inGraph probe.Stages) (probe.Stages, error) {
	pix, width, err := m.retina(img)
	if err != nil {
		return nil, err
	}
	bands, _ := m.C1(img)
	angles := probe.Axis{Name: "angle", Labels: data.Orientations()}
	sizes, sides := probe.Axis{Name: "size"}, probe.Axis{Name: "side"}
	for n := range layers.GaborSizes {
		sizes.Labels = append(sizes.Labels, fmt.Sprint(7+2*n, "px"))
	}
	simple := sync.OnceValue(func() [][]float32 {
		maps := make([][]float32, layers.GaborSizes*layers.GaborAngles)
		s1().Scan(pix, width, func(_ int, responses []float32) {
			for i := range maps {
				maps[i] = append(maps[i], responses[i*width:][:width]...)
			}
		})
		return maps
	})
	var stages probe.Stages
	add := func(path string, width, height int, unit func(int) []float32, axes ...probe.Axis) {
		stages = append(stages, probe.Stage{Path: path, Axes: axes, Width: width, Height: height, Unit: unit})
	}
	add("retina", width, len(pix)/width, func(int) []float32 { return pix })
	add("s1", width, len(pix)/width, func(i int) []float32 { return simple()[i] }, sizes, angles)
	for b, band := range bands {
		atAngle := func(a int) (cells []float32) {
			for i := a; i < len(band.Cells); i += layers.GaborAngles {
				cells = append(cells, band.Cells[i])
			}
			return cells
		}
		add(fmt.Sprint("c1/", b), band.Width, band.Height, atAngle, angles)
	}
	prototypes := probe.Numbered("prototype", m.Settings.Prototypes)
	for _, s := range m.S2 {
		sides.Labels = append(sides.Labels, strconv.Itoa(s.Side()))
		responses := func(j int) []float32 {
			cells := s.Distances(j, bands[:1])
			for i, d := range cells {
				cells[i] = m.c2().Respond(d)
			}
			return cells
		}
		add(s.Prototypes.Path, bands[0].Width-s.Side()+1, bands[0].Height-s.Side()+1, responses, prototypes)
	}
	stages = append(stages, probe.Array("c2", m.C2(bands), sides, prototypes))
	views := probe.Axis{Name: "view"}
	for c, n := range m.IT.Counts {
		for i := range n {
			views.Labels = append(views.Labels, fmt.Sprint(m.Classes[c], " ", i))
		}
	}
	for _, s := range inGraph {
		if s.Axes = []probe.Axis{{Name: "class", Labels: m.Classes}}; s.Path == "it/units" {
			s.Axes[0] = views
		}
		stages = append(stages, s)
	}
	return stages, nil
}
