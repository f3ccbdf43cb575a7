package avs

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/orientation"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/retina"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// FieldName is what the command and model files call a [Field].
const FieldName = "avs-map"

// FieldSettings shape a [Field]. Every soma and feature has eight copies, turned and mirrored.
type FieldSettings struct {
	Thresholds []int `json:"thresholds" range:"1 10000" help:"of the on-off cells, in percent of nearby contrast"`
	Somas      int   `json:"somas" range:"2 16" help:"on each bank of cells: an even number"`
	Branches   int   `json:"branches" range:"1 16" help:"branches on each soma"`

	Neuron string `json:"neuron" oneof:"dendrite convolution" help:"dendrite, or convolution as a control"`

	Coarse []int `json:"coarse" range:"1 32" help:"features of the net for lengths, in cells of 4, 8 and 16 pixels"`
	Fine   []int `json:"fine" range:"1 32" help:"features of the net for angles, in cells of 2 and 4 pixels"`
	Depth  int   `json:"depth" range:"0 16" help:"3x3 layers of the net for angles, in cells of 4 pixels"`
}

// FieldDefaults returns the settings of the built-in model.
func FieldDefaults() FieldSettings {
	return FieldSettings{
		Thresholds: []int{16, 45, 120}, Somas: 2, Branches: 3, Neuron: "dendrite",
		Coarse: []int{4, 6, 6}, Fine: []int{4, 8}, Depth: 4,
	}
}

var _ graph.Traced = FieldSettings{}

// LearnsFromTracings implements [graph.Traced].
func (FieldSettings) LearnsFromTracings() {}

// Check implements [graph.Checker].
func (s FieldSettings) Check() error {
	switch {
	case len(s.Thresholds) == 0 || len(s.Thresholds) > 16:
		return errors.New("setting thresholds: give from 1 to 16")
	case s.Somas%2 != 0:
		return fmt.Errorf("setting somas: %d is not even", s.Somas)
	case len(s.Coarse) != 3:
		return errors.New("setting coarse: give three numbers")
	case len(s.Fine) != 2:
		return errors.New("setting fine: give two numbers")
	}
	return settings.Check(s)
}

// Field learns to map orientation, from tracings. For each colour channel and each of four octaves:
//
//	on-off     ON = neighbour - centre > t c,  OFF = neighbour - centre < -t c      c: the contrast nearby
//	dendrites  a [layers.Dendrite] on the eight ON cells at each threshold t, and on the eight OFF cells
//	pooling    S = the sum of a soma's responses over the thresholds, and over 2x2 pixels
//	cone AND   Π (1 + S)^w over the channels                                       w: the channel's share of c²
//
// A channel that sees nothing abstains. The orientation network sees only what the cones give it. It answers with a
// vector and a confidence for each pixel, and the length of structure at each angle for each 8x8 pixels.
// Every stage has a copy for each turn and mirror, so the answers follow those. A [Mapper] runs it on whole images.
type Field struct {
	Settings FieldSettings
	input    graph.Input
	cones    *cones
	network  *fieldNetwork
}

// NewField returns an untrained model. It has no classes, and ignores any that it is given.
func NewField(s FieldSettings, _ []string, seed uint64) (*Field, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	r := rand.New(rand.NewPCG(seed, 0))
	front := newCones("dendrite", r, coneSettings{s.Thresholds, s.Somas, s.Branches, s.Neuron == "convolution"})
	return &Field{s, graph.Input{Stored: true}, front, newFieldNetwork(r, s)}, nil
}

// Spec implements [graph.Model].
func (m *Field) Spec() graph.Spec {
	return graph.Spec{
		Name: FieldName, Settings: m.Settings, Input: &m.input, Shard: 4,
		New: func() (graph.Model, error) { return NewField(m.Settings, nil, 0) },
	}
}

// Params implements [graph.Model].
func (m *Field) Params() []*layers.Param { return slices.Concat(m.cones.params(), m.network.params) }

// halo is how far, in pixels, an answer may depend on the cells' codes, rounded up for a tile.
func (m *Field) halo() int { return roundUp(m.network.reach, retina.Alignment) }

// cropSide is the side, in pixels, of the part of an image that training and probing look at.
const cropSide = 128

// colours is the most channels that an image has.
const colours = 3

func checkPicture(img *data.Image) error {
	switch {
	case img == nil:
		return errors.New("the image is nil")
	case img.Channels != 1 && img.Channels != colours:
		return fmt.Errorf("the image has %d channels, but must have 1 or 3", img.Channels)
	case min(img.Width, img.Height) < 3:
		return fmt.Errorf("the image is %dx%d pixels, but must be at least 3x3", img.Width, img.Height)
	case !img.Deep() && len(img.Pix) != img.Width*img.Height*img.Channels:
		return fmt.Errorf("the image has %d bytes, which do not fit its size", len(img.Pix))
	}
	return nil
}

// Encode implements [graph.Model], for the middle 128x128 pixels.
func (m *Field) Encode(img *data.Image, f *graph.Features) error {
	if err := checkPicture(img); err != nil {
		return err
	}
	m.encodeCrop(img, middleCrop(img), f)
	return nil
}

func middleCrop(img *data.Image) image.Rectangle {
	return cropAt((img.Width-cropSide)/2, (img.Height-cropSide)/2)
}

func cropAt(x, y int) image.Rectangle { return image.Rect(x, y, x+cropSide, y+cropSide) }

// encodeCrop leaves room for the codes of three channels, so that grey and colour images can share a batch.
func (m *Field) encodeCrop(img *data.Image, crop image.Rectangle, f *graph.Features) {
	m.cones.encode(img, crop, crop, f, nil)
	f.GrowBytes((colours - img.Channels) * m.cones.banks() * pyramidArea(crop.Size()))
}

// Example implements train.Sampler: a crop at a random place, and what the tracing says of it.
func (m *Field) Example(img *data.Image, label data.Label, r *rand.Rand, f *graph.Features) error {
	if err := checkPicture(img); err != nil {
		return err
	}
	points, err := tracingOf(img, label)
	if err != nil {
		return err
	}
	offset := func(side int) int {
		least, most := min(0, side-cropSide), max(0, side-cropSide)
		return least + r.IntN(most-least+1)
	}
	crop := cropAt(offset(img.Width), offset(img.Height))
	appendTargets(f, points, crop)
	m.encodeCrop(img, crop, f)
	return nil
}

// Forward implements [graph.Model]. Its outputs are the vectors.
func (m *Field) Forward(p *graph.Pass) *G.Node {
	size := image.Pt(cropSide, cropSide)
	if !p.Training {
		return m.network.apply(m.cones.pool(p, size, colours)).vectors
	}
	vectors := p.Floats("traced vectors", vectorTargets)
	lengths := p.Floats("traced lengths", lengthTargets)
	guide := p.Floats("traced guide", guideTargets)
	weight := op.Reshape(p.Floats("weight", 1), -1)
	out := m.network.apply(m.cones.pool(p, size, colours))
	p.Losses = append(p.Losses,
		op.Mul(weight, imageLoss("vector loss", out.vectors, vectors, vectorLoss)),
		op.Mul(weight, imageLoss("length loss", out.lengths, lengths, lengthLoss(orientation.CellBins))),
		op.Mul(weight, imageLoss("guide loss", out.guide, guide, lengthLoss(guideBins))))
	return out.vectors
}
