package graph

import (
	"fmt"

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
		if f != nil {
			s.Floats = max(s.Floats, len(f.Floats))
		}
	}
	return s
}

// A Pass is a graph for batches of one shape. A model takes its inputs from it in the order in which its
// front end wrote them, and must take exactly what was written.
type Pass struct {
	Graph    *G.ExprGraph
	Shape    Shape
	Training bool
	Inputs   G.Nodes // those that are filled from the features

	// In training, a model may add to each image's loss. If it has no classes, these are the whole of it.
	Losses    G.Nodes // each is [batch]
	Questions []Question

	bytes, floats  int // taken from each image, before any tail
	tailItem       int // floats in each item of the tail; 0 if there is none
	targets, seeds []float32
	fed            G.Nodes
}

// A Question adds a cross-entropy to each image's loss.
type Question struct {
	Logits *G.Node // [batch, classes]
	Class  *G.Node // [batch, 1]: the right one, or -1 to learn nothing from this image
}

// NewPass returns an empty graph. A [Program] makes its own.
func NewPass(shape Shape, training bool) *Pass {
	return &Pass{
		Graph: G.NewGraph(), Shape: shape, Training: training,
		targets: make([]float32, 2*shape.Batch), seeds: make([]float32, shape.Batch),
	}
}

// Bytes returns the next stretch of each image's bytes, as [batch, shape...].
func (p *Pass) Bytes(name string, shape ...int) *G.Node {
	p.bytes += tensor.ProdInts(shape)
	return p.input(name, tensor.Uint8, shape)
}

// Floats returns the next stretch of each image's floats, as [batch, shape...].
func (p *Pass) Floats(name string, shape ...int) *G.Node {
	p.checkNoTail(name)
	p.floats += tensor.ProdInts(shape)
	return p.input(name, tensor.Float32, shape)
}

// Tail returns the rest of each image's floats, where their number varies, as [batch, items, shape...].
// An image with fewer items than the most in its batch is padded with zeros.
func (p *Pass) Tail(name string, shape ...int) *G.Node {
	p.checkNoTail(name)
	p.tailItem = tensor.Shape(append([]int{1}, shape...)).TotalSize()
	items := max(1, (p.Shape.Floats-p.floats)/p.tailItem)
	return p.input(name, tensor.Float32, append([]int{items}, shape...))
}

func (p *Pass) checkNoTail(name string) {
	if p.tailItem > 0 {
		panic(fmt.Sprintf("the input %s comes after Tail, which takes all the floats that are left", name))
	}
}

func (p *Pass) input(name string, of tensor.Dtype, shape []int) *G.Node {
	t := tensor.New(tensor.Of(of), tensor.WithShape(append([]int{p.Shape.Batch}, shape...)...))
	x := op.Input(p.Graph, name, t)
	if p.Inputs.Contains(x) { // gorgonia merges inputs of one name and shape
		panic("two inputs have the name " + name)
	}
	p.Inputs = append(p.Inputs, x)
	return x
}

// Targets returns each image's class and angle, [batch, 2]. It is nil outside training.
func (p *Pass) Targets() *G.Node { return p.inTraining("targets", p.targets, p.Shape.Batch, 2) }

// Seeds returns a random number for each image, [batch], which training draws
// anew at each step from the run's seed. It is nil outside training.
func (p *Pass) Seeds() *G.Node { return p.inTraining("seeds", p.seeds, p.Shape.Batch) }

func (p *Pass) inTraining(name string, values []float32, shape ...int) *G.Node {
	if !p.Training {
		return nil
	}
	x := op.Input(p.Graph, "training/"+name, op.Tensor(values, shape...))
	p.Feed(x)
	return x
}

// Feed tells a [Program] of inputs that will be changed in place between runs, as weights are in training.
func (p *Pass) Feed(inputs ...*G.Node) { p.fed = append(p.fed, inputs...) }

// Check reports features that are not what the graph has taken.
func (p *Pass) Check(f *Features) error {
	rest := len(f.Floats) - p.floats
	fits, tail := rest == 0, ""
	if p.tailItem > 0 {
		fits = rest >= 0 && rest%p.tailItem == 0
	}
	if fits && len(f.Bytes) == p.bytes {
		return nil
	}
	if p.tailItem > 0 {
		tail = fmt.Sprintf(", then a tail in items of %d", p.tailItem)
	}
	return fmt.Errorf("the model's front end wrote %d bytes and %d floats, but Forward reads %d bytes and %d floats%s",
		len(f.Bytes), len(f.Floats), p.bytes, p.floats, tail)
}

// Load copies a batch into the inputs. Nil stands for zeros.
func (p *Pass) Load(batch []*Features) error {
	for i, f := range batch {
		if f == nil {
			f = new(Features)
		} else if err := p.Check(f); err != nil {
			return err
		}
		bytes, floats := f.Bytes, f.Floats
		for _, x := range p.Inputs {
			t := x.Value().(*tensor.Dense)
			n := t.Size() / p.Shape.Batch
			if t.Dtype() == tensor.Uint8 {
				bytes = take(t.Uint8s()[i*n:][:n], bytes)
			} else {
				floats = take(t.Float32s()[i*n:][:n], floats)
			}
		}
		p.targets[2*i], p.targets[2*i+1] = float32(f.Target.Class), float32(f.Target.Angle)
		p.seeds[i] = f.Target.Seed
	}
	return nil
}

// take fills dst from the start of src, then with zeros, and returns the rest of src.
func take[T any](dst, src []T) []T {
	n := copy(dst, src)
	clear(dst[n:])
	return src[n:]
}
