// Package dendritic classes images with one dendritic convolution, whose window,
// on-off threshold and neurons are all settings.
//
// It is the detector of Chen et al. (package avs) without the limits that let
// that one count its windows: the inputs are real numbers, the window has any
// size, and the threshold is learned. It sees only brightness, so it has no cones.
package dendritic

import (
	"fmt"
	"math/rand/v2"
	"runtime"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/cnn"
	"github.com/striate/striate/internal/memory"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/layers/op/onnx"
)

// Name is what the command and model files call a [Model].
const Name = "dendritic"

// Settings shape a [Model].
type Settings struct {
	Size int        `json:"size" range:"16 512" help:"side of the square that images are scaled to fit"`
	Loss graph.Loss `json:"loss" oneof:"cross-entropy squared" help:"what training lowers: cross-entropy or squared"`

	layers.DendriteConvSettings
}

// Defaults returns settings that suit the smooth bars: a 5x5 window of on-off cells.
func Defaults() Settings {
	s := Settings{Size: 32, Loss: graph.CrossEntropy, DendriteConvSettings: layers.DendriteConvDefaults()}
	s.Window, s.OnOff, s.Silence = 5, true, true
	s.Somas, s.Branches = 16, 1
	return s
}

// FewestWeights implements [graph.Sized].
func (s Settings) FewestWeights(_ string, classes int) int64 {
	return int64(s.Somas) * int64(s.Branches*s.Window*s.Window+classes)
}

// workingBytes is roughly what a step of training takes on all cores: each core has a few copies
// of the weights, and of one image's cells, branches and somas.
func (s Settings) workingBytes() int64 {
	const copies = 6 * 4 // bytes
	side := int64((s.Size+2*s.Pad-s.Window)/s.Stride + 1)
	inputs, cells, somas := int64(s.Window*s.Window), int64(0), int64(s.Somas)
	if s.OnOff {
		inputs *= 2
		cells = inputs
	}
	if s.Tied {
		somas *= 8
	}
	branches := somas * int64(s.Branches)
	floats := side*side*(cells+branches+somas) + branches*(2*inputs+somas)
	return copies * floats * int64(runtime.GOMAXPROCS(0))
}

// A Model pools its somas' responses over the image, and reads the class from them with a dense layer.
type Model struct {
	Settings Settings
	Classes  []string
	Layer    *layers.DendriteConv
	Readout  *layers.Dense
	input    graph.Input
}

// New returns an untrained model.
func New(s Settings, classes []string, seed uint64) (*Model, error) {
	if err := settings.Check(s); err != nil {
		return nil, err
	}
	if len(classes) < 2 {
		return nil, fmt.Errorf("%s needs two classes or more, and has %q", Name, classes)
	}
	if s.Window > s.Size+2*s.Pad {
		return nil, fmt.Errorf("setting window: %d pixels do not fit in a size of %d", s.Window, s.Size)
	}
	if err := memory.Check(s.workingBytes()); err != nil {
		return nil, memory.Advise(err, "size, window, somas or branches")
	}
	r := rand.New(rand.NewPCG(seed, 0))
	layer, err := layers.NewDendriteConv("dendrite", r, 1, s.DendriteConvSettings)
	if err != nil {
		return nil, err
	}
	somas := layer.Outputs().Len()
	if somas < 2 {
		return nil, fmt.Errorf("setting somas: %s compares its somas, so it needs two or more", Name)
	}
	readout := layers.NewDense("readout", r, len(classes), false, 2*somas)
	vek32.MulNumber_Inplace(readout.W[0].Data(), 0.3) // so that training starts from nearly even odds
	return &Model{Settings: s, Classes: classes, Layer: layer, Readout: readout}, nil
}

// Spec implements [graph.Model].
func (m *Model) Spec() graph.Spec {
	const shardPixels = 4 * 32 * 32 // few enough to stay in cache
	return graph.Spec{
		Name: Name, Classes: m.Classes, Settings: m.Settings, Readout: graph.Logits, Loss: m.Settings.Loss,
		Input: &m.input, Shard: max(1, shardPixels/(m.Settings.Size*m.Settings.Size)),
		New: func() (graph.Model, error) { return New(m.Settings, m.Classes, 0) },
	}
}

// Params implements [graph.Model].
func (m *Model) Params() []*layers.Param { return append(m.Layer.Params(), m.Readout.Params()...) }

// frontEnd fits an image in the square without changing its angles.
func (m *Model) frontEnd() cnn.Settings { return cnn.Settings{Size: m.Settings.Size, Fit: "pad"} }

// Encode implements [graph.Model].
func (m *Model) Encode(img *data.Image, f *graph.Features) error { return m.frontEnd().Encode(img, f) }

// EncodeONNX implements [graph.Exportable].
func (m *Model) EncodeONNX(g *onnx.Graph) onnx.Features { return m.frontEnd().EncodeONNX(g) }

// Forward implements [graph.Model].
func (m *Model) Forward(p *graph.Pass) *G.Node {
	const third = 1.0 / 3
	pixels := p.Bytes("pixels", 3, m.Settings.Size, m.Settings.Size)
	rgb := op.Pixels(pixels, []float32{1.0 / 255, 1.0 / 255, 1.0 / 255}, make([]float32, 3))
	somas := m.Layer.Apply(op.MatMul(rgb, op.Constant(p.Graph, []float32{third, third, third}, 3, 1)))
	return layers.Named("readout", m.Readout.Apply(layers.Named("pool", layers.PoolSomas(somas))))
}

// Prune implements train.Pruner.
func (m *Model) Prune(free []*layers.Param, step, steps int) map[*layers.Param][]int {
	m.Layer.Dendrite.Prune(free, step, steps)
	return nil
}
