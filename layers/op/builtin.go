package op

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/layers/op/onnx"
)

// A builtin is what we know of one of gorgonia's own ops.
type builtin struct {
	onnx translation
	run  func(out []float32, in Args) // for a [Machine]; nil leaves it to gorgonia

	approximate func(out []float32, in Args) // if not nil, takes run's place under [Arena.Approximate]
}

// A translation gives the node x in ONNX, from its inputs there.
type translation func(x *G.Node, in []onnx.Value) onnx.Value

// builtins is keyed by the names that the ops print, up to any bracket, since gorgonia exports neither their types nor
// their fields. After an operator, true means that it gives numbers and not bools.
var builtins = map[string]builtin{
	"+ false": {onnx: binaryONNX("Add"), run: add},
	"- false": {onnx: binaryONNX("Sub"), run: binaryRun(vek32.Sub_Into)},
	"⊙ false": {onnx: binaryONNX("Mul"), run: binaryRun(vek32.Mul_Into)},
	"÷ false": {onnx: binaryONNX("Div"), run: divide},
	"^ false": {onnx: binaryONNX("Pow")},
	"< true":  {onnx: binaryONNX("Less")},
	"> true":  {onnx: binaryONNX("Greater")},
	"<= true": {onnx: binaryONNX("LessOrEqual")},
	">= true": {onnx: binaryONNX("GreaterOrEqual")},
	"== true": {onnx: binaryONNX("Equal")},

	"abs":      {onnx: unaryONNX("Abs"), run: func(out []float32, in Args) { vek32.Abs_Into(out, in.Floats(0)) }},
	"neg":      {onnx: unaryONNX("Neg"), run: func(out []float32, in Args) { vek32.Neg_Into(out, in.Floats(0)) }},
	"exp":      {onnx: unaryONNX("Exp"), run: unaryRun(math.Exp), approximate: vectorExp},
	"ln":       {onnx: unaryONNX("Log"), run: unaryRun(math.Log)},
	"sqrt":     {onnx: unaryONNX("Sqrt"), run: unaryRun(math.Sqrt)},
	"sign":     {onnx: unaryONNX("Sign"), run: sign},
	"ceil":     {onnx: unaryONNX("Ceil")},
	"cos":      {onnx: unaryONNX("Cos")},
	"floor":    {onnx: unaryONNX("Floor")},
	"inv":      {onnx: unaryONNX("Reciprocal")},
	"sigmoid":  {onnx: sigmoidONNX, approximate: vectorSigmoid},
	"sin":      {onnx: unaryONNX("Sin")},
	"softplus": {onnx: unaryONNX("Softplus")},
	"tanh":     {onnx: unaryONNX("Tanh")},

	"square": {onnx: func(_ *G.Node, in []onnx.Value) onnx.Value { return in[0].Square() }, run: square},
	"log1p":  {onnx: func(_ *G.Node, in []onnx.Value) onnx.Value { return in[0].Add(1).Log() }},
	"expm1":  {onnx: func(_ *G.Node, in []onnx.Value) onnx.Value { return in[0].Op("Exp").Sub(1) }},

	"A × B":    {onnx: func(_ *G.Node, in []onnx.Value) onnx.Value { return in[0].MatMul(in[1]) }},
	"Aᵀ":       {onnx: func(x *G.Node, in []onnx.Value) onnx.Value { return in[0].Transpose(axesOf(x)...) }},
	"Σ":        {onnx: func(x *G.Node, in []onnx.Value) onnx.Value { return in[0].Sum(axesOf(x)...) }},
	"MaxAlong": {onnx: func(x *G.Node, in []onnx.Value) onnx.Value { return in[0].Greatest(axesOf(x)...) }},
	"Concat":   {onnx: func(x *G.Node, in []onnx.Value) onnx.Value { return onnx.Concat(axesOf(x)[0], in...) }},
}

// builtinOf returns the row for x's op, which is empty unless it is one of gorgonia's that we know.
func builtinOf(x *G.Node) builtin {
	if _, ours := Of(x); ours {
		return builtin{}
	}
	name := x.Op().String()
	if i := strings.IndexAny(name, "[{("); i >= 0 {
		name = name[:i]
	}
	return builtins[name]
}

// axesOf reads the numbers that x's op prints, as in Σ[2] and Aᵀ{0, 2, 1}.
func axesOf(x *G.Node) (axes []int) {
	for _, digits := range regexp.MustCompile(`\d+`).FindAllString(x.Op().String(), -1) {
		axis, _ := strconv.Atoi(digits)
		axes = append(axes, axis)
	}
	return axes
}

func unaryONNX(kind string) translation {
	return func(_ *G.Node, in []onnx.Value) onnx.Value { return in[0].Op(kind) }
}

// sigmoidONNX is 1 / (1 + exp(-x)). ONNX Runtime's own is only right to about 10⁻⁷, which is too coarse for a graph
// that goes on to divide by a sum of small values, as for the moments of an empty mask.
func sigmoidONNX(_ *G.Node, in []onnx.Value) onnx.Value {
	return in[0].Op("Neg").Op("Exp").Add(1).Op("Reciprocal")
}

func binaryONNX(kind string) translation {
	return func(x *G.Node, in []onnx.Value) onnx.Value {
		for i, operand := range Children(x) {
			if operand.Dims() > 0 && operand.Dims() != x.Dims() { // gorgonia takes [N] for [N, 1]
				in[i] = in[i].Batched(x.Shape()...)
			}
		}
		return in[0].Op(kind, in[1]).Cast(onnx.Float)
	}
}

func unaryRun(f func(float64) float64) func([]float32, Args) {
	return func(out []float32, in Args) {
		for i, x := range in.Floats(0) {
			out[i] = float32(f(float64(x)))
		}
	}
}

func binaryRun(f func(dst, x, y []float32) []float32) func([]float32, Args) {
	return func(out []float32, in Args) { f(out, in.Floats(0), in.Floats(1)) }
}

// vectorExp is flat below -60, as the kernels' sigmoid is. Vek's exp is wrong where its result would be subnormal.
func vectorExp(out []float32, in Args) {
	vek32.Exp_Inplace(vek32.MaximumNumber_Into(out, in.Floats(0), -60))
}

func vectorSigmoid(out []float32, in Args) { flat(kernel.Rows.Affine, Sigmoid, out, in.Floats(0), nil) }

// add takes all cores if it has several tasks' work.
func add(out []float32, in Args) {
	if len(out) >= 4*leastTask {
		flat(kernel.Rows.Affine, Identity, out, in.Floats(0), in.Floats(1))
		return
	}
	vek32.Add_Into(out, in.Floats(0), in.Floats(1))
}

// divide is exact, where vek's is approximate.
func divide(out []float32, in Args) {
	x, y := in.Floats(0), in.Floats(1)
	for i := range out {
		out[i] = x[i] / y[i]
	}
}

func square(out []float32, in Args) { vek32.Mul_Into(out, in.Floats(0), in.Floats(0)) }

// sign clamps a product: any normal number times the largest is past 1.
func sign(out []float32, in Args) {
	vek32.MulNumber_Into(out, in.Floats(0), math.MaxFloat32)
	vek32.MinimumNumber_Inplace(out, 1)
	vek32.MaximumNumber_Inplace(out, -1)
}
