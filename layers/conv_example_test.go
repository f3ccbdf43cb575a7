package layers_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/train"
)

// A small network learns to tell - from | with gorgonia's own machine and solver.
func ExampleConv() {
	r, g := rand.New(rand.NewPCG(1, 2)), G.NewGraph()
	input := func(name string, values []float32, shape ...int) *G.Node {
		return G.NodeFromAny(g, tensor.New(tensor.WithShape(shape...), tensor.WithBacking(values)), G.WithName(name))
	}
	images := input("images", []float32{0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0}, 2, 3, 3, 1)
	classes := input("classes", []float32{0, 1}, 2)

	conv := layers.NewConv("conv", r, 1, 8, 1, layers.Window{Size: 3, Pad: 1})
	conv.Norm, conv.Activation = layers.NewBatchNorm("norm", 8), layers.ReLU
	dense := layers.NewDense("dense", r, 2, false, 8)
	loss := train.CrossEntropy(dense.Apply(layers.GlobalAveragePool(conv.Apply(images, true))), classes)

	var value G.Value
	G.Read(loss, &value)
	weights := layers.Nodes(g, layers.Trainable(slices.Concat(conv.Params(), dense.Params())))
	_, err := G.Grad(loss, weights...)
	vm, solver := G.NewTapeMachine(g, G.BindDualValues(weights...)), G.NewAdamSolver(G.WithLearnRate(0.05))
	defer vm.Close()
	for step := 0; step < 50 && err == nil; step++ {
		vm.Reset()
		if err = vm.RunAll(); err == nil {
			err = solver.Step(G.NodesToValueGrads(weights))
		}
	}
	fmt.Println(value.Data().(float32) < 0.01, err)
	// Output: true <nil>
}
