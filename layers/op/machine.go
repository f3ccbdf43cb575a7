package op

import (
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// A Machine computes chosen nodes of a gorgonia graph. Unlike the TapeMachine,
// it skips what they do not need, computes once what cannot change, plans its
// buffers ahead, and never overwrites an operand.
type Machine struct {
	steps []*step
	of    map[*G.Node]*step
}

// A step is a node, and where its value is.
type step struct {
	node   *G.Node
	in     []*step
	run    func(out []float32, in Args) // nil for an op that gorgonia runs
	args   Args
	value  G.Value
	varies bool
	// readers counts the steps yet to read value. A step that is kept has one too many.
	readers int
}

// Compile plans the computation of outputs. Only the fed inputs may change
// between runs, and only in place; what depends on none of them is computed here.
func Compile(outputs, fed G.Nodes) (*Machine, error) { return new(Arena).Compile(outputs, fed) }

// Compile is [Compile] for a machine that shares the arena.
func (a *Arena) Compile(outputs, fed G.Nodes) (_ *Machine, err error) {
	defer Recover(&err)
	needTypes("machine", slices.Concat(outputs, fed)...)
	m := &Machine{of: map[*G.Node]*step{}}
	for _, x := range Sorted(outputs...) {
		s := &step{node: x, varies: slices.Contains(fed, x)}
		m.of[x] = s
		for _, child := range Children(x) {
			s.in = append(s.in, m.of[child])
			s.varies = s.varies || m.of[child].varies
		}
		if len(s.in) == 0 {
			s.value, s.readers = x.Value(), 1
			continue
		}
		s.choose(a.Approximate)
		if s.varies {
			m.steps = append(m.steps, s)
			continue
		}
		s.readers = 1
		if s.run != nil {
			s.value = Zeros(x.Shape()...)
		}
		s.do()
	}
	for _, x := range outputs {
		m.of[x].readers++
	}
	if err := a.allot(m.steps); err != nil {
		return nil, err
	}
	return m, nil
}

// choose finds a body for the step that writes into a planned buffer.
func (s *step) choose(approximate bool) {
	s.args = make(Args, len(s.in))
	if n, ok := s.node.Op().(*node); ok {
		s.run = n.run
		return
	}
	varyingScalar := func(x *step) bool { return x.node.IsScalar() && x.varies }
	if s.node.IsScalar() || s.node.Dtype() != tensor.Float32 || slices.ContainsFunc(s.in, varyingScalar) {
		return
	}
	known := builtinOf(s.node)
	if s.run = known.run; approximate && known.approximate != nil {
		s.run = known.approximate
	}
	for i, x := range s.in {
		if s.run != nil && x.node.IsScalar() { // the bodies take whole vectors
			copies := slices.Repeat(dense(x.value).Float32s(), size(s.node))
			s.in[i] = &step{node: x.node, readers: 1, value: Tensor(copies, len(copies))}
		}
	}
}

func (s *step) do() {
	if s.run != nil {
		for i, x := range s.in {
			s.args[i] = dense(x.value)
		}
		s.run(s.value.(*tensor.Dense).Float32s(), s.args)
		return
	}
	values := make([]G.Value, len(s.in))
	for i, x := range s.in {
		values[i] = x.value
	}
	value, err := s.node.Op().Do(values...)
	must(err)
	s.value = value
}

// Run computes the outputs from the present contents of the fed inputs.
func (m *Machine) Run() (err error) {
	defer Recover(&err)
	for _, s := range m.steps {
		s.do()
	}
	return nil
}

// Floats returns the elements of an output, which the next run overwrites.
func (m *Machine) Floats(output *G.Node) []float32 { return dense(m.of[output].value).Float32s() }
