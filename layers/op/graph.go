package op

import (
	"fmt"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// The tensor pool can deadlock when several goroutines use it.
func init() { tensor.DontUsePool() }

// Tensor wraps data without copying it.
func Tensor(data []float32, shape ...int) *tensor.Dense {
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data))
}

// Zeros returns a new float32 tensor.
func Zeros(shape ...int) *tensor.Dense {
	return Tensor(make([]float32, tensor.Shape(shape).TotalSize()), shape...)
}

// dense returns v with its elements in order.
func dense(v G.Value) *tensor.Dense {
	if t, ok := v.(*tensor.Dense); ok {
		return t.Materialize().(*tensor.Dense)
	}
	return Tensor([]float32{v.Data().(float32)}, 1)
}

// Input returns the node of g that has this name and shares t's memory.
func Input(g *G.ExprGraph, name string, t *tensor.Dense) *G.Node {
	return G.NewTensor(g, t.Dtype(), t.Dims(), G.WithShape(t.Shape()...), G.WithName(name), G.WithValue(t))
}

// Constant returns a fixed tensor. Gorgonia's own are merged when they print alike.
func Constant(g *G.ExprGraph, data []float32, shape ...int) *G.Node {
	return Input(g, fmt.Sprint("constant ", ids.Add(1)), Tensor(data, shape...))
}

// Children returns the inputs of x, in order.
func Children(x *G.Node) G.Nodes {
	var in G.Nodes
	for nodes := x.Graph().From(x.ID()); nodes.Next(); {
		in = append(in, nodes.Node().(*G.Node))
	}
	return in
}

// Sorted returns the outputs and all that they depend on, inputs first.
func Sorted(outputs ...*G.Node) G.Nodes {
	var order G.Nodes
	seen := map[*G.Node]bool{}
	var visit func(nodes G.Nodes)
	visit = func(nodes G.Nodes) {
		for _, x := range nodes {
			if !seen[x] {
				seen[x] = true
				visit(Children(x))
				order = append(order, x)
			}
		}
	}
	visit(outputs)
	return order
}

// size is the number of x's elements.
func size(x *G.Node) int { return x.Shape().TotalSize() }

// last is the length of x's last axis.
func last(x *G.Node) int { return x.Shape()[x.Dims()-1] }

// widened is x's shape with another length for the last axis.
func widened(x *G.Node, n int) tensor.Shape { return append(x.Shape().Clone()[:x.Dims()-1], n) }

// rowsOf is the number of rows, along the last axis, in x.
func rowsOf(x *G.Node) int { return size(x) / last(x) }
