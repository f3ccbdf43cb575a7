package lrc

import (
	"fmt"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/cnn"
	"github.com/striate/striate/internal/modelfile"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
)

// ends are what both models have: package cnn's front end, and a dense classifier.
type ends struct {
	Classes    []string
	Classifier *layers.Dense

	front cnn.Settings
	input graph.Input
}

func square(size int, fit string) cnn.Settings {
	s := cnn.Defaults()
	s.Size, s.Fit = size, fit
	return s
}

func newEnds(name string, s cnn.Settings, classes []string, r *rand.Rand, features int) (ends, error) {
	if len(classes) < 2 {
		return ends{}, fmt.Errorf("%s needs two classes or more, and has %q", name, classes)
	}
	classifier := layers.NewDense("classifier", r, len(classes), false, features)
	clear(classifier.W[0].Data()) // so that training starts from even odds
	return ends{Classes: classes, Classifier: classifier, front: s}, nil
}

// Encode resizes the image: [3, Size, Size] bytes.
func (e ends) Encode(img *data.Image, f *graph.Features) error { return e.front.Encode(img, f) }

// pixels returns the images, [images, Size, Size, 3], from -2 to 2.
func (e ends) pixels(p *graph.Pass) *G.Node {
	size := e.front.Size
	scale, shift := []float32{1. / 64, 1. / 64, 1. / 64}, []float32{-2, -2, -2}
	return op.Pixels(p.Bytes("pixels", 3, size, size), scale, shift)
}

func (e ends) classify(x *G.Node) *G.Node { return layers.Named("classifier", e.Classifier.Apply(x)) }

// fill gives params the file's weights, and the classifier too if the file has its classes.
func (e ends) fill(f *graph.File, params []*layers.Param) error {
	if _, err := f.Model(); err != nil {
		return err
	}
	if f.Knows(e.Classes) {
		params = slices.Concat(params, e.Classifier.Params())
	}
	return f.Get(params)
}

// load reads a model file or a run folder.
func load[S any, M graph.Model](path, name string, build func(S, []string, uint64) (M, error)) (m M, err error) {
	f, err := graph.ReadFile(path)
	if err != nil {
		return m, err
	}
	return modelfile.Restore(f, name, *new(S), build)
}
