package recipes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/memory"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train"
)

// A Job is all that decides a run's weights. It is a run folder's config.json.
type Job struct {
	Model    string `json:"model"`
	Settings any    `json:"settings"`       // a pointer to the model's own struct
	Init     string `json:"init,omitempty"` // weights to start from

	Data    string      `json:"data"`
	Test    string      `json:"test,omitempty"`              // empty for Data's own split, or else a share of it
	Holdout float64     `json:"holdout" range:"0 0.9999"`    // that share
	Count   int         `json:"count" range:"1 100000000"`   // images to generate
	Noise   float64     `json:"noise,omitempty" range:"0 1"` // salt and pepper on the training images
	Reader  data.Reader `json:"reader,omitzero"`

	// With Folds, the job is also cross-validated on its training data, so many times, and no share is held out.
	Folds   int `json:"folds,omitempty" range:"0 1000000"`
	Repeats int `json:"repeats,omitempty" range:"0 1000"`

	// Validation is the share of the training data that is kept back, for a sweep to choose by.
	Validation float64 `json:"validation,omitempty" range:"0 0.9999"`
	// DataSeed, unless it is 0, takes the seed's place in generating the data, splitting it and adding noise.
	DataSeed uint64 `json:"data_seed,omitempty"`

	Config train.Config `json:"train"`

	registry *Registry
	weights  string    // the file in which a run that was read keeps what it has learned, if anything
	version1 *version1 // nil unless that run is of version 1
}

// NewJob returns the default job for a model.
func (r *Registry) NewJob(model string) (*Job, error) {
	recipe, err := r.Find(model)
	if err != nil {
		return nil, err
	}
	j := &Job{Model: model, Data: recipe.Data, Count: recipe.Count, Config: recipe.Config, registry: r}
	j.Settings = recipe.Settings()
	if j.Labelled() {
		j.Holdout = 0.2
	}
	return j, nil
}

// Registry returns the registry in which the job's names are looked up.
func (j *Job) Registry() *Registry {
	if j.registry == nil {
		return shared()
	}
	return j.registry
}

// recipe is empty if the model is unknown, which Check reports.
func (j *Job) recipe() Recipe {
	r, _ := j.Registry().Find(j.Model)
	return r
}

// Labelled reports whether the model learns from labels, and so can be tested.
func (j *Job) Labelled() bool { return j.recipe().Stimuli == nil }

// Set changes a setting of the model, of its training or of its optimizer: "name=value". An optimizer
// brings its own rate and constants, so choose it first: see [InOrder]. A number of epochs is exact.
func (j *Job) Set(assignment string) error {
	name, _, _ := strings.Cut(assignment, "=")
	if j.Init != "" && slices.Contains(j.recipe().Inherited, name) {
		return fmt.Errorf("setting %s cannot apply: it shapes a new model, and this one starts from %s", name, j.Init)
	}
	if slices.ContainsFunc(settings.List(j.Settings), func(f settings.Field) bool { return f.Name == name }) {
		return settings.Set(assignment, j.Settings)
	}
	return j.setTraining(assignment)
}

// InOrder returns assignments in the order in which [Job.Set] should have them, so that none undoes another.
// The optimizer goes first, since it resets the rate and the constants, and then epochs, which resets min_steps.
func InOrder(assignments []string) []string {
	urgency := func(assignment string) int {
		name, _, _ := strings.Cut(assignment, "=")
		return slices.Index([]string{"epochs", "optimizer"}, name)
	}
	return slices.SortedStableFunc(slices.Values(assignments), func(a, b string) int { return urgency(b) - urgency(a) })
}

// Check reports the first setting that cannot work, without opening any file.
func (j *Job) Check() error {
	if _, err := j.Registry().Find(j.Model); err != nil {
		return err
	}
	if j.Settings == nil {
		return fmt.Errorf("the settings of %s are missing", j.Model)
	}
	if !j.Labelled() && (j.Test != "" || j.Holdout != 0 || j.Folds != 0) {
		return fmt.Errorf("test and holdout cannot apply, nor folds: %s learns without labels", j.Model)
	}
	if j.Folds == 1 || j.Folds == 0 && j.Repeats > 0 {
		return errors.New("cross-validation needs two folds or more")
	}
	if _, tabular := j.Settings.(graph.Tabular); tabular && j.Noise > 0 {
		return fmt.Errorf("noise cannot apply: %s reads a table, not images", j.Model)
	}
	if j.recipe().Config.Epochs > 0 && j.Config.Epochs == 0 {
		return fmt.Errorf("setting epochs: %s learns nothing in 0", j.Model)
	}
	if s, ok := j.Settings.(graph.Checker); ok { // of settings that limit one another
		if err := s.Check(); err != nil {
			return err
		}
	}
	c, err := j.trainConfig()
	return cmp.Or(settings.Check(j), settings.Check(j.Settings), err, c.Check())
}

// Build returns the model that training starts from.
func (j *Job) Build(classes []string) (graph.Model, error) {
	r, err := j.Registry().Find(j.Model)
	if err != nil {
		return nil, err
	}
	if s, ok := j.Settings.(graph.Sized); ok {
		if err := memory.Check(4 * s.FewestWeights(j.Model, len(classes))); err != nil {
			return nil, memory.Advise(err, "the model's size")
		}
	}
	m, err := r.New(j.Settings, classes, j.Config.Seed)
	if err != nil {
		return nil, err
	}
	if name := m.Spec().Name; name != j.Model {
		return nil, fmt.Errorf("the recipe %s builds a model whose Spec is named %q, so its files could not be opened",
			j.Model, name)
	}
	if j.Init != "" {
		if err := j.initialise(m, classes); err != nil {
			return nil, err
		}
	}
	return m, graph.SetChannel(m, j.Reader)
}
