// Package papers holds the experiments that set our figures beside those of the
// models' sources. [recipes.FindExperiment] returns them ready to run.
//
// [recipes.FindExperiment]: https://pkg.go.dev/github.com/striate/striate/train/recipes#FindExperiment
package papers

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/train/experiment"
)

// Seeds of generated images that no model is trained on.
const (
	testSeed       = 1 << 56
	validationSeed = 2 << 56
)

// All returns every experiment, each to train its models by these recipes.
func All(recipes experiment.Recipes) []experiment.Experiment {
	all := slices.Concat(
		avsExperiments(), hmaxExperiments(), lissomExperiments(), lrcExperiments(), retinotopyExperiments())
	for i := range all {
		all[i].Recipes = recipes
	}
	return all
}

// openData splits the lab's images, or else a generator's, as a model's job would.
func openData(l *experiment.Lab, model, generator string, seed int) (training, test data.Dataset, err error) {
	source := cmp.Or(l.Data, generator)
	training, test, err = l.Recipes.Datasets(experiment.Plan{Model: model, Data: source, Seed: seed})
	if err == nil && test.Len() == 0 {
		err = fmt.Errorf("%s: the experiment needs images to spare for testing", source)
	}
	return training, test, err
}
