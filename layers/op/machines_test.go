package op_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/layers/op"
)

// A bench is a graph whose inputs are random.
type bench struct {
	g      *G.ExprGraph
	r      *rand.Rand
	learns G.Nodes
}

func newBench() *bench { return &bench{g: G.NewGraph(), r: rand.New(rand.NewPCG(1, 2))} }

func (b *bench) in(shape ...int) *G.Node {
	x := gradcheck.Random(b.g, b.r, string(rune('a'+len(b.learns))), -0.9, 0.9, shape...)
	b.learns = append(b.learns, x)
	return x
}

func (b *bench) bytes(shape ...int) *G.Node {
	pix := make([]uint8, tensor.ProdInts(shape))
	for i := range pix {
		pix[i] = uint8(b.r.Uint32())
	}
	return op.Input(b.g, "bytes", tensor.New(tensor.WithShape(shape...), tensor.WithBacking(pix)))
}

func (b *bench) running(n int) op.Running {
	mean, variance := op.Input(b.g, "mean", op.Zeros(n)), op.Input(b.g, "variance", op.Zeros(n))
	return op.Running{Mean: mean, Variance: variance, Momentum: 0.5}
}

func square(size, stride, pad int) op.Window {
	a := op.Axis{Size: size, Stride: stride, Pad: pad, Dilation: 1}
	return op.Window{a, a}
}

var everyOp = map[string]func(b *bench) *G.Node{
	"activate":     func(b *bench) *G.Node { return op.SiLU.Apply(b.in(2, 3)) },
	"average":      func(b *bench) *G.Node { return op.Average(b.in(2, 3, 3, 2)) },
	"average pool": func(b *bench) *G.Node { return op.AveragePool(b.in(2, 4, 4, 2), square(2, 2, 0)) },
	"columns":      func(b *bench) *G.Node { return op.Columns(b.in(2, 5), 1, 3) },
	"concat":       func(b *bench) *G.Node { return op.Concat(b.in(2, 3), b.in(2, 1)) },
	"distances":    func(b *bench) *G.Node { return op.Distances(b.in(2, 3), b.in(4, 3), b.in(4, 3)) },
	"gate":         func(b *bench) *G.Node { return op.Gate(b.in(2, 3, 4), b.in(2, 4)) },
	"greatest":     func(b *bench) *G.Node { return op.Greatest(b.in(2, 5), []int{2, 3}) },
	"large linear": func(b *bench) *G.Node { return op.MatMul(b.in(2, 128), b.in(128, 64)) },
	"lookup":       func(b *bench) *G.Node { return op.Lookup(b.in(256, 3), b.bytes(2, 16), 2, []int{2}) },
	"max pool":     func(b *bench) *G.Node { return op.MaxPool(b.in(2, 4, 4, 2), square(2, 2, 0)) },
	"narrow":       func(b *bench) *G.Node { return op.MatMul(b.in(5, 19), b.in(19, 3)) },
	"outside":      func(b *bench) *G.Node { return NakaRushton(b.in(2, 3), 0.5) },
	"repeat":       func(b *bench) *G.Node { return op.Repeat(b.in(2, 3), 4) },
	"reshape":      func(b *bench) *G.Node { return op.Reshape(b.in(2, 6), 3, -1) },
	"shift":        func(b *bench) *G.Node { return op.Shift(b.in(2, 3, 4), b.in(4)) },
	"softmax":      func(b *bench) *G.Node { return op.Softmax(b.in(2, 3)) },
	"take":         func(b *bench) *G.Node { return op.Take(b.in(3), []int32{0, 2, 2, 1}, 2, 2) },
	"weigh":        func(b *bench) *G.Node { return op.Weigh(b.in(2, 3), b.in(2, 3, 4)) },
	"read twice": func(b *bench) *G.Node {
		x := b.in(3, 3)
		return op.Add(op.MatMul(x, x), op.Softmax(x))
	},
	"conv": func(b *bench) *G.Node {
		f := op.Finish{Scale: b.in(3), Bias: b.in(3), Residual: b.in(2, 4, 4, 3), Act: op.ReLU}
		return op.Conv(b.in(2, 4, 4, 2), b.in(3, 3, 2, 3), op.Filtering{Window: square(3, 1, 1), Groups: 1}, f)
	},
	"dropout": func(b *bench) *G.Node {
		return op.Dropout(b.in(2, 6), op.Constant(b.g, []float32{1, 2}, 2), 0.3, false, 1)
	},
	"linear": func(b *bench) *G.Node {
		return op.Linear(G.Nodes{b.in(2, 3), b.in(2, 2)}, G.Nodes{b.in(3, 4), b.in(2, 4)}, b.in(4), true)
	},
	"normalise": func(b *bench) *G.Node {
		f := op.Finish{Scale: b.in(3), Bias: b.in(3), Residual: b.in(5, 3), Act: op.ReLU}
		return op.Normalise(b.in(5, 3), 1e-5, f, b.running(3))
	},
	"pixels, pooled conv": func(b *bench) *G.Node {
		x := op.Pixels(b.bytes(2, 3, 4, 4), []float32{0.01, 0.02, 0.03}, []float32{-1, -2, -3})
		how := op.Filtering{Window: square(3, 1, 1), Groups: 1}
		return op.PooledConv(x, b.in(3, 3, 3, 16), b.in(16), how, square(2, 2, 0))
	},
	"sample": func(b *bench) *G.Node {
		return op.Sample(b.in(2, 4, 4, 3), b.in(2, 4), op.Constant(b.g, []float32{0.1, 0.2, -0.3, 0.1}, 1, 2, 2))
	},
	"sparse": func(b *bench) *G.Node {
		links := op.Constant(b.g, []float32{0, 0, 2, 0, 1, 1}, 3, 2)
		return op.Sparse(b.in(2, 3), b.in(3), links, op.Finish{Bias: b.in(2), Residual: b.in(2, 2)})
	},
}

// cost is a random weighting of y.
func (b *bench) cost(y *G.Node) *G.Node {
	weights := gradcheck.Random(b.g, b.r, "weights", -1, 1, y.Shape().TotalSize())
	return G.Must(G.Sum(op.Mul(op.Reshape(y, -1), weights)))
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

func floats(v G.Value) []float32 { return v.(*tensor.Dense).Float32s() }

func near(a, b float32) bool { return gradcheck.Near(float64(a), float64(b), 1e-4) }

// twin finds x in a clone of its graph.
func twin(clone *G.ExprGraph, x *G.Node) *G.Node { return clone.Node(x.ID()).(*G.Node) }

func TestGradientsOnEveryMachine(t *testing.T) {
	for name, build := range everyOp {
		t.Run(name, func(t *testing.T) {
			b := newBench()
			gradcheck.Check(t, build(b), b.learns...) // finite differences, our machine and the TapeMachine

			b = newBench()
			want := gradcheck.Values(t, must(G.Grad(b.cost(build(b)), b.learns...))...)

			b = newBench()
			cost := b.cost(build(b))
			clone := b.g.Clone().(*G.ExprGraph)
			for range 2 { // with a new machine each time, since its Reset skips all but the last node
				if err := G.NewLispMachine(b.g).RunAll(); err != nil {
					t.Fatal(err)
				}
				for i, x := range b.learns {
					got := floats(must(x.Grad()))
					if !slices.EqualFunc(got, want[i], near) {
						t.Errorf("d/d %s is %v on the LispMachine, want %v", x.Name(), got, want[i])
					}
					clear(got)
				}
			}

			var twins G.Nodes
			for _, x := range b.learns {
				twins = append(twins, twin(clone, x))
			}
			for i, got := range gradcheck.Values(t, must(G.Grad(twin(clone, cost), twins...))...) {
				if !slices.EqualFunc(got, want[i], near) {
					t.Errorf("d/d %s is %v in a clone, want %v", twins[i].Name(), got, want[i])
				}
			}
		})
	}
}

func tape(t *testing.T, g *G.ExprGraph) {
	vm := G.NewTapeMachine(g)
	defer vm.Close()
	if err := vm.RunAll(); err != nil {
		t.Error(err)
	}
}

func TestACloneHasItsOwnResults(t *testing.T) {
	for name, build := range everyOp {
		b := newBench()
		y := build(b)
		want := slices.Clone(gradcheck.Values(t, y)[0])
		clone := b.g.Clone().(*G.ExprGraph)
		for _, x := range b.learns {
			clear(floats(twin(clone, x).Value()))
		}
		var both sync.WaitGroup
		both.Go(func() { tape(t, b.g) })
		both.Go(func() { tape(t, clone) })
		both.Wait()
		tape(t, clone)
		if !slices.Equal(floats(y.Value()), want) || slices.Equal(floats(twin(clone, y).Value()), want) {
			t.Errorf("%s: the graph gives %v and its clone %v", name, y.Value(), twin(clone, y).Value())
		}
	}
}

func TestACloneHasItsOwnStatistics(t *testing.T) {
	b := newBench()
	running := b.running(1)
	op.Normalise(op.Constant(b.g, []float32{1, 3}, 2, 1), 1e-5, op.Finish{Scale: b.in(1), Bias: b.in(1)}, running)
	clone := b.g.Clone().(*G.ExprGraph)
	tape(t, clone)
	ours, its := floats(running.Mean.Value())[0], floats(twin(clone, running.Mean).Value())[0]
	if ours != 0 || its != 1 {
		t.Errorf("the means are %v and %v, want 0 and 1", ours, its)
	}
}

func TestMisuseIsExplained(t *testing.T) {
	double := func(b *bench) *G.Node {
		return G.NewMatrix(b.g, G.Float64, G.WithShape(2, 2), G.WithName("x"), G.WithInit(G.Ones()))
	}
	lisp := func(b *bench, diff func(G.Nodes, *G.Node, *G.Node) G.Nodes) {
		x := b.in(2)
		b.cost(op.Op{Kind: "mine", Shape: x.Shape(), Run: func([]float32, op.Args) {}, Diff: diff}.Apply(x))
		panic(G.NewLispMachine(b.g).RunAll())
	}
	for want, misuse := range map[string]func(b *bench){
		"linear: x holds float64":  func(b *bench) { op.MatMul(double(b), b.in(2, 2)) },
		"softmax: x holds float64": func(b *bench) { op.Softmax(double(b)) },
		"mul: x holds float64":     func(b *bench) { op.Times(double(b), 2) },
		"holds float64, but":       func(b *bench) { must(op.Compile(G.Nodes{G.Must(G.Neg(double(b)))}, nil)) },
		"holds uint8, but must":    func(b *bench) { must(op.Compile(G.Nodes{op.Softmax(b.bytes(2, 2))}, nil)) },
		"mine has no derivative":   func(b *bench) { lisp(b, nil) },
		"0 gradients for 1 inputs": func(b *bench) { lisp(b, func(G.Nodes, *G.Node, *G.Node) G.Nodes { return nil }) },
		"nodes that it is given": func(b *bench) {
			lisp(b, func(G.Nodes, *G.Node, *G.Node) G.Nodes { return b.learns })
		},
	} {
		err := func() (err error) {
			defer op.Recover(&err)
			misuse(newBench())
			return nil
		}()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
