package export

import (
	"slices"

	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/onnx"
)

// A step is one op of a model's graph, to be written in ONNX. In its shapes,
// the first length of whatever belongs to the images stands for any batch's.
type step struct {
	in     []onnx.Value
	shapes []tensor.Shape // of in
	shape  tensor.Shape   // of the result
	ints   []int          // op.Op's Ints, or the numbers that one of gorgonia's ops prints
}

// translations has a row for each op that can depend on the image: ours by its
// Kind, and gorgonia's by the name that it prints. Other files add theirs in init.
var translations = map[string]func(s step) onnx.Value{
	"+ false": pairwise("Add"),
	"- false": pairwise("Sub"),
	"⊙ false": pairwise("Mul"),
	"÷ false": pairwise("Div"),
	"^ false": pairwise("Pow"),
	"< true":  pairwise("Less"),
	"> true":  pairwise("Greater"),
	"<= true": pairwise("LessOrEqual"),
	">= true": pairwise("GreaterOrEqual"),
	"== true": pairwise("Equal"),

	"abs":     unary("Abs"),
	"ceil":    unary("Ceil"),
	"cos":     unary("Cos"),
	"exp":     unary("Exp"),
	"floor":   unary("Floor"),
	"inv":     unary("Reciprocal"),
	"ln":      unary("Log"),
	"neg":     unary("Neg"),
	"sigmoid": unary("Sigmoid"),
	"sign":    unary("Sign"),
	"sin":     unary("Sin"),
	"softmax": unary("Softmax"),
	"sqrt":    unary("Sqrt"),
	"tanh":    unary("Tanh"),
	"square":  func(s step) onnx.Value { return s.in[0].Square() },

	// Gorgonia puts these in place of log(sigmoid(x)), log(1 + x) and exp(x) - 1.
	"softplus": unary("Softplus"),
	"log1p":    func(s step) onnx.Value { return s.in[0].Add(1).Log() },
	"expm1":    func(s step) onnx.Value { return s.in[0].Op("Exp").Sub(1) },

	"Σ":       func(s step) onnx.Value { return s.in[0].Sum(s.ints...) },
	"Aᵀ":      func(s step) onnx.Value { return s.in[0].Transpose(s.ints...) },
	"reshape": func(s step) onnx.Value { return batched(s.in[0], s.shape...) },
	"columns": func(s step) onnx.Value { return s.in[0].Slice(-1, s.ints[0], s.ints[1]) },
	"weigh":   func(s step) onnx.Value { return batched(s.in[0].Unsqueeze(1).MatMul(s.in[1]), s.shape...) },
	"repeat":  func(s step) onnx.Value { return s.in[0].Unsqueeze(1).Op("Expand", []int{1, s.shape[1], 1}) },
	"concat":  concat,
	"linear":  linear,
	"lookup":  lookup,
}

// batched reshapes x, leaving the first length to follow the batch.
func batched(x onnx.Value, shape ...int) onnx.Value {
	return x.Op("Reshape", append([]int{-1}, shape[1:]...))
}

// rows is input i with the result's leading axes. Our ops see only rows of numbers, whatever their shapes.
func (s step) rows(i int) onnx.Value {
	from, to := s.shapes[i], s.shape.Clone()
	if to[len(to)-1] = from[len(from)-1]; slices.Equal(from, to) {
		return s.in[i]
	}
	return batched(s.in[i], to...)
}

func unary(kind string) func(step) onnx.Value {
	return func(s step) onnx.Value { return s.in[0].Op(kind) }
}

func pairwise(kind string) func(step) onnx.Value {
	return func(s step) onnx.Value {
		for i, shape := range s.shapes {
			if len(shape) > 0 && len(shape) != len(s.shape) { // gorgonia takes [N] for [N, 1]
				s.in[i] = batched(s.in[i], s.shape...)
			}
		}
		return s.in[0].Op(kind, s.in[1]).Cast(onnx.Float)
	}
}

func concat(s step) onnx.Value {
	parts := make([]onnx.Value, len(s.in))
	for i := range parts {
		parts[i] = s.rows(i)
	}
	return onnx.Concat(-1, parts...)
}

func linear(s step) onnx.Value {
	terms, rectify, width := s.ints[0], s.ints[1] == 1, s.shape[len(s.shape)-1]
	y := s.in[0].MatMul(s.in[terms])
	for i := 1; i < terms; i++ {
		y = y.Add(s.rows(i).MatMul(s.in[terms+i]))
	}
	if len(s.in) > 2*terms {
		bias, size := s.in[2*terms], s.shapes[2*terms].TotalSize()
		if size > width { // each of its rows serves a run of the result's
			y = batched(batched(y, -1, s.shape.TotalSize()/size, width).Add(batched(bias, -1, 1, width)), s.shape...)
		} else {
			y = y.Add(bias)
		}
	}
	if rectify {
		return y.Op("Relu")
	}
	return y
}

// lookup gathers each plane's responses with a patch's pixels side by side, and
// sums them. They are a hundred times the size of the codes, so it takes an image at a time.
func lookup(s step) onnx.Value {
	side, blocks, width := s.ints[0], s.ints[1:], s.shape[2]
	codes, tables := s.in[1].Op("Flatten"), make([]onnx.Value, len(blocks))
	for i := range tables {
		tables[i] = s.in[0].Slice(1, i*width, (i+1)*width)
	}
	return batched(codes.Dim(0).Map(func(n onnx.Value) []onnx.Value {
		image, sum, start := codes.At(0, n).Cast(onnx.Int32), codes.Graph().Of(onnx.Float, 0), 0
		for i, b := range blocks {
			end := start + side*b*side*b
			patches := image.Slice(0, start, end).Reshape(side, b, side, b).Transpose(1, 3, 0, 2).Reshape(b*b, side*side)
			sum, start = sum.Add(tables[i].At(0, patches).Sum(0)), end
		}
		return []onnx.Value{sum}
	})[0], s.shape...)
}
