package avs

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/retina"
)

const (
	cells     = retina.Grid * retina.Grid
	cellFacts = 2 // see describeCells
)

// bankInputs are a batch's features, in the order in which Encode writes them.
type bankInputs struct {
	codes *G.Node // bytes: for each view and threshold but 0, a square plane with the view at its centre
	cells *G.Node // [N, cells, cellFacts]
	scaleInputs
}

func (m *Bank) inputs(p *graph.Pass) bankInputs {
	return bankInputs{p.Bytes("codes", m.viewBytes()), p.Floats("cells", cells, cellFacts), m.Settings.scales(p)}
}

// blocks is the side of a cell, in pixels, in each plane of codes.
func (s TextureSettings) blocks() (blocks []int) {
	for v := range retina.Views {
		blocks = append(blocks, slices.Repeat([]int{1 << (retina.Views - 1 - v)}, len(s.Thresholds))...)
	}
	return blocks
}

func (m *Bank) viewBytes() int {
	return len(m.Settings.Thresholds) * cells * (1<<(2*retina.Views) - 1) / 3
}

// Encode implements [graph.Model].
func (m *Bank) Encode(img *data.Image, f *graph.Features) error {
	return see(img, func(p pyramid) {
		planes, banks := f.GrowBytes(m.viewBytes()), len(m.Settings.Thresholds)
		var starts [retina.Views][]uint8 // from where each view's first code goes
		for v, l := range p.views {
			side := viewSide >> v
			starts[v] = planes[centred(l.Image, side)+1:]
			planes = planes[banks*side*side:]
		}
		describeCells(f.GrowFloats(cells*cellFacts), p.views[retina.Views-1].Image)
		m.Settings.encodeScales(p, f, false, func(v, bank, y int, codes []uint8) {
			side := viewSide >> v
			copy(starts[v][(bank*side+y)*side:], codes)
		})
	})
}

// describeCells writes, for each cell that the coarsest view covers, how deep
// inside the picture it lies, and how far its colour is from the median colour.
// The second stands in for the paper's brightness input, and survives inversion.
func describeCells(out []float32, view *data.Image) {
	distance, _, furthest := fromMedian(view)
	for y := range view.Height {
		row := out[(centred(view, retina.Grid)+y*retina.Grid)*cellFacts:]
		for x := range view.Width {
			row[x*cellFacts] = float32(1+min(x, y, view.Width-1-x, view.Height-1-y, 3)) / 4
			row[x*cellFacts+1] = 2 * float32(distance[y*view.Width+x]) / float32(furthest)
		}
	}
}
