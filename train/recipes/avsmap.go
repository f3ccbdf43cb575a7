package recipes

import (
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/train"
)

func field() Recipe {
	c := train.Defaults()
	c.Optimizer, c.Rate, c.Schedule, c.Warmup = "soap", 0.004, "linear", 0.04
	c.Epochs, c.MinSteps, c.Batch = 2, 1500, 8
	return of(Recipe{
		Name:    avs.FieldName,
		Summary: "dendrites at four scales and a small network: the angle at each pixel, and the length at each angle",
		Data:    "micrographs", Count: 7500,
		Builtin: avs.FieldWeights,
		Config:  c,
		Rates: map[string]float64{
			"sgd": 0.02, "momentum": 0.004, "adagrad": 0.02, "rmsprop": 0.001, "adam": 0.003, "adamw": 0.003,
			"soap": 0.004,
		},
	}, avs.FieldDefaults, avs.NewField)
}
