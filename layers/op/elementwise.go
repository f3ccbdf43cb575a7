package op

import (
	"math"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"
)

// elementwise holds vector bodies for gorgonia's own ops, by the names that they print.
var elementwise = map[string]func(out []float32, in Args){
	"+ false": binary(vek32.Add_Into),
	"- false": binary(vek32.Sub_Into),
	"⊙ false": binary(vek32.Mul_Into),
	"÷ false": func(out []float32, in Args) { // vek's is approximate
		x, y := in.Floats(0), in.Floats(1)
		for i := range out {
			out[i] = x[i] / y[i]
		}
	},
	"neg":    func(out []float32, in Args) { vek32.Neg_Into(out, in.Floats(0)) },
	"abs":    func(out []float32, in Args) { vek32.Abs_Into(out, in.Floats(0)) },
	"square": func(out []float32, in Args) { vek32.Mul_Into(out, in.Floats(0), in.Floats(0)) },
	"sqrt":   unary(math.Sqrt),
	"ln":     unary(math.Log),
	"exp":    unary(math.Exp),
	"sign": func(out []float32, in Args) {
		// Any normal number times the largest is past 1.
		vek32.MulNumber_Into(out, in.Floats(0), math.MaxFloat32)
		vek32.MinimumNumber_Inplace(out, 1)
		vek32.MaximumNumber_Inplace(out, -1)
	},
}

func binary(f func(dst, x, y []float32) []float32) func([]float32, Args) {
	return func(out []float32, in Args) { f(out, in.Floats(0), in.Floats(1)) }
}

func unary(f func(float64) float64) func([]float32, Args) {
	return func(out []float32, in Args) {
		for i, x := range in.Floats(0) {
			out[i] = float32(f(float64(x)))
		}
	}
}

// Add is x + y.
func Add(x, y *G.Node) *G.Node { return G.Must(G.Add(x, y)) }

// Sub is x - y.
func Sub(x, y *G.Node) *G.Node { return G.Must(G.Sub(x, y)) }

// Mul is x y.
func Mul(x, y *G.Node) *G.Node { return G.Must(G.HadamardProd(x, y)) }

// Div is x / y.
func Div(x, y *G.Node) *G.Node { return G.Must(G.HadamardDiv(x, y)) }

// Plus is x + c.
func Plus(x *G.Node, c float32) *G.Node { return Add(x, scalar(x, c)) }

// Times is c x.
func Times(x *G.Node, c float32) *G.Node { return Mul(x, scalar(x, c)) }

func scalar(beside *G.Node, c float32) *G.Node { return beside.Graph().Constant(G.NewF32(c)) }
