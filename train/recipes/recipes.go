// Package recipes trains models by name. A [Recipe] gives a model's settings, data
// and training, a [Registry] lists the recipes, and a [Job] is what `striate train`
// runs. The package's functions use the [Default] registry.
package recipes

import (
	"maps"
	"slices"
	"sync"

	"github.com/striate/striate/graph"
	"github.com/striate/striate/train/experiment"
	"github.com/striate/striate/train/papers"
)

// All returns the recipe of every model in striate, the default first.
func All() []Recipe {
	return slices.Concat(
		[]Recipe{detector(), field(), paper(), bank(), dendriticRecipe(), dnmRecipe(), hmaxRecipe()},
		cnns(),
		cortices(),
		lrcRecipes(),
		[]Recipe{retinotopic()},
	)
}

// Default returns a new registry of all that striate has, for a program to add to.
func Default() *Registry {
	r := &Registry{Models: All(), Optimizers: optimizers(), Generators: maps.Clone(generators)}
	r.Experiments = papers.All(planner{r})
	return r
}

// shared is the registry of the package's functions. It is never changed.
var shared func() *Registry

func init() { shared = sync.OnceValue(Default) } // a job falls back on it, so Default refers to it in turn

// Load opens a model file, a run folder or [Builtin], whichever model it holds.
func Load(path string) (graph.Model, error) { return shared().Load(path) }

// NewJob returns the default job for a model.
func NewJob(model string) (*Job, error) { return shared().NewJob(model) }

// Experiments returns all that `striate reproduce` can run.
func Experiments() []experiment.Experiment { return Default().Experiments }

// FindExperiment returns the experiment with this name.
func FindExperiment(name string) (experiment.Experiment, error) { return shared().FindExperiment(name) }
