package recipes

import (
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

func detector() Recipe {
	c := train.Defaults()
	c.Optimizer, c.Rate, c.Schedule, c.Warmup, c.Clip = "soap", 0.005, "linear", 0.04, 5
	c.Epochs, c.MinSteps, c.Batch = 1, 800, 16
	return of(Recipe{
		Name:    avs.Name,
		Summary: "dendrites, pooling, the cone AND and an orientation network: a continuous angle and a confidence",
		Data:    "varied", Count: 16000,
		Builtin: avs.Weights,
		Config:  c,
		Rates: map[string]float64{
			"sgd": 0.02, "momentum": 0.004, "adagrad": 0.02, "rmsprop": 0.001, "adam": 0.003, "adamw": 0.003,
			"soap": 0.005,
		},
	}, avs.Defaults, avs.New)
}

func bank() Recipe {
	c := train.Defaults()
	c.Epochs, c.Warmup, c.Clip = 10, 0.05, 2
	return of(Recipe{
		Name:    avs.BankName,
		Summary: "the first release's avs: a smaller and quicker detector",
		Data:    "mixed", Count: 10000,
		Builtin: avs.BankWeights,
		Config:  c,
		Rates: map[string]float64{
			"sgd": 0.1, "momentum": 0.02, "adagrad": 0.05, "rmsprop": 0.003, "adam": 0.01, "adamw": 0.01,
		},
	}, avs.TextureDefaults, avs.NewBank)
}
