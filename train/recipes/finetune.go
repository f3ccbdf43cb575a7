package recipes

import (
	"cmp"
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

// checkUnseen refuses to score the job on images from which its first weights were learned.
func (j *Job) checkUnseen(source data.Source, validation data.Dataset) error {
	noun := "images"
	if data.Columns(source.Train) != nil {
		noun = "rows"
	}
	for _, run := range j.ancestors() {
		check := func(use string, images data.Dataset, advice string) error {
			overlap := data.FindOverlap(run.training, images)
			if overlap.Count == 0 {
				return nil
			}
			return fmt.Errorf("%d of the %d %s %s, such as %q, were trained on in %s: %s",
				overlap.Count, images.Len(), use, noun, overlap.Test, run.dir, advice)
		}
		sameSplit := fmt.Sprintf("split as it did (seed %d, holdout %g)", run.job.dataSeed(), run.job.Holdout)
		err := cmp.Or(
			check("test", source.Test, sameSplit+", or test on other data"),
			check("validation", validation,
				"use other data, start from a run of a sweep with this split, or rank nothing with -validation 0"))
		if err == nil && j.Folds > 0 {
			err = check("cross-validation", source.Train, "use other data, or leave out -folds")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// An ancestor is a run that a job's first weights come from.
type ancestor struct {
	dir      string
	job      *Job
	training data.Dataset
}

// ancestors lists the run that the job starts from, the one that it started from, and so on. It has only those that
// learned from files, and can tell only while each one's weights lie in their run folder and its files where they were.
func (j *Job) ancestors() (runs []ancestor) {
	visited := map[string]bool{}
	for j.Init != "" && !IsBuiltin(j.Init) && !visited[j.Init] {
		visited[j.Init] = true
		dir := j.Init
		if name := filepath.Base(dir); name == graph.FileName || name == CheckpointFile {
			dir = filepath.Dir(dir)
		}
		earlier, err := j.Registry().ReadRun(dir)
		if err != nil {
			break
		}
		if j = earlier; !j.isPath(j.Data) {
			continue
		}
		if source, err := j.split(); err == nil {
			training, _ := data.Split(source.Train, j.Validation, j.dataSeed())
			runs = append(runs, ancestor{dir: dir, job: j, training: training})
		}
	}
	return runs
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
