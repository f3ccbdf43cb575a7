package lrc

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// Name is that of a [Model], in files and on the command line.
const Name = "lrc"

// Settings shape a [Model]. Lengths are in units of the sheet.
type Settings struct {
	Size    int     `json:"size" range:"16 256" help:"side of the square that images are resized to"`
	Fit     string  `json:"fit" oneof:"pad crop stretch" help:"how an image is made square: pad, crop or stretch"`
	Sheet   int     `json:"sheet" range:"4 256" help:"side of the middle layer, in units"`
	Field   int     `json:"field" range:"1 16" help:"side of the square of pixels that converges on each unit"`
	Links   int     `json:"links" range:"0 16777216" help:"lateral links to start with or, once trained, left"`
	Long    float64 `json:"long" range:"0 1" help:"share of them that is long, at the start"`
	Reach   float64 `json:"reach" range:"1 400" help:"a link is long if its ends are more units apart than this"`
	Penalty float64 `json:"penalty" range:"0 1000" help:"λ: the loss gains λ/2 Σ length w² over the lateral links"`
	Prune   float64 `json:"prune" range:"0 1000" help:"training removes lateral links weaker than this; 0 for none"`
	Readout float64 `json:"readout" range:"0 400" help:"radius of the central disc that the classes see; 0 for all"`
	Damped  bool    `json:"damped" help:"scale down what the classifier sees; sgd and momentum set it"`
}

// Defaults returns 4,096 units with 32 lateral links each. The reach is the paper's; the rest are ours.
func Defaults() Settings {
	return Settings{
		Size: 32, Fit: "pad", Sheet: 64, Field: 5,
		Links: 131072, Long: 0.5, Reach: 10, Penalty: 2e-5, Prune: 0.05,
	}
}

func (s Settings) scatter() layers.Scatter {
	return layers.Scatter{Side: s.Sheet, Links: s.Links, Long: s.Long, Reach: s.Reach}
}

// readUnits lists the units that the classifier sees.
func (s Settings) readUnits() (units []int) {
	middle := float64(s.Sheet-1) / 2
	for unit := range s.Sheet * s.Sheet {
		x, y := float64(unit%s.Sheet), float64(unit/s.Sheet)
		if s.Readout == 0 || math.Hypot(x-middle, y-middle) <= s.Readout {
			units = append(units, unit)
		}
	}
	return units
}

// Check reports the first setting that cannot work.
func (s Settings) Check() error {
	if err := settings.Check(s); err != nil {
		return err
	}
	if 0 < s.Readout && s.Readout < 1 {
		return fmt.Errorf("setting readout: a disc of radius %g may hold no unit: give 1 or more, or 0", s.Readout)
	}
	if err := s.scatter().Check(); err != nil {
		return fmt.Errorf("settings links, long, reach and sheet: %w", err)
	}
	return nil
}

// FewestWeights implements [graph.Sized].
func (s Settings) FewestWeights(_ string, classes int) int64 {
	if s.Readout > 0 {
		classes = 0 // the disc may be small
	}
	return int64(s.Sheet*s.Sheet)*int64(3*s.Field*s.Field+classes) + 3*int64(s.Links)
}

// A Model is an image, a sheet and the classes:
//
//	h = ReLU(Afferent(image));  y = Classifier(ReLU(h + W h + b))
//
// The classifier adds up what the units find, so only a lateral link can relate one place to another that
// lies outside its field. If it sees only a central disc, only a lateral link can bring it the rest of the image.
type Model struct {
	Settings Settings
	Afferent *layers.Convergent
	Lateral  *layers.Lateral
	ends

	lengths, pull []float32 // for the penalty: of each link, and its gradient
}

var (
	_ graph.Checker     = Settings{}
	_ graph.Sized       = Settings{}
	_ graph.Checker     = (*Model)(nil)
	_ graph.Initialiser = (*Model)(nil)
	_ probe.Mapper      = (*Model)(nil)
)

// New returns an untrained model. Its afferent weights depend on the seed alone, not on the lateral settings.
func New(s Settings, classes []string, seed uint64) (*Model, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	r := rand.New(rand.NewPCG(seed, 2021))
	e, err := newEnds(Name, square(s.Size, s.Fit), classes, r, len(s.readUnits()))
	if err != nil {
		return nil, err
	}
	m := &Model{Settings: s, ends: e, Afferent: layers.NewConvergent("afferent", r, s.Sheet, s.Field, 3)}
	m.Lateral = layers.NewLateral("lateral", r, s.Sheet, s.scatter().Draw(r))
	m.Afferent.Activation, m.Lateral.Activation = layers.ReLU, layers.ReLU
	return m, nil
}

// Spec implements [graph.Model].
func (m *Model) Spec() graph.Spec {
	return graph.Spec{
		Name: Name, Classes: m.Classes, Settings: m.Settings, Readout: graph.Logits, PredictShard: kernel.SparseBatch,
		Input: &m.input, New: func() (graph.Model, error) { return New(m.Settings, m.Classes, 0) },
	}
}

// Params implements [graph.Model].
func (m *Model) Params() []*layers.Param { return slices.Concat(m.sheet(), m.Classifier.Params()) }

func (m *Model) sheet() []*layers.Param {
	return slices.Concat(m.Afferent.Params(), m.Lateral.Params())
}

// The loss curves along the classifier's weights in proportion to the units that it sees. So one rate for all
// weights either throws the classifier about, or leaves the sheet unmoved. A factor of damping / sqrt(units)
// evens them out. It was chosen on layouts.
const damping = 2.56

// Forward implements [graph.Model].
func (m *Model) Forward(p *graph.Pass) *G.Node {
	h := layers.Named("afferent", m.Afferent.Apply(m.pixels(p)))
	h = layers.Named("lateral", m.Lateral.Apply(h))
	if m.Settings.Readout > 0 {
		h = pick(h, m.Settings.readUnits())
	}
	if m.Settings.Damped {
		h = op.Times(h, float32(damping/math.Sqrt(float64(h.Shape()[1]))))
	}
	return m.classify(h)
}

// pick keeps some of the columns of x, by a link of weight 1 from each.
func pick(x *G.Node, columns []int) *G.Node {
	g, n := x.Graph(), len(columns)
	var ends []float32
	for to, from := range columns {
		ends = append(ends, float32(from), float32(to))
	}
	ones, zeros := op.Constant(g, slices.Repeat([]float32{1}, n), n), op.Constant(g, make([]float32, n), n)
	return op.Sparse(x, ones, op.Constant(g, ends, n, 2), op.Finish{Bias: zeros})
}

// MapStages implements [probe.Mapper]: the sheet is a map, before and after its lateral links.
func (m *Model) MapStages(_ *data.Image, stages probe.Stages) (probe.Stages, error) {
	for i, s := range stages {
		if s.Path != "afferent" && s.Path != "lateral" {
			continue
		}
		cells, err := s.Floats()
		if err != nil {
			return nil, err
		}
		side := m.Settings.Sheet
		stages[i] = probe.Stage{Path: s.Path, Width: side, Height: side, Unit: func(int) []float32 { return cells }}
	}
	return stages, nil
}

// Check reports links that no model could have, as a damaged file's may be.
func (m *Model) Check() error { return m.Lateral.Check() }

// Init takes the links and weights of a model file, however many links it has.
// If the file has other classes, the classifier stays as it is.
func (m *Model) Init(f *graph.File) error {
	saved, has := int(f.Tensors["lateral/w"].DataLen()/4), m.Lateral.Len()
	if saved > has {
		return fmt.Errorf("%s: the file has %d lateral links, but the setting links allows %d", f.Path, saved, has)
	}
	first := make([]int, saved)
	for i := range first {
		first[i] = i
	}
	m.keep(first)
	if err := m.fill(f, m.sheet()); err != nil {
		return err
	}
	return f.Verify(m)
}

// Load reads a [Model]'s file or run folder.
func Load(path string) (*Model, error) { return load(path, Name, New) }
