package lrc

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/layers"
)

// CNNName is that of a [CNN], in files and on the command line.
const CNNName = "lrc-cnn"

// CNNSettings shape a [CNN].
type CNNSettings struct {
	Size     int    `json:"size" range:"0 512" help:"side that images are resized to, from 16; 0: their own, to 64"`
	Fit      string `json:"fit" oneof:"pad crop stretch" help:"how an image is made square: pad, crop or stretch"`
	Widths   []int  `json:"widths" range:"1 1024" help:"channels of each 3x3 convolution; 1, 2 and the last pool"`
	Skips    []int  `json:"skips" range:"1 16" help:"the convolutions, from 1, that have a long-range skip"`
	Dilation int    `json:"dilation" range:"0 64" help:"of the skips; 0 reaches just past the receptive field"`
	Groups   int    `json:"groups" range:"0 1024" help:"a skip joins channels within a group; 0 takes the most"`
}

// CNNDefaults returns four convolutions, the third with a sparse skip.
func CNNDefaults() CNNSettings {
	return CNNSettings{Fit: "pad", Widths: []int{32, 64, 64, 128}, Skips: []int{3}}
}

// largest is the most that the size is chosen to be.
const largest = 64

// Suit chooses the size, if it is 0, from d's images.
func (s *CNNSettings) Suit(d data.Dataset) error {
	front := square(s.Size, s.Fit)
	err := front.Suit(d)
	s.Size = cmp.Or(s.Size, min(front.Size, largest))
	return err
}

// Check reports the first setting that cannot work.
func (s CNNSettings) Check() error {
	if err := cmp.Or(settings.Check(s), square(s.Size, s.Fit).Check()); err != nil {
		return err
	} else if len(s.Widths) == 0 {
		return errors.New("setting widths: there must be a convolution")
	}
	for _, n := range s.Skips {
		if n > len(s.Widths) {
			return fmt.Errorf("setting skips: %d is past the last convolution, %d", n, len(s.Widths))
		} else if in, out := s.inputs(n-1), s.Widths[n-1]; s.Groups > 0 && (in%s.Groups != 0 || out%s.Groups != 0) {
			return fmt.Errorf("setting groups: convolution %d's %d input and %d output channels "+
				"do not fall into %d groups", n, in, out, s.Groups)
		}
	}
	return nil
}

// inputs is the channels that convolution i, from 0, is given.
func (s CNNSettings) inputs(i int) int {
	if i == 0 {
		return 3
	}
	return s.Widths[i-1]
}

// groups is the setting or, for 0, the greatest common divisor of convolution i's channels.
func (s CNNSettings) groups(i int) int {
	a, b := s.inputs(i), s.Widths[i]
	for b != 0 {
		a, b = b, a%b
	}
	return cmp.Or(s.Groups, a)
}

// features is the number that the classifier is given.
func (s CNNSettings) features() int {
	side := cmp.Or(s.Size, largest) >> min(len(s.Widths), 3)
	return side * side * s.inputs(len(s.Widths))
}

// FewestWeights implements [graph.Sized].
func (s CNNSettings) FewestWeights(_ string, classes int) int64 {
	n := int64(classes) * int64(s.features())
	for i, width := range s.Widths {
		n += 9 * int64(s.inputs(i)) * int64(width)
	}
	return n
}

// A CNN is a few convolutions, each with batch norm and ReLU, and a dense classifier.
// Some are [layers.LongRange].
type CNN struct {
	Settings CNNSettings
	ends

	blocks []block
}

var (
	_ graph.Checker     = CNNSettings{}
	_ graph.Sized       = CNNSettings{}
	_ graph.Suiter      = (*CNNSettings)(nil)
	_ graph.Initialiser = (*CNN)(nil)
)

type block struct {
	convolution
	pooled bool
}

type convolution interface {
	Params() []*layers.Param
	Apply(x *G.Node, training bool) *G.Node
}

var window, pool = layers.Window{Size: 3, Pad: 1}, layers.Window{Size: 2, Stride: 2}

// NewCNN returns an untrained network. A size of 0 is taken as 64.
func NewCNN(s CNNSettings, classes []string, seed uint64) (*CNN, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	s.Size = cmp.Or(s.Size, largest)
	r, field := rand.New(rand.NewPCG(seed, 2021)), layers.Field{Side: 1, Step: 1}
	var blocks []block
	for i, width := range s.Widths {
		path := fmt.Sprint("conv", i+1)
		c := layers.NewConv(path, r, s.inputs(i), width, 1, window)
		c.B, c.Norm, c.Activation = nil, layers.NewBatchNorm(path+"/norm", width), layers.ReLU
		b := block{convolution: c, pooled: i < 2 || i == len(s.Widths)-1}
		if slices.Contains(s.Skips, i+1) {
			side := s.Size / field.Step
			if s.Dilation >= side {
				return nil, fmt.Errorf("setting dilation: %d reaches past all of convolution %d's input, "+
					"which is %d wide", s.Dilation, i+1, side)
			}
			dilation := cmp.Or(s.Dilation, min(field.Beyond(window), side-1))
			b.convolution = layers.NewLongRange(path+"/skip", r, c, dilation, s.groups(i))
		}
		if blocks, field = append(blocks, b), field.After(window); b.pooled {
			field = field.After(pool)
		}
	}
	e, err := newEnds(CNNName, square(s.Size, s.Fit), classes, r, s.features())
	if err != nil {
		return nil, err
	}
	return &CNN{Settings: s, ends: e, blocks: blocks}, nil
}

// Spec implements [graph.Model].
func (m *CNN) Spec() graph.Spec {
	shard := max(1, min(1<<15/(m.Settings.Size*m.Settings.Size), 32))
	return graph.Spec{
		Name: CNNName, Classes: m.Classes, Settings: m.Settings, Readout: graph.Logits, PredictShard: shard,
		Input: &m.input, New: func() (graph.Model, error) { return NewCNN(m.Settings, m.Classes, 0) },
	}
}

// Params implements [graph.Model].
func (m *CNN) Params() []*layers.Param { return append(m.convolutions(), m.Classifier.Params()...) }

func (m *CNN) convolutions() (params []*layers.Param) {
	for _, b := range m.blocks {
		params = append(params, b.Params()...)
	}
	return params
}

// Forward implements [graph.Model].
func (m *CNN) Forward(p *graph.Pass) *G.Node {
	x := m.pixels(p)
	for i, b := range m.blocks {
		if x = b.Apply(x, p.Training); b.pooled {
			x = layers.MaxPool(x, pool)
		}
		x = layers.Named(fmt.Sprint("conv", i+1), x)
	}
	return m.classify(layers.Flatten(x))
}

// Init takes the weights of a model file. A skip that it lacks stays silent and,
// if it has other classes, the classifier stays as it is.
func (m *CNN) Init(f *graph.File) error {
	return m.fill(f, slices.DeleteFunc(m.convolutions(), func(p *layers.Param) bool {
		_, saved := f.Tensors[p.Path]
		return !saved && strings.Contains(p.Path, "/skip/")
	}))
}

// LoadCNN reads a [CNN]'s file or run folder.
func LoadCNN(path string) (*CNN, error) { return load(path, CNNName, NewCNN) }
