package docs_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/view"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/train"
)

// Quadrature is a layer of complex cells: y = (x W)² + (x V)².
type Quadrature struct{ W, V *layers.Param }

func NewQuadrature(path string, r *rand.Rand, inputs, cells int) Quadrature {
	w := layers.NewParam(path+"/w", r, 0.1, inputs, cells)
	v := layers.NewParam(path+"/v", r, 0.1, inputs, cells)
	return Quadrature{w, v}
}

func (e Quadrature) Params() []*layers.Param { return []*layers.Param{e.W, e.V} }

// Apply maps [rows, inputs] to [rows, cells].
func (e Quadrature) Apply(x *G.Node) *G.Node {
	squared := func(p *layers.Param) *G.Node { return G.Must(G.Square(G.Must(G.Mul(x, p.Node(x.Graph()))))) }
	return layers.Named("energy", G.Must(G.Add(squared(e.W), squared(e.V))))
}

// Sign is an optimizer: w -= Rate sign(g).
type Sign struct{ Rate float32 }

func (s Sign) Step(params []G.ValueGrad) error {
	for _, p := range params {
		grad, err := p.Grad()
		if err != nil {
			return err
		}
		w := p.Value().Data().([]float32)
		for i, g := range grad.Data().([]float32) {
			if g > 0 {
				w[i] -= s.Rate
			} else if g < 0 {
				w[i] += s.Rate
			}
		}
		G.ZeroValue(grad)
	}
	return nil
}

// A layer and an optimizer of your own, on gorgonia's machine: two cells fall silent.
func Example_layerAndOptimizer() {
	g, layer := G.NewGraph(), NewQuadrature("v1", rand.New(rand.NewPCG(1, 1)), 2, 2)
	input := tensor.New(tensor.WithShape(2, 2), tensor.WithBacking([]float32{9, 0, 0, 9}))
	x := G.NodeFromAny(g, input, G.WithName("x"))
	loss, weights := G.Must(G.Sum(layer.Apply(x))), layers.Nodes(g, layer.Params())
	var total G.Value
	G.Read(loss, &total)
	must(G.Grad(loss, weights...))
	vm := G.NewTapeMachine(g, G.BindDualValues(weights...))
	for step := range 101 {
		vm.Reset()
		must(0, vm.RunAll())
		must(0, Sign{Rate: 0.001}.Step(G.NodesToValueGrads(weights)))
		if step%100 == 0 {
			fmt.Println("silent:", total.Data().(float32) < 0.01)
		}
	}
	// Output:
	// silent: false
	// silent: true
}

type Settings struct {
	Cells int `json:"cells" range:"1 256" help:"complex cells"`
}

// Patch is a model that classes an image by its central 8x8 pixels.
type Patch struct {
	spec    graph.Spec
	cells   Quadrature
	readout *layers.Dense
}

func NewPatch(s Settings, classes []string, seed uint64) (*Patch, error) {
	r := rand.New(rand.NewPCG(seed, 0))
	spec := graph.Spec{Name: "patch", Classes: classes, Settings: s, Readout: graph.Logits, Shard: 32}
	readout := layers.NewDense("readout", r, len(classes), false, s.Cells)
	return &Patch{spec, NewQuadrature("v1", r, 64, s.Cells), readout}, nil
}

func (m *Patch) Spec() graph.Spec        { return m.spec }
func (m *Patch) Params() []*layers.Param { return append(m.cells.Params(), m.readout.Params()...) }

func (m *Patch) Encode(img *data.Image, f *graph.Features) error {
	if min(img.Width, img.Height) < 8 {
		return fmt.Errorf("the image is %dx%d pixels, but must be at least 8x8", img.Width, img.Height)
	}
	patch, centre := f.GrowFloats(64), img.Plane(0)[(img.Height/2-4)*img.Width+img.Width/2-4:]
	for i := range patch {
		patch[i] = float32(centre[i/8*img.Width+i%8])/32 - 4
	}
	return nil
}

func (m *Patch) Forward(p *graph.Pass) *G.Node {
	return m.readout.Apply(m.cells.Apply(p.Floats("patch", 64)))
}

// A model of your own is trained, saved, loaded and scored as the others are.
func Example_model() {
	dir := must(os.MkdirTemp("", "striate"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "patch.safetensors")

	model := must(NewPatch(Settings{Cells: 16}, data.Orientations(), 1))
	must(train.Fit(model, data.Gratings(600, 1), train.Defaults()))
	must(0, graph.Save(model, path))

	var s Settings
	build := func(classes []string) (graph.Model, error) { return NewPatch(s, classes, 0) }
	loaded := must(must(graph.ReadFile(path)).Restore("patch", &s, build))
	fmt.Println("twice as good as chance:", must(train.Evaluate(loaded, data.Gratings(200, 2))).Accuracy > 0.5)
	// Output: twice as good as chance: true
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// Views gives the verb plot a figure of the model's own.
func (m *Patch) Views() []view.View {
	return []view.View{view.Drawing("readout", func() *plot.Figure {
		weights := m.readout.W[0].Data()
		heat := plot.Heat(weights, len(m.spec.Classes), plot.ScaleOf(weights))
		return plot.Picture("cells down, classes across", heat, 120)
	})}
}
