package recipes

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/avs"
	"github.com/striate/striate/graph/cnn"
	"github.com/striate/striate/graph/retinotopy"
	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/optim"
)

// A Job is all that decides a run's weights. It is a run folder's config.json.
type Job struct {
	Model    string `json:"model"`
	Settings any    `json:"settings"`       // a pointer to the model's own struct
	Init     string `json:"init,omitempty"` // weights to start from

	Data    string      `json:"data"`
	Test    string      `json:"test,omitempty"`              // empty for Data's own split, or else a share of it
	Holdout float64     `json:"holdout" range:"0 0.9999"`    // that share
	ByFile  bool        `json:"by_file"`                     // the rows of one file are held out together
	Count   int         `json:"count" range:"1 100000000"`   // images to generate
	Noise   float64     `json:"noise,omitempty" range:"0 1"` // salt and pepper on the training images
	Reader  data.Reader `json:"reader,omitzero"`

	Config train.Config `json:"train"`
}

// NewJob returns the default job for a model.
func NewJob(model string) (*Job, error) {
	r, err := Find(model)
	if err != nil {
		return nil, err
	}
	j := &Job{Model: model, Settings: r.Settings(), Data: r.Data, ByFile: true, Count: r.Count, Config: r.Config}
	if j.Labelled() {
		j.Holdout = 0.2
	}
	return j, nil
}

// Labelled reports whether the model learns from labels, and so can be tested.
func (j *Job) Labelled() bool {
	r, _ := Find(j.Model)
	return r.Stimuli == nil
}

// FineTune returns the job that goes on from saved weights, with their model's
// settings, and more gently than one that starts afresh. The weights may also
// be a torchvision state dict.
func FineTune(weights string) (*Job, error) {
	f, err := avs.ReadWeights(weights)
	if err != nil {
		return nil, err
	}
	name, foreign := cnn.Recognise(f)
	saved := []byte("{}")
	if !foreign {
		m, err := Restore(f)
		if err != nil {
			return nil, err
		}
		name = m.Spec().Name
		saved, _ = json.Marshal(m.Spec().Settings)
	}
	j, _ := NewJob(name)
	j.Init, j.Config.MinSteps, j.Reader.Channel = weights, j.Config.MinSteps/5, Channel(f)
	if err := json.Unmarshal(saved, j.Settings); err != nil {
		return nil, err
	}
	if s, ok := j.Settings.(*retinotopy.Settings); ok {
		s.Learn = "auto" // the new data may have boxes where the old had none
	}
	if j.Config.Optimizer == train.NoOptimizer {
		return j, nil
	}
	return j, j.SetOptimizer(j.Config.Optimizer)
}

// ReadJob reads a config.json.
func ReadJob(path string) (*Job, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var named struct{ Model string }
	var j *Job
	if err = json.Unmarshal(text, &named); err == nil {
		j, err = NewJob(named.Model)
	}
	if err == nil {
		j.ByFile = false // in the runs that were saved before there was a choice
		strict := json.NewDecoder(bytes.NewReader(text))
		strict.DisallowUnknownFields()
		err = strict.Decode(j)
	}
	if err == nil {
		err = j.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return j, nil
}

// SetOptimizer chooses the optimizer, with a rate that suits it and the model:
// a tenth as much when fine-tuning.
func (j *Job) SetOptimizer(name string) error {
	r, err := Find(j.Model)
	if err = cmp.Or(err, j.Config.Applies("optimizer")); err != nil {
		return err
	}
	o, err := optim.New(name, r.Rates[name])
	if err != nil {
		return err
	}
	if j.Init != "" {
		o.Rate /= 10
	}
	j.Config.Optimizer, j.Config.Rate, j.Config.Decay = name, o.Rate, o.Decay
	if name == r.Config.Optimizer {
		j.Config.Decay = r.Config.Decay
	}
	return nil
}

// Set changes a setting of the model or of its training: "name=value". An
// optimizer brings its own rate, and a number of epochs is then exact.
func (j *Job) Set(assignment string) error {
	name, value, _ := strings.Cut(assignment, "=")
	if err := j.Config.Applies(name); err != nil {
		return err
	}
	if r, _ := Find(j.Model); j.Init != "" && slices.Contains(r.Inherited, name) {
		return fmt.Errorf("setting %s cannot apply: it shapes a new model, and this one starts from %s", name, j.Init)
	}
	switch name {
	case "optimizer":
		return j.SetOptimizer(value)
	case "epochs":
		j.Config.MinSteps = 0
	}
	return settings.Set(assignment, j.Settings, &j.Config)
}

// Check reports the first setting that cannot work, without opening any file.
func (j *Job) Check() error {
	if j.Settings == nil {
		return fmt.Errorf("the settings of %s are missing", j.Model)
	}
	if !j.Labelled() && (j.Test != "" || j.Holdout != 0) {
		return fmt.Errorf("test and holdout cannot apply: %s learns without labels", j.Model)
	}
	if r, err := Find(j.Model); err == nil && r.Config.Epochs > 0 && j.Config.Epochs == 0 {
		return fmt.Errorf("setting epochs: %s learns nothing in 0", j.Model)
	}
	if s, ok := j.Settings.(interface{ Check() error }); ok { // of settings that limit one another
		if err := s.Check(); err != nil {
			return err
		}
	}
	return cmp.Or(settings.Check(j), settings.Check(j.Settings), j.Config.Check())
}

// Build returns the model that training starts from.
func (j *Job) Build(classes []string) (graph.Model, error) {
	r, err := Find(j.Model)
	if err != nil {
		return nil, err
	}
	m, err := r.New(j.Settings, classes, j.Config.Seed)
	if err != nil || j.Init == "" {
		return m, err
	}
	f, err := avs.ReadWeights(j.Init)
	if err != nil {
		return nil, err
	}
	if own, ok := m.(interface{ Init(*graph.File) error }); ok {
		return m, own.Init(f)
	}
	var learned []string
	if json.Unmarshal([]byte(f.Metadata["classes"]), &learned) == nil && !slices.Equal(learned, classes) {
		return nil, fmt.Errorf("%s: its classes are %q, but the data's are %q", f.Path, learned, classes)
	}
	return m, f.Get(m.Params())
}
