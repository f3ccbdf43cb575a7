// Package onnx builds ONNX models from expressions, such as x.Sub(mean).Div(2).
// An op.Op says its ONNX form with them, and so does a graph.Exportable model.
//
// It uses the standard operators of opset 18. Misuse is a programming error, and panics.
package onnx

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
)

// opset is the version of the operators, that of ONNX 1.13.
const opset = 18

// A Type is that of a tensor's elements.
type Type int

// The types, by their numbers in onnx.proto.
const (
	Float  Type = 1
	Uint8  Type = 2
	Int32  Type = 6
	Int64  Type = 7
	Bool   Type = 9
	Double Type = 11
)

// A Graph is a model being built. Its zero value is ready.
type Graph struct {
	// Channel, if it is 1, 2 or 3, is the only one of the input that [Graph.Images] shows, as grey.
	Channel int
	// Opset, if it is set, is an older version to declare. The graph must keep to its operators.
	Opset int

	body      message            // of the graph or subgraph that takes new nodes
	constants message            // all belong to the outermost graph
	unused    map[string]message // constants that no node has taken yet. ONNX Runtime would warn of them
	images    Value
	literals  map[string]Value
	taken     map[string]int
}

// A Value is a tensor in a [Graph].
type Value struct {
	g    *Graph
	name string
	of   Type
}

// Graph returns the graph that x is in.
func (x Value) Graph() *Graph { return x.g }

// Exists reports whether x is other than the zero Value.
func (x Value) Exists() bool { return x.g != nil }

// fresh returns a value with a new name. The slash keeps it from the model's inputs and outputs.
func (g *Graph) fresh(name string, of Type) Value {
	if g.taken == nil {
		g.taken = map[string]int{}
	}
	g.taken[name]++
	if g.taken[name] > 1 {
		return g.fresh(fmt.Sprint(name, "_", g.taken[name]), of)
	}
	return Value{g, "/" + name, of}
}

// Input declares one of the model's inputs. Each length is a number, or is free: a name or nil.
func (g *Graph) Input(name string, of Type, shape ...any) Value {
	x := Value{g, name, of}
	g.body = g.body.bytes(graphInput, x.info(shape, true))
	return x
}

// Output declares x as one of the model's outputs.
func (g *Graph) Output(name string, x Value, shape ...any) {
	out := Value{g, name, x.of}
	g.node("Identity", []Value{out}, x)
	g.body = g.body.bytes(graphOutput, out.info(shape, true))
}

// Weights returns a named constant.
func (g *Graph) Weights(name string, data []float32, shape ...int) Value {
	raw, _ := binary.Append(nil, binary.LittleEndian, data)
	return g.constant(name, Float, raw, shape)
}

func (g *Graph) constant(name string, of Type, raw []byte, shape []int) Value {
	x := g.fresh(name, of)
	if g.unused == nil {
		g.unused = map[string]message{}
	}
	g.unused[x.name] = x.tensor(shape, raw)
	return x
}

// use returns the name of a node's input. A constant enters the file at its first use.
func (g *Graph) use(x Value) string {
	if tensor, is := g.unused[x.name]; is {
		g.constants = g.constants.bytes(graphInitializer, tensor)
		delete(g.unused, x.name)
	}
	return x.name
}

// Const returns numbers as a constant of any type. Without a shape it is a scalar.
func Const[T int | float32 | float64](g *Graph, of Type, data []T, shape ...int) Value {
	var raw []byte
	for _, v := range data {
		switch of {
		case Float:
			raw, _ = binary.Append(raw, binary.LittleEndian, float32(v))
		case Double:
			raw, _ = binary.Append(raw, binary.LittleEndian, float64(v))
		case Int64:
			raw = binary.LittleEndian.AppendUint64(raw, uint64(int64(v)))
		case Int32:
			raw = binary.LittleEndian.AppendUint32(raw, uint32(int32(v)))
		default:
			raw = append(raw, uint8(v))
		}
	}
	key := fmt.Sprint(of, shape, string(raw))
	if g.literals == nil {
		g.literals = map[string]Value{}
	}
	if _, ok := g.literals[key]; !ok {
		g.literals[key] = g.constant("constant", of, raw, shape)
	}
	return g.literals[key]
}

// Of returns x, a Value or a Go number, as a Value. A number becomes a scalar of the given type.
func (g *Graph) Of(of Type, x any) Value {
	switch x := x.(type) {
	case Value:
		return x
	case int:
		return Const(g, of, []int{x})
	case float32:
		return Const(g, of, []float32{x})
	case float64:
		return Const(g, of, []float64{x})
	}
	panic(fmt.Sprintf("onnx: %T is not a number", x))
}

// List returns ints and Int64 scalars as one vector, such as a shape.
func (g *Graph) List(items ...any) Value {
	var numbers []int
	for _, item := range items {
		if n, ok := item.(int); ok {
			numbers = append(numbers, n)
		}
	}
	if len(numbers) == len(items) {
		return Const(g, Int64, numbers, len(numbers))
	}
	parts := make([]Value, len(items))
	for i, item := range items {
		if n, ok := item.(int); ok {
			parts[i] = g.List(n)
		} else {
			parts[i] = item.(Value).Unsqueeze(0)
		}
	}
	return Concat(0, parts...)
}

// Zeros returns a tensor of zeros, whose lengths are as in [Graph.List].
func (g *Graph) Zeros(of Type, shape ...any) Value { return g.Of(of, 0).Op("Expand", g.List(shape...)) }

// Encode returns the model's file.
func (g *Graph) Encode(name string, metadata map[string]string) []byte {
	const irVersion = 8 // the least that has the opset
	model := message{}.int(modelIRVersion, irVersion).text(modelProducer, "striate").
		bytes(modelOpset, message{}.int(opsetVersion, cmp.Or(g.Opset, opset))).
		bytes(modelGraph, slices.Concat(g.body, g.constants).text(graphName, name))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		model = model.bytes(modelMetadata, message{}.text(entryKey, key).text(entryValue, metadata[key]))
	}
	return model
}
