package experiment

import (
	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
)

// A Plan is a model's default job, with some changes.
type Plan struct {
	Model    string
	Settings any      // a pointer to the model's own struct; nil for its defaults
	Set      []string // then changed by each "name=value"
	Data     string   // empty for the model's own source
	Count    int      // images to generate; 0 for the model's own number
	Seed     int
}

// Recipes train models and open data by name, as the command does. Package recipes supplies them.
type Recipes interface {
	// Load opens a model file.
	Load(path string) (graph.Model, error)
	// Generates reports whether a source is a generator's name.
	Generates(source string) bool
	// Open returns all of a source, or count generated images that no model is trained on.
	Open(source string, count int) (data.Dataset, error)
	// Datasets opens and splits a plan's images.
	Datasets(Plan) (training, test data.Dataset, err error)
	// Trainer returns a plan's untrained model, and its trainer. If training is nil, that has the plan's images.
	Trainer(p Plan, training data.Dataset) (graph.Model, *train.Trainer, error)
}

// Fit trains a model on images that are already open, with some settings changed.
func (l *Lab) Fit(model string, set []string, seed int, training data.Dataset) (graph.Model, error) {
	m, t, err := l.Recipes.Trainer(Plan{Model: model, Set: set, Seed: seed}, training)
	if err != nil {
		return nil, err
	}
	return m, t.Run(l.Context, nil)
}
