package recipes

import (
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/dendritic"
	"github.com/striate/striate/train"
)

func paper() Recipe {
	return of(Recipe{
		Name:    avs.PaperName,
		Summary: "the dendritic detector of Chen et al.: four orientations from 144 parameters",
		Data:    "bars", Count: 20000,
		Config: train.Defaults(),
		Rates: map[string]float64{
			"sgd": 0.3, "momentum": 0.03, "adagrad": 0.1, "rmsprop": 0.005, "adam": 0.01, "adamw": 0.01,
		},
	}, avs.PaperDefaults, avs.NewPaper)
}

func dendriticRecipe() Recipe {
	c := train.Defaults()
	c.Epochs, c.MinSteps, c.Batch = 1, 500, 8
	return of(Recipe{
		Name:    dendritic.Name,
		Summary: "a dendritic convolution with any window, and an on-off threshold that it learns",
		Data:    "smooth-bars", Count: 5000,
		Config: c,
		Rates: map[string]float64{
			"sgd": 0.3, "momentum": 0.03, "adagrad": 0.1, "rmsprop": 0.005, "adam": 0.01, "adamw": 0.01,
		},
	}, dendritic.Defaults, dendritic.New)
}

func bank() Recipe {
	c := train.Defaults()
	c.Epochs, c.Warmup, c.Clip = 10, 0.05, 2
	return of(Recipe{
		Name:    avs.BankName,
		Summary: "the same dendrites over thresholds and scales: a continuous angle and a confidence",
		Data:    "mixed", Count: 10000,
		Builtin: func() (*graph.File, error) { return avs.ReadWeights(avs.Builtin) },
		Config:  c,
		Rates: map[string]float64{
			"sgd": 0.1, "momentum": 0.02, "adagrad": 0.05, "rmsprop": 0.003, "adam": 0.01, "adamw": 0.01,
		},
	}, avs.BankDefaults, avs.NewBank)
}
