package graph_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/layers/op"
)

// crossed has horizontal stripes in red, and fainter vertical ones in green.
func crossed() *data.Image {
	img := data.NewImage(64, 64, 3)
	for i := range 64 * 64 {
		img.Plane(0)[i] = uint8(250 * (i / 64 / 4 % 2))
		img.Plane(1)[i] = uint8(30 * (i % 64 / 4 % 2))
	}
	return img
}

func ExamplePredict() {
	answers, err := graph.Predict(avs.Default(), crossed())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answers[0].Angle)
	// Output: 0
}

// A model's file holds the channel that it sees.
func ExampleSave() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	model, path := avs.Default(), filepath.Join(dir, "green.safetensors")
	model.Spec().Input.Channel = 2
	if err := graph.Save(model, path); err != nil {
		panic(err)
	}

	loaded, err := avs.Load(path)
	if err != nil {
		panic(err)
	}
	answers, err := graph.Predict(loaded, crossed())
	fmt.Println(answers[0].Angle, err)
	// Output: 90 <nil>
}

func ExampleProgram() {
	program := graph.NewProgram(func(p *graph.Pass) G.Nodes {
		x := p.Floats("x", 2)
		return G.Nodes{op.Times(x, 10), op.Mul(x, x)}
	})
	batch := []*graph.Features{{Floats: []float32{1, 2}}, {Floats: []float32{3, 4}}}
	err := program.Run(batch, func(outputs [][]float32) error {
		fmt.Println(outputs[0], outputs[1])
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [10 20 30 40] [1 4 9 16]
}
