package onnx

import "math"

// Op applies any operator that has one output, with x as its first input. Each
// argument is a Value, a number (a scalar of x's type), an []int (an Int64
// vector), nil (an input left out) or an [Attribute].
func (x Value) Op(kind string, args ...any) Value {
	of := x.of
	switch kind {
	case "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "IsNaN":
		of = Bool
	case "Shape", "Size", "ArgMax", "ArgMin", "NonZero":
		of = Int64
	}
	return x.apply(kind, kind, of, args...)
}

func (x Value) apply(name, kind string, of Type, args ...any) Value {
	y := x.g.fresh(name, of)
	x.g.node(kind, []Value{y}, x, args...)
	return y
}

// Named is x under a name that a viewer shows.
func (x Value) Named(name string) Value { return x.apply(name, "Identity", x.of) }

// Cast converts x's elements. A number becomes an integer by dropping its fraction.
func (x Value) Cast(to Type) Value {
	if to == x.of {
		return x
	}
	return x.apply("Cast", "Cast", to, Attr("to", int(to)))
}

// Add is x + y. Here and below, y is a Value or a number, and shapes broadcast as in NumPy.
func (x Value) Add(y any) Value { return x.Op("Add", y) }

// Sub is x - y.
func (x Value) Sub(y any) Value { return x.Op("Sub", y) }

// Mul is x y.
func (x Value) Mul(y any) Value { return x.Op("Mul", y) }

// Div is x / y. Integers round towards zero, as in Go.
func (x Value) Div(y any) Value { return x.Op("Div", y) }

// Min is the lesser of x and y.
func (x Value) Min(y any) Value { return x.Op("Min", y) }

// Max is the greater of x and y.
func (x Value) Max(y any) Value { return x.Op("Max", y) }

// Square is x².
func (x Value) Square() Value { return x.Mul(x) }

// Abs is |x|.
func (x Value) Abs() Value { return x.Op("Abs") }

// Log is the natural logarithm.
func (x Value) Log() Value { return x.Op("Log") }

// Atan2 is the angle of the point (across, x), from -π/2 to 3π/2.
func (x Value) Atan2(across Value) Value {
	angle := x.Div(across.Abs().Max(1e-30)).Op("Atan")
	return across.Lt(0).Where(angle.Mul(-1).Add(math.Pi), angle)
}

// Eq is x = y.
func (x Value) Eq(y any) Value { return x.Op("Equal", y) }

// Lt is x < y.
func (x Value) Lt(y any) Value { return x.Op("Less", y) }

// Le is x ≤ y.
func (x Value) Le(y any) Value { return x.Op("LessOrEqual", y) }

// Gt is x > y.
func (x Value) Gt(y any) Value { return x.Op("Greater", y) }

// Ge is x ≥ y.
func (x Value) Ge(y any) Value { return x.Op("GreaterOrEqual", y) }

// And is x ∧ y.
func (x Value) And(y Value) Value { return x.Op("And", y) }

// Or is x ∨ y.
func (x Value) Or(y Value) Value { return x.Op("Or", y) }

// Not is ¬x.
func (x Value) Not() Value { return x.Op("Not") }

// Where is yes where x holds, and otherwise no. One of the two may be a number.
func (x Value) Where(yes, no any) Value {
	like, ok := yes.(Value)
	if !ok {
		like = no.(Value)
	}
	return x.apply("Where", "Where", like.of, x.g.Of(like.of, yes), x.g.Of(like.of, no))
}

// MatMul is the matrix product, over the last two axes.
func (x Value) MatMul(y Value) Value { return x.Op("MatMul", y) }

// Sum adds along axes, and drops them. Without axes, it adds everything.
func (x Value) Sum(axes ...int) Value { return x.reduce("ReduceSum", axes) }

// Least is like Sum, for the minimum.
func (x Value) Least(axes ...int) Value { return x.reduce("ReduceMin", axes) }

// Greatest is like Sum, for the maximum.
func (x Value) Greatest(axes ...int) Value { return x.reduce("ReduceMax", axes) }

// Any is like Sum, for whether any Bool holds.
func (x Value) Any(axes ...int) Value { return x.Cast(Int32).Greatest(axes...).Gt(0) }

func (x Value) reduce(kind string, axes []int) Value {
	if len(axes) == 0 {
		return x.Op(kind, Attr("keepdims", 0))
	}
	return x.Op(kind, axes, Attr("keepdims", 0))
}

// Sorted sorts along the last axis, least first.
func (x Value) Sorted() Value {
	sorted := x.g.fresh("TopK", x.of)
	x.g.node("TopK", []Value{sorted, x.g.fresh("order", Int64)}, x, x.g.List(x.Dim(-1)), Attr("largest", 0))
	return sorted
}

// Dim is the length of an axis, as an Int64 scalar.
func (x Value) Dim(axis int) Value { return x.Op("Shape").At(0, axis) }

// Reshape gives x lengths as in [Graph.List]. One may be -1, and 0 keeps the length that was there.
func (x Value) Reshape(shape ...any) Value { return x.Op("Reshape", x.g.List(shape...)) }

// Batched gives x the shape of a node, but for the first length, which follows the size of the batch.
func (x Value) Batched(shape ...int) Value { return x.Op("Reshape", append([]int{-1}, shape[1:]...)) }

// Unsqueeze adds axes of length 1.
func (x Value) Unsqueeze(axes ...int) Value { return x.Op("Unsqueeze", axes) }

// Transpose puts x's axes in the given order.
func (x Value) Transpose(order ...int) Value { return x.Op("Transpose", Attr("perm", order)) }

// At picks along an axis, which the index's own axes replace. The index may be an int.
func (x Value) At(axis int, index any) Value {
	return x.Op("Gather", x.g.Of(Int64, index), Attr("axis", axis))
}

// Slice is from:to along an axis, as in NumPy. Each is an int or an Int64 scalar.
func (x Value) Slice(axis int, from, to any) Value {
	return x.Op("Slice", x.g.List(from), x.g.List(to), []int{axis})
}

// Pad puts fill before and after x along an axis. The amounts are as in Slice.
func (x Value) Pad(axis int, before, after any, fill int) Value {
	return x.Op("Pad", x.g.List(before, after), fill, []int{axis})
}

// Doubled repeats each pixel of [N, C, H, W] in a 2x2 block.
func (x Value) Doubled() Value {
	return x.Op("Resize", nil, Const(x.g, Float, []int{1, 1, 2, 2}, 4),
		Attr("coordinate_transformation_mode", "asymmetric"), Attr("nearest_mode", "floor"))
}

// Range is 0, 1, ... up to the scalar x.
func (x Value) Range() Value { return x.g.Of(x.of, 0).Op("Range", x, 1) }

// Concat joins tensors along an axis.
func Concat(axis int, xs ...Value) Value {
	if len(xs) == 1 {
		return xs[0]
	}
	return xs[0].Op("Concat", append(arguments(xs[1:]), Attr("axis", axis))...)
}

// Stack joins tensors along a new axis.
func Stack(axis int, xs ...Value) Value {
	parts := make([]Value, len(xs))
	for i, x := range xs {
		parts[i] = x.Unsqueeze(axis)
	}
	return Concat(axis, parts...)
}

func arguments(xs []Value) (args []any) {
	for _, x := range xs {
		args = append(args, x)
	}
	return args
}
