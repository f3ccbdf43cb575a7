package op

import G "gorgonia.org/gorgonia"

// Add is x + y.
func Add(x, y *G.Node) *G.Node { return pairwise("add", G.Add, x, y) }

// Sub is x - y.
func Sub(x, y *G.Node) *G.Node { return pairwise("sub", G.Sub, x, y) }

// Mul is x y, element by element.
func Mul(x, y *G.Node) *G.Node { return pairwise("mul", G.HadamardProd, x, y) }

// Div is x / y.
func Div(x, y *G.Node) *G.Node { return pairwise("div", G.HadamardDiv, x, y) }

// Plus is x + c.
func Plus(x *G.Node, c float32) *G.Node { return Add(x, scalar(x, c)) }

// Times is c x.
func Times(x *G.Node, c float32) *G.Node { return Mul(x, scalar(x, c)) }

func pairwise(kind string, apply func(x, y *G.Node) (*G.Node, error), x, y *G.Node) *G.Node {
	needTypes(kind, x, y)
	return G.Must(apply(x, y))
}

func scalar(beside *G.Node, c float32) *G.Node { return beside.Graph().Constant(G.NewF32(c)) }
