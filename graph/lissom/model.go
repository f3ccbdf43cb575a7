package lissom

import (
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/probe"
	"github.com/striate/striate/internal/memory"
	"github.com/striate/striate/internal/modelfile"
	"github.com/striate/striate/layers"
)

const (
	afferentPath   = "v1/afferent"
	excitatoryPath = "v1/excitatory"
	inhibitoryPath = "v1/inhibitory"
)

// maxWeights is the most that a model may have, with its record: four gibibytes.
const maxWeights = 1 << 30

// Shared are the settings that both models have.
type Shared struct {
	Eyes        int     `json:"eyes" range:"1 2" help:"1, or 2 for ocular dominance"`
	Correlation float64 `json:"correlation" range:"0 1" help:"chance that both eyes see the same spot or patch"`
	Contrast    float64 `json:"contrast" range:"0.01 1" help:"brightness of a spot's centre, or of a patch's white"`
	Settle      int     `json:"settle" range:"0 1000" help:"steps of lateral interaction for each image"`
	Prune       float64 `json:"prune" range:"0 1000" help:"finally cut inhibitory links below this many even shares"`
	Period      float64 `json:"period" range:"2 1e4" help:"of the gratings that measure the map, in receptors"`
	Frames      int     `json:"frames" range:"1 1000" help:"maps to record through training, after the first"`
}

func (s Shared) check(side int, wirings [3]Wiring) error {
	if s.Eyes == 1 && s.Correlation != 0 {
		return fmt.Errorf("setting correlation: %g cannot apply to one eye: set eyes=2", s.Correlation)
	}
	if n := s.weights(wirings); n > maxWeights {
		return fmt.Errorf("a sheet of %dx%d would hold %d weights, past the limit of %d: make it smaller, or its radii",
			side, side, n, maxWeights)
	}
	return memory.Advise(memory.Check(4*s.weights(wirings)), "the sheet's side, or its radii")
}

// weights counts those of the projections and the record.
func (s Shared) weights(w [3]Wiring) int64 {
	return int64(w[0].Side) * int64(w[0].Side) * int64(w[0].Size()+w[1].Size()+w[2].Size()+mapPlanes*(s.Frames+1))
}

func lateral(side int, radius float64, round bool) Wiring {
	return Wiring{Side: side, Source: side, Planes: 1, Span: float64(side), Radius: radius, Round: round}
}

// cloud draws weights at random under a Gaussian.
func cloud(r *rand.Rand, sigma float64) func(dx, dy int) float64 {
	envelope := gaussian(sigma)
	return func(dx, dy int) float64 { return r.Float64() * envelope(dx, dy) }
}

// A Model is a sheet of cortex that organises itself: RF-LISSOM or GCAL. It has
// no classes. What it learns is a [Map].
type Model struct {
	Input Input
	LGN   *LGN // nil in RF-LISSOM, whose sheet reads the retina
	Sheet *Sheet

	spec     graph.Spec
	measured int         // side of the central square whose pinwheels are counted
	rates    [3]Schedule // for one link: afferent, excitatory, inhibitory
	// adapt changes what is not Hebbian, after a step that leaves this share of training done.
	adapt                 func(progress float64, free func(*layers.Param) bool)
	ifSilent, ifSaturated string // the settings to change

	average  *layers.Param // [side, side]: each unit's recent activity
	early    opening
	record   record
	response *response // for learning
	gratings func() [][]float32
}

var (
	_ graph.Checker = Settings{}
	_ graph.Sized   = Settings{}
	_ graph.Checker = GCALSettings{}
	_ graph.Sized   = GCALSettings{}
	_ probe.Mapper  = (*Model)(nil)
)

func newModel(name string, settings any, input Input, sheet *Sheet, lgn *LGN) *Model {
	side := sheet.Afferent.Side
	sheet.Path, sheet.Settle = "v1", input.shared.Settle
	sheet.Threshold = layers.NewParam("v1/threshold", nil, 0, side, side)
	sheet.Slope = layers.NewParam("v1/slope", nil, 0, 1)
	m := &Model{
		Input: input, LGN: lgn, Sheet: sheet, measured: side,
		spec:     graph.Spec{Name: name, Classes: []string{}, Settings: settings, Shard: 1, Input: new(graph.Input)},
		average:  layers.NewParam("record/average", nil, 0, side, side),
		record:   newRecord(input.shared.Frames+1, side),
		response: sheet.newResponse(),
	}
	// A sheet can take gigabytes and seconds to build, so a copy that shares its weights stands for a new one.
	built := *m
	built.Sheet = new(*sheet)
	built.Sheet.Afferent = new(*sheet.Afferent)
	built.Sheet.Excitatory = new(*sheet.Excitatory)
	built.Sheet.Inhibitory = new(*sheet.Inhibitory)
	m.spec.New = func() (graph.Model, error) { return &built, nil }
	m.average.Statistic, m.record.steps.Statistic, m.record.maps.Statistic = true, true, true
	m.gratings = sync.OnceValue(m.encodeGratings)
	fill(m.average, 0.05) // neither silent nor saturated, until it is known
	return m
}

func fill(p *layers.Param, value float64) { vek32.Repeat_Into(p.Data(), float32(value), len(p.Data())) }

// Load reads a lissom or gcal model, from a file or a run folder.
func Load(path string) (*Model, error) {
	f, err := graph.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if name, _ := f.Model(); name == GCALName {
		build := func(s GCALSettings, _ []string, seed uint64) (*Model, error) { return NewGCAL(s, seed) }
		return modelfile.Restore(f, name, GCALDefaults(), build)
	}
	build := func(s Settings, _ []string, seed uint64) (*Model, error) { return New(s, seed) }
	return modelfile.Restore(f, Name, Defaults(), build)
}

// Spec implements [graph.Model].
func (m *Model) Spec() graph.Spec { return m.spec }

// Params returns the sheet's, then the record of its development.
func (m *Model) Params() []*layers.Param {
	return append(m.Sheet.Params(), m.average, m.record.steps, m.record.maps)
}

// Side is the number of units along a side of the sheet.
func (m *Model) Side() int { return m.Sheet.Afferent.Side }

// Eyes is 1 or 2.
func (m *Model) Eyes() int { return m.Input.shared.Eyes }

// Retina is the number of receptors along a side of each retina.
func (m *Model) Retina() int { return m.Input.retina }

// Encode takes a grey image of the retinas, left beside right, to what the
// sheet sees. Of any other image, each eye is shown the central square.
func (m *Model) Encode(img *data.Image, f *graph.Features) error {
	img = img.Stretched()
	n, eyes, a := m.Retina(), m.Eyes(), m.Sheet.Afferent
	pix, stride, apart := img.Pix, img.Width, n
	if img.Width != eyes*n || img.Height != n || img.Channels != 1 {
		pix, stride, apart = square(img, n).Pix, n, 0
	}
	for eye := range eyes {
		seen := f.GrowFloats(a.Planes / eyes * a.Source * a.Source)
		light := seen
		if m.LGN != nil {
			light = make([]float32, n*n)
		}
		for y := range n {
			brightness(light[y*n:][:n], pix[y*stride+eye*apart:])
		}
		if m.LGN != nil {
			m.LGN.Respond(seen, light)
		}
	}
	return nil
}

// Forward gives the settled activity, [batch, side, side].
func (m *Model) Forward(p *graph.Pass) *G.Node {
	a := m.Sheet.Afferent
	return m.Sheet.Apply(p.Floats(m.source(), a.Planes, a.Source, a.Source))
}

// source names what the sheet sees.
func (m *Model) source() string {
	if m.LGN != nil {
		return "lgn"
	}
	return "retina"
}

// planes names each plane of the source.
func (m *Model) planes() []string {
	names := [][]string{{"retina"}, {"left eye", "right eye"}}
	if m.LGN != nil {
		names = [][]string{{"ON", "OFF"}, {"left ON", "left OFF", "right ON", "right OFF"}}
	}
	return names[m.Eyes()-1]
}
