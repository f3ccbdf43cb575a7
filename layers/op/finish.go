package op

import (
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/kernel"
)

// A Finish is what an op does to its sums z before it stores them: Act(z Scale + Bias + Residual). Scale and Bias have
// a number for each channel. Any node may be nil.
type Finish struct {
	Scale, Bias, Residual *G.Node
	Act                   Activation
}

// nodes lists those that there are, as an op takes them for inputs.
func (f Finish) nodes() G.Nodes {
	return slices.DeleteFunc(G.Nodes{f.Scale, f.Bias, f.Residual}, func(x *G.Node) bool { return x == nil })
}

// unpack is the inverse of nodes, for inputs that start with those. What f lacks is zero.
func unpack[T any](f Finish, in []T) (scale, bias, residual T) {
	if f.Scale != nil {
		scale, in = in[0], in[1:]
	}
	if f.Bias != nil {
		bias, in = in[0], in[1:]
	}
	if f.Residual != nil {
		residual = in[0]
	}
	return scale, bias, residual
}

// values is the finish as the kernels take it, from inputs that start with its nodes.
func (f Finish) values(in Args) kernel.Finish {
	floats := func(t *tensor.Dense) []float32 {
		if t == nil {
			return nil
		}
		return Args{t}.Floats(0)
	}
	scale, bias, residual := unpack(f, in)
	return kernel.Finish{Scale: floats(scale), Bias: floats(bias), Addend: floats(residual), Rectify: f.Act == ReLU}
}

// linear is f without its activation.
func (f Finish) linear() Finish {
	f.Act = Identity
	return f
}

// fits reports whether f can finish sums of this shape.
func (f Finish) fits(shape tensor.Shape) bool {
	perChannel := func(x *G.Node) bool { return x == nil || size(x) == shape[len(shape)-1] }
	return perChannel(f.Scale) && perChannel(f.Bias) && (f.Residual == nil || slices.Equal(f.Residual.Shape(), shape))
}
