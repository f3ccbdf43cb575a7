package onnx

import "slices"

// subgraph encodes what build adds to g as a graph of its own, which can see
// every earlier value. The first few inputs are declared as scalars.
func (g *Graph) subgraph(inputs []Value, scalars int, build func() []Value) (message, []Value) {
	outer := g.body
	defer func() { g.body = outer }()
	g.body = message{}.text(graphName, g.fresh("body", 0).name)
	for i, x := range inputs {
		g.body = g.body.bytes(graphInput, x.info(nil, i < scalars))
	}
	outputs := build()
	for _, y := range outputs {
		y = y.Op("Identity") // an output must be made inside
		g.body = g.body.bytes(graphOutput, y.info(nil, false))
	}
	return g.body, outputs
}

// like returns new values of the same types as xs.
func (g *Graph) like(name string, xs []Value) (ys []Value) {
	for _, x := range xs {
		ys = append(ys, g.fresh(name, x.of))
	}
	return ys
}

// If computes yes where the scalar x holds, and otherwise no.
func (x Value) If(yes, no func() Value) Value {
	body := func(branch func() Value) (message, []Value) {
		return x.g.subgraph(nil, 0, func() []Value { return []Value{branch()} })
	}
	then, outputs := body(yes)
	otherwise, _ := body(no)
	return x.apply("If", "If", outputs[0].of, Attr("then_branch", then), Attr("else_branch", otherwise))
}

// Loop takes a state through x turns, in which its shapes may change. It returns
// the last state, and each of the body's results, stacked along a new first axis.
func (x Value) Loop(
	start []Value, body func(turn Value, state []Value) (next, results []Value),
) (end, stacked []Value) {
	g := x.g
	turn, again, state := g.fresh("turn", Int64), g.fresh("again", Bool), g.like("state", start)
	encoded, outputs := g.subgraph(append([]Value{turn, again}, state...), 2, func() []Value {
		next, results := body(turn, state)
		return slices.Concat([]Value{again}, next, results)
	})
	outputs = g.like("Loop", outputs[1:])
	args := slices.Concat([]any{g.Of(Bool, 1)}, arguments(start), []any{Attr("body", encoded)})
	g.node("Loop", outputs, x, args...)
	return outputs[:len(start)], outputs[len(start):]
}

// Map stacks the body's results for each turn up to x.
func (x Value) Map(body func(turn Value) []Value) []Value {
	_, stacked := x.Loop(nil, func(turn Value, _ []Value) (_, results []Value) { return nil, body(turn) })
	return stacked
}

// Fold takes one value through x turns.
func (x Value) Fold(start Value, body func(turn, state Value) Value) Value {
	end, _ := x.Loop([]Value{start}, func(turn Value, state []Value) (next, _ []Value) {
		return []Value{body(turn, state[0])}, nil
	})
	return end[0]
}

// Require is x if the scalar ok holds. If not, the run fails at a node whose name is the complaint.
func (x Value) Require(ok Value, complaint string) Value {
	return x.Unsqueeze(0).apply(complaint, "Gather", x.of, ok.Not().Cast(Int64))
}
