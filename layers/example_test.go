package layers_test

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/layers"
	"github.com/striate/striate/train/optim"
)

// One dendritic neuron learns exclusive or, in a graph of your own, on gorgonia's own machine.
func ExampleDendrite() {
	g := G.NewGraph()
	input := func(name string, columns int, values ...float32) *G.Node {
		return G.NodeFromAny(g, tensor.New(tensor.WithShape(4, columns), tensor.WithBacking(values)), G.WithName(name))
	}
	neuron := layers.NewDendrite("neuron", rand.New(rand.NewPCG(1, 1)), 1, 4, 2)
	neuron.Soften()
	y := neuron.Apply(input("x", 2, 0, 0, 0, 1, 1, 0, 1, 1))
	var answers G.Value
	G.Read(y, &answers)
	loss := G.Must(G.Mean(G.Must(G.Square(G.Must(G.Sub(y, input("target", 1, 0, 1, 1, 0)))))))
	weights := layers.Nodes(g, neuron.Params())
	if _, err := G.Grad(loss, weights...); err != nil {
		log.Fatal(err)
	}

	vm := G.NewTapeMachine(g, G.BindDualValues(weights...))
	adam, _ := optim.New("adam", 0.03)
	for range 300 {
		vm.Reset()
		if err := errors.Join(vm.RunAll(), adam.Step(G.NodesToValueGrads(weights))); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%.0f\n", answers.Data())
	// Output: [0 1 1 0]
}
