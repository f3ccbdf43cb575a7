package recipes

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/settings"
)

// A config is a config.json of any [graph.Version]. One of version 1 names none.
type config struct {
	*Job
	Version int  `json:"version"`
	ByFile  bool `json:"by_file,omitempty"` // in version 1 only
}

// ReadJob reads a config.json, as a new job.
func (r *Registry) ReadJob(path string) (*Job, error) {
	c, err := r.readConfig(path, false)
	return c.Job, err
}

// ReadRun reads the job of a run folder. Its [Job.Datasets] are those that the run's weights were learned from,
// whichever release began it.
func (r *Registry) ReadRun(dir string) (*Job, error) {
	c, err := r.readConfig(filepath.Join(dir, ConfigFile), true)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{CheckpointFile, graph.FileName} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			c.weights = filepath.Join(dir, name)
		}
	}
	if c.weights != "" && c.Version < 2 {
		c.version1 = &version1{byFile: c.ByFile}
	}
	return c.Job, nil
}

// readConfig takes a setting that the file lacks as today's default or, for a run, as it was before it existed.
func (r *Registry) readConfig(path string, ofRun bool) (config, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return config{}, err
	}
	c, err := r.parseConfig(text, ofRun)
	if err != nil {
		return config{}, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (r *Registry) parseConfig(text []byte, ofRun bool) (c config, err error) {
	var head struct {
		Model   string
		Version int
		Train   map[string]json.RawMessage
	}
	if err := json.Unmarshal(text, &head); err != nil {
		return c, err
	}
	if head.Version > graph.Version {
		return c, fmt.Errorf("version %d is newer than this release reads: upgrade striate", head.Version)
	}
	const everyKey = 15 // of training, in version 1. A run's file has them all, wherever it has been copied to.
	if ofRun = ofRun || len(head.Train) >= everyKey; ofRun {
		head.Model = graph.Renamed(head.Model, head.Version)
	}
	if c.Job, err = r.NewJob(head.Model); err != nil {
		return c, err
	}
	if ofRun {
		settings.Backdate(c.Settings)
	}
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	c.Config.Constants = nil // not to write into the recipe's
	if err := strict.Decode(&c); err != nil {
		return c, err
	}
	c.Model = head.Model
	c.keepChanged(c.Config.Constants)
	return c, c.Check()
}

// writeConfig begins a run in a folder.
func (j *Job) writeConfig(dir string) error {
	saved := j.anchored()
	saved.Config.Constants = j.constantValues() // all of them, in case the defaults change
	return writeJSON(filepath.Join(dir, ConfigFile), config{Job: &saved, Version: graph.Version})
}

// forgetRun makes a job that [Registry.ReadRun] returned a new one.
func (j *Job) forgetRun() { j.weights, j.version1 = "", nil }

// version1 is how a run of that version was split. It took no notice of identical pictures.
type version1 struct {
	byFile bool // the rows and pages of one file were held out together
}

func (v version1) split(source data.Source, holdout float64, seed uint64) data.Source {
	source.Train = eightBit{source.Train}
	if source.Test != nil {
		return source
	}
	if !v.byFile {
		source.Train = numbered{source.Train}
	}
	source.Train, source.Test = data.Version1{}.Split(source.Train, holdout, seed)
	return source
}

// eightBit mends each deep image and stretches it by its own range, before noise or augmentation.
type eightBit struct{ data.Dataset }

func (d eightBit) Image(i int) (*data.Image, error) {
	img, err := d.Dataset.Image(i)
	if err != nil {
		return nil, err
	}
	return img.Mended().Stretched(), nil
}

// numbered gives each image a name of its own, even if it shares a file.
type numbered struct{ data.Dataset }

func (d numbered) Label(i int) data.Label {
	label := d.Dataset.Label(i)
	label.Name = fmt.Sprintf("%s (image %d)", label.Name, i+1)
	return label
}
