package avs

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// Name is what the command and model files call a [Detector].
const Name = "avs"

// Settings shape a [Detector]. Every soma and feature has eight copies, turned and mirrored.
type Settings struct {
	TextureSettings

	ConeThresholds []int `json:"cone_thresholds" range:"1 10000" help:"of ON and OFF cells, in % of nearby contrast"`
	ConeSomas      int   `json:"cone_somas" range:"2 16" help:"on each bank of ON or OFF cells: an even number"`
	Features       []int `json:"features" range:"1 32" help:"of the network, in cells of 2, 4, 8 and 16 pixels"`
	LinearStart    bool  `json:"linear_start" was:"false" help:"no rectifiers in the first stage, where they often die"`
}

// Defaults returns the settings of the built-in detector.
func Defaults() Settings {
	return Settings{
		TextureSettings: TextureDefaults(),
		ConeThresholds:  []int{25, 80, 240}, ConeSomas: 2, Features: []int{3, 6, 8, 8}, LinearStart: true,
	}
}

// Check implements [graph.Checker].
func (s Settings) Check() error {
	switch {
	case len(s.ConeThresholds) == 0 || len(s.ConeThresholds) > 16:
		return errors.New("setting cone_thresholds: give from 1 to 16")
	case s.ConeSomas%2 != 0:
		return fmt.Errorf("setting cone_somas: %d is not even", s.ConeSomas)
	case len(s.Features) != 4:
		return errors.New("setting features: give four numbers")
	}
	return settings.Check(s)
}

// Detector gives one angle for an image, and a confidence. It is trained whole, from a random start.
//
//	cones     on-off cells and dendrites in each colour channel, sum pooling and the cone AND, as in a [Field],
//	          on a view of the image with a long side of 64 pixels
//	figure    an orientation network, which tells the main object from its ground and proposes its long axis
//	texture   dendrites that are pooled over the whole image at each of its scales, for what the view is too small for
//	choice    a first answer, from those proposals
//	lines     long-range pooling along straight lines near the first answer and across it, which makes it precise
//
// Each stage follows a mirror or a quarter turn exactly.
type Detector struct {
	Settings Settings
	Dendrite *layers.Dendrite // the texture's
	cones    *cones
	figure   *figure
	texture  texture
	choice   choice
	input    graph.Input
}

// New returns an untrained model. Its classes must be [data.Orientations].
func New(s Settings, classes []string, seed uint64) (*Detector, error) {
	if err := cmp.Or(s.Check(), s.check(Name, classes)); err != nil {
		return nil, err
	}
	r := rand.New(rand.NewPCG(seed, 0))
	m := &Detector{Settings: s, input: graph.Input{Stored: true}}
	m.Dendrite = layers.NewDendrite("dendrite", r, s.Somas, s.Branches, 8)
	m.Dendrite.Soften()
	m.cones = newCones("dendrite/cones", r, coneSettings{s.ConeThresholds, s.ConeSomas, s.Branches, false})
	m.figure, m.texture, m.choice = newFigure(r, s), newTexture(r, s.TextureSettings), newChoice(r)
	return m, nil
}

// Spec implements [graph.Model].
func (m *Detector) Spec() graph.Spec {
	return graph.Spec{
		Name: Name, Classes: data.Orientations(), Settings: m.Settings, Readout: graph.Axis, Input: &m.input,
		Shard: 8, PredictShard: 1, // so that an answer does not depend, even by rounding, on its batch
		New: func() (graph.Model, error) { return New(m.Settings, data.Orientations(), 0) },
	}
}

// Params implements [graph.Model].
func (m *Detector) Params() []*layers.Param {
	return slices.Concat(m.Dendrite.Params(), m.cones.params(), m.figure.params, m.texture.params(), m.choice.params())
}

// Encode implements [graph.Model].
func (m *Detector) Encode(img *data.Image, f *graph.Features) error {
	return see(img, func(p pyramid) {
		m.encodeView(p, f)
		encodeLines(f.GrowFloats(layers.LineSide*layers.LineSide), p.View(p.levels, layers.LineSide))
		m.Settings.encodeScales(p, f, true, nil)
	})
}

// Example implements train.Sampler. Before the features come the vector along the true angle, which is 0 for none,
// and the main object's silhouette.
func (m *Detector) Example(img *data.Image, label data.Label, _ *rand.Rand, f *graph.Features) error {
	if truth := f.GrowFloats(2); label.Class >= 0 {
		sin, cos := math.Sincos(label.Angle * math.Pi / 90)
		truth[0], truth[1] = float32(cos), float32(sin)
	}
	encodeSilhouette(f.GrowFloats(silhouetteTargets), label.Outline)
	return m.Encode(img, f)
}

// Forward implements [graph.Model].
func (m *Detector) Forward(p *graph.Pass) *G.Node {
	var truth, silhouette *G.Node
	if p.Training {
		truth, silhouette = p.Floats("true vector", 2), p.Floats("silhouette", silhouetteTargets)
	}
	size := image.Pt(viewSide, viewSide)
	cones := m.cones.join(p, size, colours, p.Floats("shares", colours, pyramidArea(size)/4))
	figure := m.figure.apply(cones, p.Floats("brightness", sheetSide, sheetSide, brightnessFacts))
	plane := p.Floats("lines", layers.LineSide, layers.LineSide)
	scales := m.Settings.scales(p)
	texture := m.texture.propose("texture/pool", column(m.Dendrite, p.Graph), scales)

	first, last, logits := m.choice.apply(figure, texture, plane, op.Columns(scales.present, 0, 1))
	answer := layers.Named("answer", op.Concat(op.Mul(last.mean, scales.asymmetric), logits))
	if !p.Training {
		return answer
	}
	p.Losses = append(p.Losses,
		imageLoss("silhouette loss", figure.mask, silhouette, silhouetteLoss), first.loss(truth), last.loss(truth))
	return op.Concat(answer, first.mean, figure.edges, texture.A, texture.B)
}
