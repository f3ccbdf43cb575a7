package layers

import (
	"math"
	"math/rand/v2"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/gradcheck"
	"github.com/striate/striate/layers/op"
)

// moved returns a square image, [side, side, channels], after symmetry g.
func moved(x []float32, side int, channels Action, g int) []float32 {
	y, n := make([]float32, len(x)), channels.Len()
	for i, v := range x {
		y[Taps(side)[g][i/n]*n+channels[g][i%n]] = v
	}
	return y
}

func TestTiedConvFollowsTurnsAndMirrors(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	in := Regular(1).Beside(Invariant(2))
	for _, out := range []Action{Regular(2), AngleBins(6).Beside(Invariant(1))} {
		for _, window := range []Window{{Size: 3, Pad: 1}, {Size: 2, Stride: 2}} {
			c, x := NewTiedConv("c", r, in, out, window, 1), NewParam("x", r, 1, 6*6*in.Len()).Data()
			copy(c.B.Data(), NewParam("b", r, 1, out.Len()).Data())
			apply := func(x []float32) []float32 {
				y := c.Apply(op.Constant(G.NewGraph(), x, 1, 6, 6, in.Len()), nil)
				machine, err := op.Compile(G.Nodes{y}, nil)
				if err != nil {
					t.Fatal(err)
				}
				return machine.Floats(y)
			}
			for g := range Symmetries() {
				want := moved(apply(x), 6/max(window.Stride, 1), out, g)
				for i, got := range apply(moved(x, 6, in, g)) {
					if math.Abs(float64(got-want[i])) > 1e-5 {
						t.Fatalf("%+v, symmetry %d: output %d is %v, want %v", window, g, i, got, want[i])
					}
				}
			}
		}
	}
}

func TestGradientsOfTheMapsOps(t *testing.T) {
	r, g := rand.New(rand.NewPCG(1, 1)), G.NewGraph()
	x := gradcheck.Random(g, r, "x", -1, 1, 2, 4, 6, 8)
	c := NewTiedConv("c", r, Regular(1), Regular(2), Window{Size: 3, Pad: 1}, 1)
	gradcheck.Check(t, op.Double(c.Apply(x, nil)), x, c.W.Node(g), c.B.Node(g))

	g = G.NewGraph()
	table, pooled, shares := gradcheck.Random(g, r, "table", 0, 1, 2, 2, 256, 16), G.Nodes{}, G.Nodes{}
	for _, name := range []string{"red", "green"} {
		codes := make([]uint8, 2*2*24*32)
		for i := range codes {
			codes[i] = uint8(r.Uint32())
		}
		input := op.Input(g, name, tensor.New(tensor.WithShape(2, 2, 24, 32), tensor.WithBacking(codes)))
		pooled = append(pooled, op.PoolCodes(table, input))
		shares = append(shares, gradcheck.Random(g, r, name+" share", 0.2, 0.6, 2, 12*16))
	}
	gradcheck.Check(t, op.WeightedProduct(pooled, shares, 1), table)
}
