package hmax

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/modelfile"
	"github.com/striate/striate/layers"
)

// Name is the model's name in files and flags.
const Name = "hmax"

var s1 = sync.OnceValue(layers.NewS1)

// A Model is HMAX. S1 to C2 are its front end, and IT is its graph.
type Model struct {
	Settings Settings
	Classes  []string
	S2       []layers.S2 // one for each of the settings' sides
	IT       *IT

	input graph.Input
	seed  uint64
}

var (
	_ graph.Checker     = Settings{}
	_ graph.Sized       = Settings{}
	_ graph.Initialiser = (*Model)(nil)
	_ probe.Mapper      = (*Model)(nil)
)

// New returns a model that has yet to be shown anything. The seed picks the patches that it will imprint.
func New(s Settings, classes []string, seed uint64) (*Model, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	if len(classes) == 0 || len(classes) > mostViews {
		return nil, fmt.Errorf("%s takes from 1 to %d classes, not %d", Name, mostViews, len(classes))
	}
	counts := s.Stored
	if len(counts) != len(classes) {
		counts = slices.Repeat([]int{1}, len(classes))
	}
	m := &Model{Settings: s, Classes: slices.Clone(classes), IT: NewIT(counts, s.features(), s.Width), seed: seed}
	if m.IT.Max = s.Top == "max"; s.Calibrate && !m.IT.Max {
		m.IT.Calibration = NewCalibration(len(classes))
	}
	for _, side := range s.Sides {
		m.S2 = append(m.S2, layers.NewS2(fmt.Sprint("s2/", side), side, s.Prototypes))
	}
	return m, nil
}

// Load reads a model file or a run folder.
func Load(path string) (*Model, error) {
	f, err := graph.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return modelfile.Restore(f, Name, Settings{}, New)
}

// Init takes the prototypes of a model file, whatever its classes, for [Model.Calibrate] to keep.
func (m *Model) Init(f *graph.File) error {
	var saved Settings
	if json.Unmarshal([]byte(f.Metadata["settings"]), &saved) == nil && saved.Shuffle != m.Settings.Shuffle {
		return fmt.Errorf("setting shuffle cannot apply: the prototypes are those of %s", f.Path)
	}
	return f.Get(m.Params()[:len(m.S2)])
}

// Spec implements [graph.Model].
func (m *Model) Spec() graph.Spec {
	return graph.Spec{
		Name: Name, Classes: m.Classes, Settings: m.Settings, Readout: graph.Logits, Input: &m.input,
		Shard: 4, PredictShard: 2, Recalibrate: true,
		New: func() (graph.Model, error) { return New(m.Settings, m.Classes, 0) },
	}
}

// Params returns the prototypes of each size, then those of IT.
func (m *Model) Params() (params []*layers.Param) {
	for _, s := range m.S2 {
		params = append(params, s.Prototypes)
	}
	return append(params, m.IT.Params()...)
}

// C1 returns the complex cells' response to an image. A blank one gives zeros.
func (m *Model) C1(img *data.Image) ([]layers.Band, error) {
	pix, width, err := m.retina(img)
	if err != nil {
		return nil, err
	}
	bands := layers.C1(s1(), pix, width)
	for i, band := range bands {
		if m.Settings.Contrast > 0 {
			band.Normalise(float32(m.Settings.Contrast))
		}
		bands[i] = band.Padded(m.Settings.Margin)
	}
	return bands, nil
}

func blank(bands []layers.Band) bool {
	return !slices.ContainsFunc(bands[0].Cells, func(v float32) bool { return v > 0 })
}

// Matches returns where each prototype fits C1 best, size by size.
func (m *Model) Matches(bands []layers.Band) (matches []layers.Match) {
	for _, s := range m.S2 {
		matches = append(matches, s.Nearest(bands)...)
	}
	return matches
}

func (m *Model) c2() layers.C2 { return layers.C2{Sigma: m.Settings.Sigma} }

// C2 returns how well each of the [Model.Matches] fits, from 0 to 1.
func (m *Model) C2(bands []layers.Band) []float32 {
	responses := make([]float32, m.Settings.features())
	for j, match := range m.Matches(bands) {
		responses[j] = m.c2().Respond(match.Distance)
	}
	return responses
}

// Features returns an image's C2.
func (m *Model) Features(img *data.Image) ([]float32, error) {
	var f graph.Features
	err := m.Encode(img, &f)
	return f.Floats, err
}

// Encode implements [graph.Model].
func (m *Model) Encode(img *data.Image, f *graph.Features) error {
	bands, err := m.C1(img)
	if err == nil {
		f.Floats, f.Blank = append(f.Floats, m.C2(bands)...), blank(bands)
	}
	return err
}

// Forward implements [graph.Model].
func (m *Model) Forward(p *graph.Pass) *G.Node {
	if p.Training {
		return m.forwardFromC1(p)
	}
	return m.IT.Logits(p.Floats("c2", m.Settings.features()))
}
