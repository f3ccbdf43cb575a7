// Command example is striate with one more model, dataset and optimizer: a detector of motion.
//
//	go run . train -model motion -out runs/a
package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/cmd/cli"
	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/layers"
	"github.com/striate/striate/layers/op"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

func main() { os.Exit(cli.Main(registry(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func registry() *recipes.Registry {
	config := train.Defaults()
	config.Optimizer, config.Rate, config.Epochs, config.Batch = "lion", 0.003, 4, 16
	r := recipes.Default()
	r.Models = append(r.Models, recipes.Recipe{
		Name: "motion", Summary: "dendrites that tell eight directions of motion from two frames",
		Data: "dots", Count: 5000, Config: config,
		Settings: func() any {
			s := layers.DendriteConvDefaults()
			s.Somas, s.Tied = 2, true // each in eight copies, turned and mirrored
			return &s
		},
		New: func(s any, classes []string, seed uint64) (graph.Model, error) {
			return NewMotion(*s.(*layers.DendriteConvSettings), classes, seed)
		},
	})
	r.Generators["dots"] = func(n int, seed uint64) data.Dataset { return Dots{n, seed} }
	lion := func(float64) G.Solver { return new(Lion) }
	r.Optimizers = append(r.Optimizers, recipes.Optimizer{Name: "lion", Rate: 0.003, New: lion})
	return r
}

// Motion is a dendritic convolution over two frames, which are an image's red and green channels.
type Motion struct {
	graph.Pixels // the front end, which brings Encode and its ONNX form
	spec         graph.Spec
	cells        *layers.DendriteConv
	readout      *layers.Dense
}

func NewMotion(s layers.DendriteConvSettings, classes []string, seed uint64) (graph.Model, error) {
	r := rand.New(rand.NewPCG(seed, 0))
	cells, err := layers.NewDendriteConv("cells", r, 2, s)
	if err != nil {
		return nil, err
	}
	return &Motion{
		Pixels:  graph.Pixels{Size: side, Crop: true},
		spec:    graph.Spec{Name: "motion", Classes: classes, Settings: s, Input: new(graph.Input), Shard: 8},
		cells:   cells,
		readout: layers.NewDense("readout", r, len(classes), false, 2*cells.Outputs().Len()),
	}, nil
}

func (m *Motion) Spec() graph.Spec        { return m.spec }
func (m *Motion) Params() []*layers.Param { return append(m.cells.Params(), m.readout.Params()...) }

// Forward maps images, [batch, side, side, 3], to logits, [batch, classes].
func (m *Motion) Forward(p *graph.Pass) *G.Node {
	frames := op.Columns(m.Input(p), 0, 2)
	frames = op.Times(op.Plus(frames, 1), 0.5) // from 0 to 1, as synapses are read
	return m.readout.Apply(layers.Named("pool", layers.PoolSomas(m.cells.Apply(frames))))
}

var _ train.Pruner = (*Motion)(nil)

// Prune implements train.Pruner, for -set prune=true.
func (m *Motion) Prune(free []*layers.Param, step, steps int) map[*layers.Param][]int {
	m.cells.Dendrite.Prune(free, step, steps)
	return nil
}

// Dots are random grey dots that step one pixel between two frames. A quarter jump anywhere instead.
type Dots struct {
	n    int
	seed uint64
}

const side = 20

func (d Dots) Len() int          { return d.n }
func (d Dots) Classes() []string { return []string{"E", "NE", "N", "NW", "W", "SW", "S", "SE"} }

func (d Dots) Label(i int) data.Label {
	return data.Label{Name: fmt.Sprint("dots-", i), Class: i % 8, Angle: math.NaN()}
}

func (d Dots) Image(i int) (*data.Image, error) {
	img, r := data.NewImage(side, side, 3), data.Random(d.seed, "dots", i)
	up, right := math.Sincos(float64(i%8) * math.Pi / 4)
	step := int(math.Round(right)) - side*int(math.Round(up))
	for range 30 + r.IntN(50) {
		from, grey := (1+r.IntN(side-2))*side+1+r.IntN(side-2), uint8(128+r.IntN(128))
		to := from + step
		if r.IntN(4) == 0 {
			to = r.IntN(side * side)
		}
		img.Plane(0)[from], img.Plane(1)[to] = grey, grey
	}
	return img, nil
}

// Lion is the optimizer of Chen et al. (2023), with their constants:
//
//	w -= rate sign(0.9 m + 0.1 g);  m = 0.99 m + 0.01 g
type Lion struct {
	rate    float32
	momenta [][]float32 // for each parameter
}

func (o *Lion) Step(params []G.ValueGrad) error {
	for i, p := range params {
		grad, err := p.Grad()
		if err != nil {
			return err
		}
		w := p.Value().Data().([]float32)
		if len(o.momenta) == i {
			o.momenta = append(o.momenta, make([]float32, len(w)))
		}
		m := o.momenta[i]
		for j, g := range grad.Data().([]float32) {
			w[j] -= o.rate * float32(cmp.Compare(0.9*m[j]+0.1*g, 0))
			m[j] = 0.99*m[j] + 0.01*g
		}
		G.ZeroValue(grad)
	}
	return nil
}

// SetRate lets Lion follow the schedule. State and Restore let its runs be resumed.
func (o *Lion) SetRate(rate float64)             { o.rate = float32(rate) }
func (o *Lion) State() [][]float32               { return o.momenta }
func (o *Lion) Restore(_ int, state [][]float32) { o.momenta = state }
