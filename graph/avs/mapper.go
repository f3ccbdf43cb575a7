package avs

import (
	"fmt"
	"image"
	"slices"
	"sync"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// The default and the limit of a map's window: the standard deviation, in pixels, of a Gaussian that smooths the
// angles into a director field. It changes nothing else.
const (
	DefaultWindow = 0
	MaxWindow     = 200
)

// A Mapper maps images of any size with a [Field]. It is safe for concurrent use.
type Mapper struct {
	model  *Field
	window float64

	mu       sync.Mutex
	programs []tileProgram // the most recently used last
}

// A tileProgram runs the model on one kind of tile.
type tileProgram struct {
	tileKind
	*graph.Program
}

type tileKind struct {
	size     image.Point
	channels int
	angles   bool
}

// NewMapper returns a mapper for a [Field]'s present weights. A [Detector] gives one angle an image and no map, so it
// stands for [DefaultField].
func NewMapper(m graph.Model, window float64) (*Mapper, error) {
	if !(0 <= window && window <= MaxWindow) {
		return nil, fmt.Errorf("window: %v is outside 0 to %v pixels", window, MaxWindow)
	}
	switch m := m.(type) {
	case *Field:
		return &Mapper{model: m, window: window}, nil
	case *Detector, *Bank:
		field, input := DefaultField(), m.Spec().Input
		field.input.Channel, field.input.ChannelName = input.Channel, input.ChannelName
		return &Mapper{model: field, window: window}, nil
	}
	return nil, fmt.Errorf("an orientation map needs the model %s, but the weights are of %s", FieldName, m.Spec().Name)
}

// Model is that with which it maps.
func (m *Mapper) Model() *Field { return m.model }

// Map maps an image, on all cores, and gives every array.
func (m *Mapper) Map(img *data.Image) (*orientation.Map, error) {
	return m.MapArrays(img, orientation.Angles|orientation.Tensor)
}

// MapArrays is Map with only some arrays, or with 0 for none, which is enough for the statistics and much quicker.
func (m *Mapper) MapArrays(img *data.Image, arrays orientation.Arrays) (*orientation.Map, error) {
	img, err := m.model.input.Apply(img)
	if err != nil {
		return nil, err
	} else if err := checkPicture(img); err != nil {
		return nil, err
	}
	out := &orientation.Map{Width: img.Width, Height: img.Height, Image: img}
	var angles *angleWriter
	if arrays&orientation.Angles != 0 {
		angles = newAngleWriter(out, m.window)
	}
	frame := frameOf(img)
	reduced := newReduction(frame, img.Channels)
	if out.Cells, err = m.measure(img, frame, angles, reduced); err != nil {
		return nil, err
	}
	if small := reduced.image(); small != nil {
		coarse, err := m.measure(small, frameOf(small), nil, nil)
		if err != nil {
			return nil, err
		}
		addCoarse(out.Cells, coarse)
	}
	if angles != nil {
		angles.finish()
	}
	if arrays&orientation.Tensor != 0 {
		out.Coherency, out.Energy = orientation.StructureTensor(img)
	}
	return out, nil
}

// measure takes an image through the model, a tile at a time. It also fills the angles and the reduction, if given.
func (m *Mapper) measure(
	img *data.Image, frame image.Rectangle, angles *angleWriter, reduced *reduction,
) (orientation.Cells, error) {
	cells, tiles := orientation.NewCells(frame), tilesOf(frame, m.model.halo())
	program := m.program(tileKind{tiles[0].seen.Size(), img.Channels, angles != nil})
	return cells, parallel.Try(len(tiles), func(i int) error {
		f := features.Get().(*graph.Features)
		defer features.Put(f)
		f.Reset()
		m.model.cones.encode(img, frame, tiles[i].seen, f, reduced.writer(tiles[i]))
		return program.Run([]*graph.Features{f}, func(outputs [][]float32) error {
			if slices.ContainsFunc(outputs, func(x []float32) bool { return !kernel.Finite(x) }) {
				return fmt.Errorf("the %s model's outputs overflow: its weights are not usable", FieldName)
			}
			writeLengths(cells, tiles[i], outputs[0])
			if angles != nil {
				angles.add(tiles[i], outputs[1])
			}
			return nil
		})
	})
}

var features = sync.Pool{New: func() any { return new(graph.Features) }}

// program returns that for a kind of tile. Only a few are kept, since each holds the memory of a run on each core.
func (m *Mapper) program(kind tileKind) *graph.Program {
	const kept = 4
	m.mu.Lock()
	defer m.mu.Unlock()
	p := tileProgram{kind, graph.NewProgram(func(p *graph.Pass) G.Nodes {
		out := m.model.network.apply(m.model.cones.pool(p, kind.size, kind.channels))
		if kind.angles {
			return G.Nodes{out.lengths, out.vectors}
		}
		return G.Nodes{out.lengths}
	})}
	if i := slices.IndexFunc(m.programs, func(p tileProgram) bool { return p.tileKind == kind }); i >= 0 {
		p = m.programs[i]
		m.programs = slices.Delete(m.programs, i, i+1)
	} else if len(m.programs) == kept {
		m.programs = slices.Delete(m.programs, 0, 1)
	}
	m.programs = append(m.programs, p)
	return p.Program
}

// doubt is the length, in pixels, that is taken off every bin of every cell. The network gives expected lengths, so
// where it is unsure it spreads a little over all angles, which would lower the order parameter. The value is ours: it
// leaves the order of generated mats without bias.
const doubt = 0.03

// writeLengths fills a tile's cells from the logarithms of their lengths.
func writeLengths(cells orientation.Cells, t tile, logarithms []float32) {
	seen := orientation.Cells{Bounds: t.seen, Lengths: logarithms}
	n := t.kept.Dx() / orientation.CellSide * orientation.CellBins
	for y := t.kept.Min.Y; y < t.kept.Max.Y; y += orientation.CellSide {
		row := cells.At(t.kept.Min.X, y)[:n]
		exponentiate(row, seen.At(t.kept.Min.X, y)[:n])
		vek32.SubNumber_Inplace(row, doubt)
		vek32.MaximumNumber_Inplace(row, 0)
	}
}
