package recipes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train/experiment"
)

// Builtin stands for a model's built-in weights, wherever a path to weights is asked for.
// It means those of the model at hand, or else of the default model. "builtin:NAME" names the model.
const Builtin = "builtin"

// A Generator draws n labelled images. One seed always gives the same.
type Generator = func(n int, seed uint64) data.Dataset

// A Registry is all that can be asked for by name. Start from [Default], and append to it.
type Registry struct {
	Models      []Recipe // the default first
	Optimizers  []Optimizer
	Generators  map[string]Generator
	Experiments []experiment.Experiment
}

// Find returns the recipe for a model.
func (r *Registry) Find(model string) (Recipe, error) {
	return find("model", model, r.Models, func(m Recipe) string { return m.Name })
}

// FindExperiment returns the experiment with this name.
func (r *Registry) FindExperiment(name string) (experiment.Experiment, error) {
	return find("experiment", name, r.Experiments, func(e experiment.Experiment) string { return e.Name })
}

// find returns the one item that has a name.
func find[T any](kind, name string, items []T, nameOf func(T) string) (none T, err error) {
	var names []string
	for _, item := range items {
		names = append(names, nameOf(item))
	}
	i := slices.Index(names, name)
	if i < 0 {
		return none, settings.Unknown(kind, name, names)
	}
	if slices.Contains(names[i+1:], name) {
		return none, fmt.Errorf("the registry has more than one %s named %s", kind, name)
	}
	return items[i], nil
}

// GeneratorNames lists the generators, in order.
func (r *Registry) GeneratorNames() []string { return slices.Sorted(maps.Keys(r.Generators)) }

// Generates reports whether a source is a generator's name.
func (r *Registry) Generates(source string) bool { return r.Generators[source] != nil }

// Sources opens datasets with the registry's generators.
func (r *Registry) Sources(reader data.Reader, count int, seed uint64) Sources {
	return Sources{Reader: reader, Count: count, Seed: seed, Generators: r.Generators}
}

// IsBuiltin reports whether a path stands for built-in weights.
func IsBuiltin(path string) bool { return path == Builtin || strings.HasPrefix(path, Builtin+":") }

// ReadWeights reads a model file, a run folder, or the [Builtin] weights of a model, which may be "" for the default.
func (r *Registry) ReadWeights(path, model string) (*graph.File, error) {
	if !IsBuiltin(path) {
		return graph.ReadFile(path)
	}
	if _, named, ok := strings.Cut(path, ":"); ok {
		model = named
	}
	var trained []string
	for i, m := range r.Models {
		if m.Builtin == nil {
			continue
		}
		if m.Name == model || model == "" && i == 0 {
			return m.Builtin()
		}
		trained = append(trained, Builtin+":"+m.Name)
	}
	return nil, fmt.Errorf("the model %s has no built-in weights: name a run folder or model file, or one of: %s",
		cmp.Or(model, "that is the default"), strings.Join(trained, ", "))
}

// Load opens a model file, a run folder or [Builtin], whichever model it holds.
func (r *Registry) Load(path string) (graph.Model, error) {
	f, err := r.ReadWeights(path, "")
	if err != nil {
		return nil, err
	}
	return r.Restore(f)
}

// Restore rebuilds the model that a file holds.
func (r *Registry) Restore(f *graph.File) (graph.Model, error) {
	name, err := f.Model()
	if err != nil {
		return nil, err
	}
	recipe, err := r.Find(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	s := recipe.Settings()
	return f.Restore(name, s, func(classes []string) (graph.Model, error) { return recipe.New(s, classes, 0) })
}
