package recipes

import (
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/train"
)

func hmaxRecipe() Recipe {
	c := train.Defaults()
	c.Epochs, c.MinSteps = 0, 0 // imprinting takes no steps
	c.Batch, c.Rate, c.Clip = 16, 0.015, 0
	c.Freeze = []string{"it"}
	return of(Recipe{
		Name:    hmax.Name,
		Summary: "HMAX: objects from imprinted prototypes; -epochs then tunes them by gradient",
		Data:    "shapes", Count: 400,
		Config: c,
		Rates: map[string]float64{
			"sgd": 100, "momentum": 10, "adagrad": 0.03, "rmsprop": 0.005, "adam": 0.015, "adamw": 0.015,
		},
	}, hmax.Defaults, hmax.New)
}
