package recipes

import (
	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
)

// A Recipe makes and trains one kind of model. The fields after New are optional.
type Recipe struct {
	Name    string // as in the model's Spec
	Summary string
	Data    string // the default source
	Count   int    // images to generate
	Config  train.Config
	// Settings returns a pointer to a new copy of the model's default settings.
	Settings func() any
	// New builds an untrained model from what Settings returned.
	New func(settings any, classes []string, seed uint64) (graph.Model, error)

	// Rates are the learning rates that suit the model, by optimizer.
	Rates map[string]float64
	// Precondition fits a new model's settings to the optimizer that is chosen for it.
	Precondition func(settings any, optimizer string)
	// Stimuli, for a model that learns without labels, makes a job's Count images from its Data.
	Stimuli func(*Job) (data.Dataset, error)
	// CheckData refuses, before training starts, images that the model could not learn from.
	CheckData func(data.Dataset) error

	// Builtin reads the trained weights that come with the model.
	Builtin func() (*graph.File, error)
	// Recognise reports whether another program's file holds weights that the model can start from.
	Recognise func(*graph.File) bool
	// Adopt fits the model's settings around another model, so as to start from that one's
	// weights. It reports whether it could.
	Adopt func(settings any, other *Job) bool
	// Reset undoes those saved settings that new data should settle again.
	Reset func(settings any)
	// Inherited are the settings that saved weights overrule, although they would fit.
	Inherited []string
}

// of completes a recipe from a model's typed constructors.
func of[S any, M graph.Model](r Recipe, defaults func() S, build func(S, []string, uint64) (M, error)) Recipe {
	r.Settings = func() any { return new(defaults()) }
	r.New = func(settings any, classes []string, seed uint64) (graph.Model, error) {
		m, err := build(*settings.(*S), classes, seed)
		if err != nil {
			return nil, err
		}
		return m, nil
	}
	return r
}
