package recipes

import (
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/experiment"
)

func hmaxRecipe() Recipe {
	c := train.Defaults()
	c.Epochs, c.MinSteps, c.Batch, c.Rate, c.Clip, c.Freeze = 0, 0, 16, 0.015, 0, []string{"it"}
	return of(Recipe{
		Name:    hmax.Name,
		Summary: "HMAX: objects from imprinted prototypes; -epochs then tunes them by gradient",
		Data:    "shapes", Count: 400,
		Config: c,
		Rates:  map[string]float64{"sgd": 100, "momentum": 10, "adagrad": 0.03, "rmsprop": 0.005, "adam": 0.015, "adamw": 0.015},
	}, hmax.Defaults, hmax.New)
}

func hmaxExperiments() []experiment.Experiment {
	const pictures = "a folder of classes (default: shapes)"
	return []experiment.Experiment{
		{
			Name: "hmax/objects", Summary: "accuracy from 1 to 30 pictures a class, beside pixels, random prototypes and lenet",
			Seeds: 5, Data: pictures, Models: []string{"hmax", "published", "tuned", "random", "pixels", "lenet"}, Run: hmaxObjects,
		},
		{Name: "hmax/learn", Summary: "what a class added from five pictures gains, and costs the others", Seeds: 1, Data: pictures, Models: []string{hmax.Name}, Run: hmaxLearn},
		{Name: "hmax/invariance", Summary: "response against shift, size and rotation", Seeds: 3, Models: []string{hmax.Name}, Run: hmaxInvariance},
	}
}
