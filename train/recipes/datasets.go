package recipes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sirupsen/logrus"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
)

// Datasets opens the training and test images, which share no picture. The test set may be empty.
// It also settles the settings that were left to the data, such as a CNN's size.
func (j *Job) Datasets() (training, test data.Dataset, err error) {
	source, _, err := j.datasets()
	return source.Train, source.Test, err
}

// datasets is [Job.Datasets] with the validation images, which are not trained on and have no noise.
func (j *Job) datasets() (source data.Source, validation data.Dataset, err error) {
	if source, err = j.split(); err != nil {
		return data.Source{}, nil, err
	}
	source.Train, validation = data.Split(source.Train, j.Validation, j.dataSeed())
	if validation, err = j.redrawn(validation, validating); err != nil {
		return data.Source{}, nil, err
	}
	source.Train, err = j.settle(source.Train)
	if check := j.recipe().CheckData; err == nil && check != nil {
		err = check(source.All())
	}
	return source, validation, err
}

// redrawn returns as many new images as d has, if the job fine-tunes on a generator, and otherwise d. The first weights
// may have learned from any image of the job's seed, as with another -n or -holdout. No saved model learns from these.
func (j *Job) redrawn(d data.Dataset, use Use) (data.Dataset, error) {
	if j.Init == "" || !j.Registry().Generates(j.Data) || d.Len() == 0 {
		return d, nil
	}
	fresh, err := j.Registry().Sources(j.Reader, d.Len(), j.dataSeed()).For(j.Settings).Open(j.Data, use)
	return fresh.Train, err
}

func (j *Job) dataSeed() uint64 { return cmp.Or(j.DataSeed, j.Config.Seed) }

// split opens the job's images, and holds out those for testing.
func (j *Job) split() (data.Source, error) {
	source, err := j.open()
	switch {
	case err != nil:
	case j.version1 != nil:
		source = j.version1.split(source, j.Holdout, j.Config.Seed)
	case source.Test == nil && j.Folds > 0:
		source.Test = data.Subset(source.Train, nil)
	case source.Test == nil:
		source.Train, source.Test = data.Split(source.Train, j.Holdout, j.dataSeed())
		if j.Holdout > 0 && source.Test.Len() == 0 {
			logrus.Warn("nothing is held out for testing: there are too few different pictures or stacks")
		}
		source.Test, err = j.redrawn(source.Test, Testing)
	default:
		source.Train, err = j.keepApart(source)
	}
	return source, err
}

// settle returns the training images with their noise, and suits the settings to them.
func (j *Job) settle(training data.Dataset) (_ data.Dataset, err error) {
	if j.Noise > 0 {
		training = data.SaltAndPepper(training, j.Noise, j.dataSeed())
	}
	if s, ok := j.Settings.(graph.Suiter); ok {
		err = s.Suit(training)
	}
	return training, err
}

// open returns the job's images, with test images only if they were given.
func (j *Job) open() (source data.Source, err error) {
	sources := j.Registry().Sources(j.Reader, j.Count, j.dataSeed()).For(j.Settings)
	sources.version1 = j.version1 != nil
	if stimuli := j.recipe().Stimuli; stimuli != nil {
		source.Train, err = stimuli(j)
		return source, err
	}
	if source, err = sources.Open(j.Data, Training); err != nil {
		return source, err
	}
	if j.Test != "" {
		sources.columns = data.Columns(source.Train)
		other, err := sources.Open(j.Test, Testing)
		if err != nil {
			return source, err
		}
		if source.Test = other.Test; other.Test == nil {
			source.Test = other.Train
		}
	}
	if j.readsAsAngles(source.Train) {
		source.Train = data.AsAngles(source.Train)
		if source.Test != nil {
			source.Test = data.AsAngles(source.Test)
		}
	}
	return source, nil
}

// readsAsAngles reports whether d's classes, if they are named like angles, are to be read as angles. They are for
// a model that learns continuous angles, and for one that can only have the four orientations, if none are merged.
func (j *Job) readsAsAngles(d data.Dataset) bool {
	classes := d.Classes()
	if slices.Equal(classes, data.AsAngles(d).Classes()) {
		return false
	}
	if j.weights != "" { // the run has already chosen
		f, err := graph.ReadFile(j.weights)
		return err == nil && f.Knows(data.Orientations())
	}
	m, err := j.Build(data.Orientations())
	if err != nil {
		return false
	}
	if m.Spec().Readout == graph.Axis {
		return true
	}
	_, err = j.Build(classes)
	return err != nil && !data.MergedAsAngles(classes)
}

// keepApart returns the training images of a source whose test images were given, or an error if they overlap.
//
// Published datasets often have a few duplicates across their split. If those are at most a hundredth of the test
// images, their copies are left out of training, so that the test set stays the published one.
func (j *Job) keepApart(source data.Source) (data.Dataset, error) {
	overlap := data.FindOverlap(source.Train, source.Test)
	if overlap.Count == 0 {
		return source.Train, nil
	}
	if ownSplit := j.Test == "" || j.Test == j.Data; ownSplit && 100*overlap.Count <= source.Test.Len() {
		logrus.Warnf("%d of the %d test images are also training images, such as %q: their copies are not trained on",
			overlap.Count, source.Test.Len(), overlap.Test)
		return overlap.Rest, nil
	}
	if data.Columns(source.Test) != nil {
		return nil, fmt.Errorf("%d of the %d test rows are also trained on (%q has the numbers of %q): "+
			"keep identical rows on one side", overlap.Count, source.Test.Len(), overlap.Test, overlap.Train)
	}
	reason := fmt.Sprintf("%q has the pixels of %q", overlap.Test, overlap.Train)
	if overlap.Test == overlap.Train {
		reason = fmt.Sprintf("%q is in both", overlap.Test)
	}
	return nil, fmt.Errorf("%d of the %d test images are also trained on (%s): "+
		"keep each picture, and each stack, on one side", overlap.Count, source.Test.Len(), reason)
}
