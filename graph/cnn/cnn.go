// Package cnn holds the convolutional networks that Chen et al. compare their
// detector with: LeNet, a four-layer CNN, and torchvision's ResNets and
// EfficientNet-B0, whose weights it can read.
//
// The paper does not give the sizes of its two small networks, so those are ours. So is cnn6,
// the retinotopic model's default.
package cnn

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/modelfile"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// An architecture adds its stages to a builder, all but the classifier, and
// returns the number of features that they end in.
type architecture struct {
	name       string
	build      func(b *builder) (features int)
	classifier string // its path
	// The images of the usual size that one core takes at a time: few to stay
	// in cache, many to repay reading the weights. 0 is the whole batch.
	training, predicting int
	mark                 string // a tensor of torchvision's that none of those after it has
}

var architectures = []architecture{
	{name: "lenet", build: lenet, classifier: "fc3", training: 16, predicting: 4},
	{name: "cnn4", build: cnn4, classifier: "fc", training: 2, predicting: 2},
	{name: "cnn6", build: cnn6, classifier: "fc", predicting: 1},
	{
		name: "resnet101", build: resnet(bottleneck, 3, 4, 23, 3), classifier: "fc", predicting: 8,
		mark: "layer3.22.conv3.weight",
	}, {
		name: "resnet50", build: resnet(bottleneck, 3, 4, 6, 3), classifier: "fc", predicting: 8,
		mark: "layer4.2.conv3.weight",
	}, {
		name: "resnet18", build: resnet(basic, 2, 2, 2, 2), classifier: "fc", predicting: 16,
		mark: "layer4.1.conv2.weight",
	}, {
		name: "efficientnet_b0", build: efficientNet, classifier: "classifier/1", predicting: 8,
		mark: "features.8.0.weight",
	},
}

// Names lists the networks.
func Names() (names []string) {
	for _, a := range architectures {
		names = append(names, a.name)
	}
	return slices.Sorted(slices.Values(names))
}

// A Model is one of the networks.
type Model struct {
	Settings   Settings
	Classes    []string
	Classifier *layers.Dense

	architecture
	stages []stage
	params []*layers.Param // of the stages
	input  graph.Input
}

var (
	_ graph.Initialiser = (*Model)(nil)
	_ graph.Suiter      = (*Settings)(nil)
	_ graph.Checker     = Settings{}
	_ graph.Sized       = Settings{}
)

// New returns the named network, untrained. A size of 0 is taken as 128.
func New(name string, s Settings, classes []string, seed uint64) (*Model, error) {
	i := slices.IndexFunc(architectures, func(a architecture) bool { return a.name == name })
	if i < 0 {
		return nil, settings.Unknown("network", name, Names())
	}
	if err := s.Check(); err != nil {
		return nil, err
	}
	s.Size = cmp.Or(s.Size, usual)
	if name == "lenet" && s.Wrap != "none" {
		return nil, fmt.Errorf("setting wrap cannot apply: %s has no padding", name)
	}
	if len(classes) < 2 {
		return nil, fmt.Errorf("%s needs two classes or more, and has %q", name, classes)
	}
	a := architectures[i]
	b := &builder{r: rand.New(rand.NewPCG(seed, 1998)), side: s.Size, channels: 3, bfloat16: s.BFloat16}
	b.wrap = map[string]layers.Wrap{"rows": layers.WrapRows, "columns": layers.WrapColumns}[s.Wrap]
	classifier := layers.NewDense(a.classifier, b.r, len(classes), false, a.build(b))
	w := classifier.W[0].Data()
	for i := range w {
		w[i] /= 4 // so that training starts from nearly even odds
	}
	return &Model{
		Settings: s, Classes: classes, Classifier: classifier,
		architecture: a, stages: b.stages, params: b.params,
	}, nil
}

// Spec implements [graph.Model].
func (m *Model) Spec() graph.Spec {
	area := m.Settings.Size * m.Settings.Size
	shard := func(n, most int) int { return min((n*usual*usual+area-1)/area, most) }
	return graph.Spec{
		Name: m.name, Classes: m.Classes, Settings: m.Settings, Readout: graph.Logits, Input: &m.input,
		Shard: shard(m.training, 16), PredictShard: shard(m.predicting, 64),
		New: func() (graph.Model, error) { return New(m.name, m.Settings, m.Classes, 0) },
	}
}

// Params implements [graph.Model].
func (m *Model) Params() []*layers.Param { return slices.Concat(m.params, m.Classifier.Params()) }

// Encode implements [graph.Model].
func (m *Model) Encode(img *data.Image, f *graph.Features) error { return m.Settings.Encode(img, f) }

// Forward implements [graph.Model].
func (m *Model) Forward(p *graph.Pass) *G.Node {
	return m.Apply(Standardise(p.Bytes("pixels", 3, m.Settings.Size, m.Settings.Size)), p.Seeds())
}

// Standardise turns bytes, [images, 3, rows, columns], into floats, [images, rows, columns, 3],
// by ImageNet's means and deviations, as torchvision's weights expect.
func Standardise(pixels *G.Node) *G.Node {
	scale := []float32{1 / 0.229 / 255, 1 / 0.224 / 255, 1 / 0.225 / 255}
	shift := []float32{-0.485 / 0.229, -0.456 / 0.224, -0.406 / 0.225}
	return op.Pixels(pixels, scale, shift)
}

// Apply maps standardised images, [images, Size, Size, 3], to the classes' logits,
// in any graph. For training, pass seeds as [layers.Dropout] takes them; otherwise nil.
func (m *Model) Apply(x, seeds *G.Node) *G.Node {
	for _, s := range m.stages {
		x = s(x, seeds)
	}
	return layers.Named(m.classifier, m.Classifier.Apply(x))
}

// Restore rebuilds a saved network.
func Restore(f *graph.File) (*Model, error) {
	name, err := f.Model()
	if err != nil {
		return nil, err
	}
	if !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("%s: the file holds the model %s, which is not a CNN", f.Path, name)
	}
	return modelfile.Restore(f, name, Settings{}, func(s Settings, classes []string, seed uint64) (*Model, error) {
		return New(name, s, classes, seed)
	})
}

// Load reads a network's model file or run folder.
func Load(path string) (*Model, error) {
	f, err := graph.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Restore(f)
}
