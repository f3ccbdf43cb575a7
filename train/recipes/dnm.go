package recipes

import (
	"github.com/striate/striate/graph/dnm"
	"github.com/striate/striate/train"
)

func dnmRecipe() Recipe {
	c := train.Defaults()
	c.Rate, c.MinSteps, c.Batch = 0.03, 600, 32
	return of(Recipe{
		Name:    dnm.Name,
		Summary: "the dendritic neuron model, for a table of numbers; it can be read as rules",
		Data:    "cells", Count: 1000,
		Config: c, Inherited: []string{"columns"},
		Rates: map[string]float64{
			"sgd": 0.3, "momentum": 0.05, "adagrad": 0.2, "rmsprop": 0.01, "adam": 0.03, "adamw": 0.03,
		},
	}, dnm.Defaults, dnm.New)
}
