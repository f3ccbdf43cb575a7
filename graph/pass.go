package graph

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/layers/op"
)

// Shape is all that the graph for a batch depends on.
type Shape struct {
	Batch  int // images
	Floats int // the longest Features.Floats among them
}

// ShapeOf returns the shape of a batch.
func ShapeOf(batch []*Features) Shape {
	s := Shape{Batch: len(batch)}
	for _, f := range batch {
		s.Floats = max(s.Floats, len(f.Floats))
	}
	return s
}

// A Pass is a graph for batches of one shape. A model takes its inputs from it
// in the order in which its front end wrote them.
type Pass struct {
	Graph    *G.ExprGraph
	Shape    Shape
	Training bool
	Inputs   G.Nodes
	// Questions are what a model learns in training, beside its outputs.
	Questions []Question
	seeds     []float32
	floats    int // taken so far, from each image
}

// A Question adds a cross-entropy to each image's loss.
type Question struct {
	Logits *G.Node // [batch, classes]
	Class  *G.Node // [batch, 1]: the right one, or -1 to learn nothing from this image
}

// NewPass returns an empty graph.
func NewPass(shape Shape, training bool) *Pass {
	return &Pass{Graph: G.NewGraph(), Shape: shape, Training: training, seeds: make([]float32, shape.Batch)}
}

// Floats returns the next stretch of each image's floats, as [batch, shape...].
func (p *Pass) Floats(name string, shape ...int) *G.Node {
	p.floats += tensor.ProdInts(shape)
	return p.input(name, tensor.Float32, shape)
}

// FloatsLeft is the length of what Floats has not yet taken.
func (p *Pass) FloatsLeft() int { return p.Shape.Floats - p.floats }

// Bytes returns the next stretch of each image's bytes, as [batch, shape...].
func (p *Pass) Bytes(name string, shape ...int) *G.Node { return p.input(name, tensor.Uint8, shape) }

func (p *Pass) input(name string, of tensor.Dtype, shape []int) *G.Node {
	t := tensor.New(tensor.Of(of), tensor.WithShape(append([]int{p.Shape.Batch}, shape...)...))
	x := op.Input(p.Graph, name, t)
	p.Inputs = append(p.Inputs, x)
	return x
}

// Seeds returns a random number for each image, [batch], which training draws
// anew at each step from the run's seed. It is nil outside training.
func (p *Pass) Seeds() *G.Node {
	if !p.Training {
		return nil
	}
	return op.Input(p.Graph, "seeds", op.Tensor(p.seeds, p.Shape.Batch))
}

// Load copies a batch into the inputs.
func (p *Pass) Load(batch []*Features) {
	for i, f := range batch {
		bytes, floats := f.Bytes, f.Floats
		for _, x := range p.Inputs {
			t := x.Value().(*tensor.Dense)
			if n := t.Size() / p.Shape.Batch; t.Dtype() == tensor.Uint8 {
				bytes = take(t.Uint8s()[i*n:][:n], bytes)
			} else {
				floats = take(t.Float32s()[i*n:][:n], floats)
			}
		}
	}
}

// take fills dst from the start of src, then with zeros, and returns the rest of src.
func take[T any](dst, src []T) []T {
	n := copy(dst, src)
	clear(dst[n:])
	return src[n:]
}
