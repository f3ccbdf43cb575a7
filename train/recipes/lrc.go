package recipes

import (
	"maps"

	"github.com/striate/striate/graph/lrc"
)

func lrcRecipes() []Recipe {
	sheet := network(lrc.Name, "a sheet with sparse lateral links, which pays for their length and is pruned",
		50000, 6, 0.006)
	sheet.Data = "layouts"
	sheet.Config.Batch, sheet.Config.MinSteps = 128, 500
	sheet.Inherited = []string{"links", "long"}
	maps.Copy(sheet.Rates, map[string]float64{"sgd": 20, "momentum": 3, "adagrad": 0.05, "rmsprop": 0.002})
	sheet.Precondition = func(settings any, optimizer string) {
		settings.(*lrc.Settings).Damped = optimizer == "sgd" || optimizer == "momentum" // the others scale each weight
	}

	shallow := network(lrc.CNNName, "a shallow CNN with a dilated skip that reaches past its receptive field",
		5000, 8, 0.003)
	shallow.Data = "layouts"
	shallow.Config.Batch, shallow.Config.MinSteps = 64, 500
	shallow.Rates["sgd"] = 0.05

	return []Recipe{of(sheet, lrc.Defaults, lrc.New), of(shallow, lrc.CNNDefaults, lrc.NewCNN)}
}
