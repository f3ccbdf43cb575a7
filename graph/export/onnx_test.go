package export

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/layers/op/onnx"
)

// shaken moves every weight, so that no path is silent, as some are before training.
func shaken(m graph.Model) graph.Model {
	r := rand.New(rand.NewPCG(3, 4))
	for _, p := range m.Params() {
		for i := range p.Data() {
			p.Data()[i] += 0.1 * float32(r.NormFloat64())
		}
	}
	return m
}

func paper(classes []string, change func(*avs.PaperSettings)) graph.Model {
	s := avs.PaperDefaults()
	change(&s)
	return shaken(must(avs.NewPaper(s, classes, 1)))
}

func TestONNXAgrees(t *testing.T) {
	interpreter(t)
	small := avs.TextureDefaults()
	small.Thresholds, small.Somas, small.Branches = []int{400}, 1, 1
	for name, m := range map[string]graph.Model{
		"avs-bank":       shaken(must(avs.NewBank(avs.TextureDefaults(), data.Orientations(), 1))),
		"avs-bank small": shaken(must(avs.NewBank(small, data.Orientations(), 1))),
		"avs144":         paper(data.Orientations(), func(s *avs.PaperSettings) { s.Threshold = 10 }),
		"avs144 literal": paper(data.Orientations(), func(s *avs.PaperSettings) {
			s.Levels, s.Branches, s.Turn, s.Silence, s.Soften, s.Hidden = 1, 1, "never", false, false, nil
			s.Adapt, s.Despeckle = false, false
		}),
		"avs144 classes": paper([]string{"a", "b", "c"}, func(s *avs.PaperSettings) {
			s.Threshold, s.Levels, s.Branches, s.Silence, s.Turn, s.Hidden = 54, 13, 5, false, "always", []int{2, 3}
		}),
	} {
		t.Run(name, func(t *testing.T) { agree(t, m, samples()) })
	}
}

func TestBuiltinAgrees(t *testing.T) {
	interpreter(t)
	m, err := avs.Load(avs.Builtin)
	if err != nil {
		t.Fatal(err)
	}
	agree(t, m, samples())
}

// A model may shrug off a wrong count, so compare the features themselves.
func TestFeaturesAreExact(t *testing.T) {
	interpreter(t)
	checkFeatures(t, must(avs.NewBank(avs.TextureDefaults(), data.Orientations(), 1)))
	checkFeatures(t, avs.Default())
}

func checkFeatures(t *testing.T, m interface {
	graph.Model
	graph.Exportable
}) {
	g := new(onnx.Graph)
	f := m.EncodeONNX(g)
	g.Output("bytes", f.Bytes, "N", "B")
	g.Output("floats", f.Floats, "N", f.Length)
	g.Output("blank", f.Blank, "N")
	s := runONNX(t, g.Encode("features", nil), samples())
	for i, sample := range samples() {
		codes, floats, blank := s.output(t, i, "bytes"), s.output(t, i, "floats"), s.output(t, i, "blank")
		for n, img := range sample.images {
			var want graph.Features
			if err := m.Encode(img, &want); err != nil {
				t.Fatal(err)
			}
			same := func(a float32, b uint8) bool { return a == float32(b) }
			if !slices.EqualFunc(codes[n*len(want.Bytes):][:len(want.Bytes)], want.Bytes, same) ||
				want.Blank != (blank[n] == 1) {
				t.Errorf("%s, image %d: the codes or the blank flag differ", sample.name, n)
			}
			want.GrowFloats(f.Length - len(want.Floats))
			for j, v := range want.Floats {
				if got := floats[n*f.Length+j]; !(math.Abs(float64(got-v)) <= 2e-6*(1+math.Abs(float64(v)))) {
					t.Errorf("%s, image %d: float %d is %v, not %v", sample.name, n, j, got, v)
					break
				}
			}
		}
	}
}

func TestONNXRefusesTinyImages(t *testing.T) {
	m := paper(data.Orientations(), func(*avs.PaperSettings) {})
	s := runONNX(t, encoded(t, m), []sample{{"2x9", []*data.Image{data.NewImage(2, 9, 3)}}})
	if message, _ := s.read(0, "error"); !strings.Contains(string(message), "at least 3x3") {
		t.Errorf("the error is %q", message)
	}
}

// A toy is any graph on the red of an image's first twelve pixels.
type toy struct {
	params  []*layers.Param
	forward func(x *G.Node) *G.Node
}

func (m toy) Spec() graph.Spec {
	return graph.Spec{Name: "toy", Classes: strings.Split("abcdefghijkl", ""), Shard: 4}
}
func (m toy) Params() []*layers.Param       { return m.params }
func (m toy) Forward(p *graph.Pass) *G.Node { return m.forward(p.Floats("image", 12)) }

func (m toy) Encode(img *data.Image, f *graph.Features) error {
	for _, v := range img.Pix[:12] {
		f.Floats = append(f.Floats, float32(v)/64)
	}
	return nil
}

func (m toy) EncodeONNX(g *onnx.Graph) onnx.Features {
	red := g.Images().At(3, 0).Op("Flatten")
	return onnx.Features{Floats: red.Slice(1, 0, 12).Cast(onnx.Float).Div(64), Length: 12}
}

func TestGorgoniaOps(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	dendrite := layers.NewDendrite("dendrite", r, 12, 1, 12)
	dendrite.Soften()
	m := toy{dendrite.Params(), func(x *G.Node) *G.Node {
		y, two := dendrite.Apply(op.Times(x, 0.1)), x.Graph().Constant(G.NewF32(2))
		for _, f := range []func(*G.Node) (*G.Node, error){
			G.Ceil, G.Cos, G.Floor, G.Inverse, G.Neg, G.Sign, G.Sin, G.Square, G.Tanh, G.Log1p, G.Expm1,
		} {
			y = op.Add(op.Times(y, 0.8), op.Times(G.Must(f(op.Plus(x, 0.3))), 0.1))
		}
		for _, f := range []func(a, b *G.Node, same bool) (*G.Node, error){G.Lt, G.Gt, G.Lte, G.Gte, G.Eq} {
			y = op.Add(op.Times(y, 0.8), G.Must(f(x, two, true)))
		}
		both := G.Must(G.Concat(1, op.Reshape(x, -1, 1, 12), op.Reshape(op.Times(y, 3), -1, 1, 12)))
		y = op.Add(y, op.Times(G.Must(G.Max(both, 1)), 0.1))
		turned := G.Must(G.Transpose(op.Reshape(G.Must(G.Pow(x, two)), -1, 3, 4), 0, 2, 1))
		return op.Add(y, op.Times(op.Reshape(turned, -1, 12), 0.1))
	}}
	level := func(_, _, _ int) int { return 32 * r.IntN(8) }
	agree(t, m, []sample{{
		"levels", []*data.Image{drawn(4, 3, 3, level), drawn(4, 3, 3, level), drawn(4, 3, 3, level)},
	}})
}

func TestUntranslatable(t *testing.T) {
	for want, m := range map[string]graph.Model{
		"front end has no ONNX form": struct{ graph.Model }{toy{}},
		"op log2 has no":             toy{forward: func(x *G.Node) *G.Node { return G.Must(G.Log2(x)) }},
		"batch on the first axis":    toy{forward: func(x *G.Node) *G.Node { return G.Must(G.Transpose(x)) }},
	} {
		if err := writeONNX(io.Discard, m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestONNXIsRepeatable(t *testing.T) {
	m := must(avs.NewBank(avs.TextureDefaults(), data.Orientations(), 1))
	if first := encoded(t, m); !bytes.Equal(first, encoded(t, m)) {
		t.Error("one model gave two files")
	}
}
