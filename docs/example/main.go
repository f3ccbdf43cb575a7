// Command example is striate with one more model and one more optimizer:
//
//	go run . train -model energy -optimizer lion -out runs/a
package main

import (
	"os"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/cmd/cli"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

func registry() *recipes.Registry {
	r := recipes.Default()
	r.Models = append(r.Models, recipes.Recipe{
		Name: "energy", Summary: "the energy model of complex cells",
		Data: "gratings", Count: 2000, Config: train.Defaults(),
		Settings: func() any { return &Settings{Cells: 8} },
		New: func(s any, classes []string, seed uint64) (graph.Model, error) {
			return NewEnergy(*s.(*Settings), classes, seed), nil
		},
	})
	lion := func(float64) G.Solver { return new(Lion) }
	r.Optimizers = append(r.Optimizers, recipes.Optimizer{Name: "lion", Rate: 0.005, New: lion})
	return r
}

func main() { os.Exit(cli.Main(registry(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
