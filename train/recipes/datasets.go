package recipes

import (
	"fmt"

	"github.com/striate/striate/data"
)

// Datasets opens the training and test images. The test set may be empty. It also
// settles the settings that were left to the data, such as a CNN's size.
func (j *Job) Datasets() (training, test data.Dataset, err error) {
	sources := j.Registry().Sources(j.Reader, j.Count, j.Config.Seed)
	var source data.Source
	if r := j.recipe(); r.Stimuli == nil {
		source, err = sources.Open(j.Data, Training)
	} else {
		source.Train, err = r.Stimuli(j)
	}
	if err != nil {
		return nil, nil, err
	}
	training, test = source.Train, source.Test
	switch {
	case j.Test != "":
		if source, err = sources.Open(j.Test, Testing); err != nil {
			return nil, nil, err
		}
		if test = source.Test; test == nil {
			test = source.Train
		}
	case test == nil && !j.ByFile:
		training, test = data.Split(numbered{training}, j.Holdout, j.Config.Seed)
	case test == nil:
		training, test = data.Split(training, j.Holdout, j.Config.Seed)
	}
	if j.Noise > 0 {
		training = data.SaltAndPepper(training, j.Noise, j.Config.Seed)
	}
	if s, ok := j.Settings.(interface{ Suit(data.Dataset) error }); ok {
		err = s.Suit(training)
	}
	if check := j.recipe().CheckData; err == nil && check != nil {
		err = check(data.Source{Train: training, Test: test}.All())
	}
	return training, test, err
}

// numbered gives each image a name of its own, even if it shares a file.
type numbered struct{ data.Dataset }

func (d numbered) Label(i int) data.Label {
	label := d.Dataset.Label(i)
	label.Name = fmt.Sprintf("%s (image %d)", label.Name, i+1)
	return label
}
