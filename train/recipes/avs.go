package recipes

import (
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/train"
)

func paper() Recipe {
	return of(Recipe{
		Name:    avs.PaperName,
		Summary: "the dendritic detector of Chen et al.: four orientations from 144 parameters",
		Data:    "bars", Count: 20000,
		Config: train.Defaults(),
		Rates:  map[string]float64{"sgd": 0.3, "momentum": 0.03, "adagrad": 0.1, "rmsprop": 0.005, "adam": 0.01, "adamw": 0.01},
	}, avs.PaperDefaults, avs.NewPaper)
}
