package recipes

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
)

// FineTune returns the job that goes on from saved weights, with their model's settings, and
// more gently than one that starts afresh. The weights may be another program's, if a recipe
// recognises them. The job is for their own model, unless model names one that can adopt them.
func (r *Registry) FineTune(weights, model string) (*Job, error) {
	f, err := r.ReadWeights(weights, model)
	if err != nil {
		return nil, err
	}
	j, err := r.jobOf(f, model)
	if err != nil {
		return nil, err
	}
	j.Config.MinSteps /= 5
	if own, _ := r.NewJob(model); own != nil && model != j.Model {
		if adopt := own.recipe().Adopt; adopt != nil && adopt(own.Settings, j) {
			j = own
		}
	}
	j.Init = weights
	input, err := f.Input()
	if err != nil {
		return nil, err
	}
	j.Reader.Channel, j.Reader.ChannelName = input.Channel, input.ChannelName
	if j.Config.Optimizer == train.NoOptimizer {
		return j, nil
	}
	return j, j.SetOptimizer(j.Config.Optimizer)
}

// jobOf returns the default job of the model in a file, with the settings that it was saved with.
// Bare weights are taken to be those of the named model.
func (r *Registry) jobOf(f *graph.File, model string) (*Job, error) {
	for _, recipe := range r.Models {
		if recipe.Recognise != nil && recipe.Recognise(f) {
			return r.NewJob(recipe.Name)
		}
	}
	if f.Bare() && model != "" {
		return r.NewJob(model)
	}
	m, err := r.Restore(f)
	if err != nil {
		return nil, err
	}
	j, err := r.NewJob(m.Spec().Name)
	if err != nil {
		return nil, err
	}
	saved, err := json.Marshal(m.Spec().Settings)
	if err == nil {
		err = json.Unmarshal(saved, j.Settings)
	}
	if reset := j.recipe().Reset; reset != nil {
		reset(j.Settings)
	}
	return j, err
}

// checkUnseen refuses test images from which the job's first weights were learned. It can tell only if those
// weights lie in their run folder, and that run's files are where they were.
func (j *Job) checkUnseen(test data.Dataset) error {
	if j.Init == "" || IsBuiltin(j.Init) || test.Len() == 0 {
		return nil
	}
	dir := j.Init
	if name := filepath.Base(dir); name == graph.FileName || name == CheckpointFile {
		dir = filepath.Dir(dir)
	}
	earlier, err := j.Registry().ReadRun(dir)
	if err != nil || j.Registry().Generates(earlier.Data) {
		return nil //nolint:nilerr // Weights with no run beside them do not say what they were trained on.
	}
	source, err := earlier.split()
	if err != nil {
		return nil //nolint:nilerr // That run's images may be gone, and cannot then be compared.
	}
	overlap := data.FindOverlap(source.Train, test)
	if overlap.Count == 0 {
		return nil
	}
	return fmt.Errorf("%d of the %d test images, such as %q, were trained on in %s: "+
		"split as it did (seed %d, holdout %g), or test on other images",
		overlap.Count, test.Len(), overlap.Test, dir, earlier.Config.Seed, earlier.Holdout)
}

// initialise gives m the weights that the job starts from.
func (j *Job) initialise(m graph.Model, classes []string) error {
	f, err := j.Registry().ReadWeights(j.Init, j.Model)
	if err != nil {
		return err
	}
	if err := f.GetInput(m); err != nil {
		return err
	}
	if recognise := j.recipe().Recognise; f.Bare() && (recognise == nil || !recognise(f)) {
		if err := f.Fill(m); err != nil {
			return err
		}
		return f.Verify(m)
	}
	if own, ok := m.(graph.Initialiser); ok {
		return own.Init(f)
	}
	var learned []string
	if json.Unmarshal([]byte(f.Metadata["classes"]), &learned) == nil && !slices.Equal(learned, classes) {
		return fmt.Errorf("%s: its classes are %q, but the data's are %q", f.Path, learned, classes)
	}
	return f.Get(m.Params())
}
