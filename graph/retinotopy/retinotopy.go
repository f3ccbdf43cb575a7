// Package retinotopy holds the foveated network of Jérémie, Daucé and Perrinet (2024): a CNN that
// sees the image in log-polar coordinates about a fixation, and searches it by moving that.
//
// Departures from the source:
//   - The "What" network is small by default, not ResNet-101, and pads the angle's axis round.
//   - On whole images, the fovea suits their size, and each cell of the retina averages its arc.
//     The answer is then the mean over two turns of the retina.
//   - On boxes it also learns from fixations that miss, so a logit is the odds against "nothing here".
//   - The "Where" network, which the source only proposes, is ours.
package retinotopy

import (
	"errors"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/cnn"
	"github.com/striate/striate/internal/modelfile"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// Name is the model's name in files and on the command line.
const Name = "retinotopic"

// A Model answers for an image by what it sees after one saccade. If it learned
// from whole images it has no Where network, and looks at the centre.
type Model struct {
	Settings Settings
	Retina   layers.Retina
	What     *cnn.Model
	where    where
	input    graph.Input
}

var (
	_ graph.Checker     = Settings{}
	_ graph.Sized       = Settings{}
	_ graph.Suiter      = (*Settings)(nil)
	_ graph.Initialiser = (*Model)(nil)
)

// New returns an untrained model. Settings left to the data are taken as for [data.Scenes].
func New(s Settings, classes []string, seed uint64) (*Model, error) {
	switch oriented := data.Oriented(classes); {
	case s.Network == "auto" && oriented:
		s.Network = "cnn4"
	case s.Network == "auto":
		s.Network = "cnn6"
	case s.Network == "cnn6" && s.View == "logpolar" && oriented:
		return nil, errors.New("setting network: behind this retina cnn6 is blind to rotation, " +
			"but the classes are angles: choose cnn4")
	}
	if err := s.Check(); err != nil {
		return nil, err
	}
	s = s.settled()
	what, err := cnn.New(s.Network, s.what(), classes, seed)
	if err != nil {
		return nil, err
	}
	m := &Model{Settings: s, Retina: layers.LogPolar(s.Size, s.Size, s.Fovea), What: what}
	if s.View == "cartesian" {
		m.Retina = layers.Cartesian(s.Size)
	}
	if s.Learn != "whole" {
		m.Settings.Learn, m.where = "boxes", newWhere(seed)
	}
	return m, nil
}

// Spec implements [graph.Model].
func (m *Model) Spec() graph.Spec {
	spec := m.What.Spec()
	spec.Name, spec.Settings, spec.Input = Name, m.Settings, &m.input
	spec.New = func() (graph.Model, error) { return New(m.Settings, m.What.Classes, 0) }
	return spec
}

// Params implements [graph.Model]. The What network's have the paths that they have in a CNN.
func (m *Model) Params() []*layers.Param { return slices.Concat(m.What.Params(), m.where.params()) }

// Encode stretches the image to the field's square.
// Its floats are the window at each fixation of the grid, then the image's width and height.
func (m *Model) Encode(img *data.Image, f *graph.Features) error {
	if err := m.Settings.stretch().Encode(img, f); err != nil {
		return err
	}
	size := frame{float64(img.Width), float64(img.Height)}
	for cell := range cells {
		f.Floats = size.window(size.fixation(cell)).appendTo(f.Floats)
	}
	f.Floats = append(f.Floats, float32(size.width), float32(size.height))
	return nil
}

// inputs are what Encode wrote, and the Where network's logit for each cell if there is one.
func (m *Model) inputs(p *graph.Pass) (field, windows, interest *G.Node) {
	field, windows = m.field(p), p.Floats("windows", cells, 4)
	p.Floats("size", 2) // which only Lesson needs
	if m.where != nil {
		interest = m.where.apply(field, p.Training)
	}
	return field, windows, interest
}

func (m *Model) field(p *graph.Pass) *G.Node {
	return cnn.Standardise(p.Bytes("field", 3, m.Settings.Field, m.Settings.Field))
}

// Forward implements [graph.Model].
func (m *Model) Forward(p *graph.Pass) *G.Node {
	field, windows, interest := m.inputs(p)
	if p.Training {
		return m.forwardInTraining(p, field, interest)
	}
	return m.hedge(m.look(field, saccade(windows, interest), nil))
}

// saccade is the window that the Where network chooses, or else the central one: [images, 4].
func saccade(windows, interest *G.Node) *G.Node {
	if interest == nil {
		return layers.Named("saccade", op.Columns(layers.Flatten(windows), 4*centre, 4*centre+4))
	}
	// Sharpened odds choose one place, yet can land between neighbouring cells.
	return layers.Named("saccade", op.Weigh(op.Softmax(op.Times(interest, 4)), windows))
}

// look gives the What network's logits in each window.
func (m *Model) look(field, windows, seeds *G.Node) *G.Node {
	logits := m.What.Apply(layers.Named("retina", m.sample(m.Retina, field, windows)), seeds)
	if seeds != nil || m.Settings.Turns == 1 {
		return logits
	}
	// cnn6 pools the columns in fours, so it answers alike only for turns of four. The mean over lesser turns fills in.
	const stride = 4
	first, turns := op.Sorted(logits), float64(m.Settings.Turns)
	for turn := 1.0; turn < turns; turn++ {
		logits = op.Add(logits, m.What.Apply(m.sample(m.Retina.Turned(stride*turn/turns), field, windows), nil))
	}
	for _, x := range op.Sorted(logits) {
		if len(op.Children(x)) > 0 && !slices.Contains(first, x) {
			layers.Named("", x) // probes show the first view's stages
		}
	}
	return op.Times(logits, float32(1/turns))
}

// sample is what a retina gives in each window.
func (m *Model) sample(retina layers.Retina, field, windows *G.Node) *G.Node {
	if m.Settings.View == "cartesian" {
		return retina.Apply(field, windows)
	}
	return retina.ApplySmoothly(field, windows, m.Settings.Smooth)
}

// hedge shares the probability of "nothing here" evenly among the n classes, so that an empty
// view gets no confident answer: log(e^logit + 1/n), but for a constant.
func (m *Model) hedge(logits *G.Node) *G.Node {
	if !m.misses() {
		return logits
	}
	return G.Must(G.Softplus(op.Plus(logits, float32(math.Log(float64(len(m.What.Classes)))))))
}

// Init takes the weights of a model of this kind or, for the What network alone, those that [cnn.Model.Init] takes.
func (m *Model) Init(f *graph.File) error {
	if err := m.What.Init(f); err != nil {
		return err
	}
	if own := m.where.params(); len(own) > 0 && f.Tensors[own[0].Path].DataLen() > 0 {
		return f.Get(own)
	}
	return nil
}

// Load reads a model file or run folder.
func Load(path string) (*Model, error) {
	f, err := graph.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return modelfile.Restore(f, Name, Settings{}, New)
}
