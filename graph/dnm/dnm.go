// Package dnm is the dendritic neuron model (Todo et al. 2019) for tables of numbers.
// Each class has one neuron, which can be read as [Rules].
//
// It departs from the classic model in three ways. The somas compete through a softmax, so there may be many classes.
// Columns are scaled by a sigmoid, so no value lies outside the range in which a synapse's state is defined. And
// training scores the same synapses twice, as they are and ever steeper, so that the circuit is accurate too.
package dnm

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// Name is what the command and model files call a [Model].
const Name = "dnm"

// mostClasses stops a column of measurements from being taken for labels.
const mostClasses = 100

// Settings shape a [Model].
type Settings struct {
	Columns  []string   `json:"columns" help:"columns to learn from; none for all but the label, split and ids"`
	Branches int        `json:"branches" range:"1 64" help:"branches, and so the most rules, for each class"`
	Loss     graph.Loss `json:"loss" oneof:"cross-entropy squared" help:"what to lower: cross-entropy or squared"`

	RuleLoss  float32 `json:"rule_loss" range:"0 100" help:"weight of the sharpened circuit's loss"`
	Sharpness float64 `json:"sharpness" range:"1 1000" help:"how much steeper that circuit's synapses are by the end"`
	Sparsity  float32 `json:"sparsity" range:"0 1" help:"loss for each comparison in it; more gives shorter rules"`

	layers.DendriteSettings
}

// Defaults returns our settings, which docs/tables.md accounts for.
func Defaults() Settings {
	return Settings{
		Branches: 6, Loss: graph.CrossEntropy, RuleLoss: 1, Sharpness: 50, Sparsity: 0.001,
		DendriteSettings: layers.DendriteDefaults(),
	}
}

// TableColumns implements [graph.Tabular].
func (s Settings) TableColumns() []string { return s.Columns }

// Suit implements [graph.Suiter]: it takes the table's columns, unless some are named.
func (s *Settings) Suit(training data.Dataset) error {
	if len(s.Columns) == 0 {
		s.Columns = slices.Clone(data.Columns(training))
	}
	return nil
}

// FewestWeights implements [graph.Sized].
func (s Settings) FewestWeights(_ string, classes int) int64 {
	return 2 * int64(classes) * int64(s.Branches) * int64(len(s.Columns))
}

// A Model classes a row of numbers.
type Model struct {
	graph.Numbers
	Settings Settings
	Classes  []string
	Dendrite *layers.Dendrite

	scale     scale
	sharpness *layers.Param // [1, 1]: the factor that training has reached
	omitted   *layers.Param // [branches, columns]: 1 for a synapse that the rules leave out, -1 for a whole branch
	input     graph.Input
}

// New returns an untrained model for the columns that the settings name. Training fits its scale.
func New(s Settings, classes []string, seed uint64) (*Model, error) {
	if err := settings.Check(s); err != nil {
		return nil, err
	}
	if len(s.Columns) == 0 {
		return nil, errors.New("setting columns: name those of the table, which data.Columns gives")
	}
	if len(classes) < 2 || len(classes) > mostClasses {
		return nil, fmt.Errorf("%s takes from 2 to %d classes, but the labels name %d", Name, mostClasses, len(classes))
	}
	n := len(s.Columns)
	m := &Model{
		Numbers: graph.Numbers{Count: n}, Settings: s, Classes: classes,
		Dendrite:  s.New("dendrite", rand.New(rand.NewPCG(seed, 0)), len(classes), s.Branches, n),
		scale:     scale{centre: statistic("scale/centre", 1, n), gain: statistic("scale/gain", 1, n)},
		sharpness: statistic("rules/sharpness", 1, 1),
		omitted:   statistic("rules/omitted", len(classes)*s.Branches, n),
		input:     graph.Input{Stored: true},
	}
	m.Dendrite.Soften()
	m.sharpness.Data()[0] = 1
	return m, nil
}

func statistic(path string, shape ...int) *layers.Param {
	p := layers.NewParam(path, nil, 0, shape...)
	p.Statistic = true
	return p
}

// Spec implements [graph.Model].
func (m *Model) Spec() graph.Spec {
	return graph.Spec{
		Name: Name, Classes: m.Classes, Settings: m.Settings, Readout: graph.Logits, Loss: m.Settings.Loss,
		Input: &m.input, Shard: 256, Recalibrate: true,
		New: func() (graph.Model, error) { return New(m.Settings, m.Classes, 0) },
	}
}

// Params implements [graph.Model].
func (m *Model) Params() []*layers.Param {
	return append(m.Dendrite.Params(), m.scale.centre, m.scale.gain, m.sharpness, m.omitted)
}

// Forward implements [graph.Model].
func (m *Model) Forward(p *graph.Pass) *G.Node {
	x := layers.Named("scale", m.scale.apply(m.Input(p)))
	if p.Training {
		sharpness := m.sharpness.Node(p.Graph)
		p.Feed(sharpness)
		wrong := listLoss(m.Dendrite.SharpDrive(x, sharpness), p.Targets())
		size := op.Reshape(op.Repeat(m.Dendrite.Comparators(sharpness), p.Shape.Batch), p.Shape.Batch)
		p.Losses = append(p.Losses, op.Times(wrong, m.Settings.RuleLoss), op.Times(size, m.Settings.Sparsity))
	}
	return layers.Named("dendrite/drive", m.Dendrite.Drive(x))
}

// listLoss is the cross-entropy, [rows], of neurons that are read in order until one fires: those before a row's
// class must be silent, and its own must fire. The last class is what is left, so its neuron is not read.
func listLoss(drive, targets *G.Node) *G.Node {
	rows, classes := drive.Shape()[0], drive.Shape()[1]
	// each gives a neuron's loss as softplus(sign × drive), where sign is -1 if it should fire.
	each := func(in op.Args, term func(row, i int, sign, drive float64)) {
		for row := range rows {
			own := int(in.Floats(len(in) - 1)[2*row])
			for class := range min(own+1, classes-1) {
				i, sign := row*classes+class, 1.0
				if class == own {
					sign = -1
				}
				term(row, i, sign, float64(in.Floats(0)[i]))
			}
		}
	}
	backward := op.Op{Kind: "list loss'", Shape: drive.Shape(), Run: func(out []float32, in op.Args) {
		clear(out)
		each(in, func(row, i int, sign, v float64) { out[i] = in.Floats(1)[row] * float32(sign/(1+math.Exp(-sign*v))) })
	}}
	return op.Op{
		Kind: "list loss", Shape: tensor.Shape{rows}, Fixed: 1,
		Run: func(out []float32, in op.Args) {
			clear(out)
			each(in, func(row, _ int, sign, v float64) {
				out[row] += float32(max(sign*v, 0) + math.Log1p(math.Exp(-math.Abs(v))))
			})
		},
		Diff: func(in G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{backward.Apply(in[0], dy, in[1])} },
	}.Apply(drive, targets)
}

// Calibrate implements train.Calibrator. Before training it fits the scale, unless the model has one,
// and after training it shortens the rules.
func (m *Model) Calibrate(d data.Dataset) error {
	const mostRows = 10000
	rows, classes, err := m.read(data.Sample(d, mostRows))
	if err != nil {
		return err
	}
	if !m.scale.fitted() {
		m.scale.fit(rows)
		return nil
	}
	m.shorten(rows, classes)
	return nil
}

// read returns d's rows, and their classes as indices into the model's.
func (m *Model) read(d data.Dataset) (rows [][]float32, classes []int, err error) {
	for i := range d.Len() {
		var f graph.Features
		img, err := d.Image(i)
		if err == nil {
			err = m.Encode(img, &f)
		}
		label := d.Label(i)
		if err != nil {
			return nil, nil, data.Blame(label.Name, err)
		}
		if label.Class >= 0 {
			rows, classes = append(rows, f.Floats), append(classes, slices.Index(m.Classes, d.Classes()[label.Class]))
		}
	}
	if rows == nil {
		return nil, nil, errors.New("no row has a class")
	}
	return rows, classes, nil
}

// Prune implements train.Pruner. It also sharpens the circuit, by the same factor at each step.
func (m *Model) Prune(free []*layers.Param, step, steps int) map[*layers.Param][]int {
	m.Dendrite.Prune(free, step, steps)
	m.sharpness.Data()[0] = float32(math.Pow(m.Settings.Sharpness, float64(step+1)/float64(steps)))
	clear(m.omitted.Data()) // which was for other weights
	return nil
}
