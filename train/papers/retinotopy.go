package papers

import (
	"fmt"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/retinotopy"
	"github.com/striate/striate/train/experiment"
)

var twins = []string{"logpolar", "cartesian"}

// searchers are the models of retinotopy/search: the twins, and the source's two generations.
var searchers = map[string][]string{
	"logpolar": nil, "cartesian": {"view=cartesian"},
	"boxes-logpolar": {"misses=false"}, "boxes-cartesian": {"misses=false", "view=cartesian"},
	"whole-logpolar": {"learn=whole"},
}

var searcherNames = slices.Concat(twins, []string{"boxes-logpolar", "boxes-cartesian", "whole-logpolar"})

func retinotopyExperiments() []experiment.Experiment {
	return []experiment.Experiment{
		{
			Name:    "retinotopy/rotation",
			Summary: "accuracy against rotation, zoom and shift, for both twins, trained upright",
			Seeds:   3,
			Data:    "CIFAR-10, a folder of classes or a list of boxes (default: scenes)",
			Models:  twins,
			Run:     retinotopyRotation,
		},
		{
			Name:    "retinotopy/search",
			Summary: "the pointing game, and accuracy before and after a saccade",
			Seeds:   3,
			Data:    "a list of boxes, and of masks if there are any (default: scenes)",
			Models:  searcherNames,
			Run:     retinotopySearch,
		},
	}
}

// A twinLab is the images that the twins are trained and tested on.
type twinLab struct {
	*experiment.Lab
	name           string
	generated      bool
	training, test data.Dataset
}

func openTwinLab(l *experiment.Lab) (c twinLab, err error) {
	c.Lab = l
	if c.training, c.test, err = openData(l, retinotopy.Name, "scenes", 1); err != nil {
		return c, err
	}
	c.name = l.DataName("scenes", c.training, c.test)
	c.generated = l.Recipes.Generates(c.name)
	if c.generated {
		c.test = data.Sample(c.test, 1000)
	}
	if l.Quick {
		c.training, c.test = data.Sample(c.training, 2000), data.Sample(c.test, 100)
	}
	return c, nil
}

// repeat trains a model for each seed, and measures it. Images from files are also mirrored.
func (c twinLab) repeat(
	model, task string, set []string, measure func(*retinotopy.Model) (experiment.Values, error),
) (experiment.Sample, error) {
	s := retinotopy.Defaults()
	if err := s.Suit(c.training); err != nil {
		return nil, err
	}
	set = append([]string{"learn=" + s.Learn, fmt.Sprint("field=", s.Field), fmt.Sprint("flip=", !c.generated)}, set...)
	if c.Quick {
		set = append(set, "size=16", "epochs=3")
	}
	condition := fmt.Sprintf("%s on %d and %d examples from %s", task, c.training.Len(), c.test.Len(), c.name)
	return c.Repeat(model, condition, c.Seeds, func(seed int) (experiment.Values, error) {
		m, err := c.Fit(retinotopy.Name, set, seed, c.training)
		if err != nil {
			return nil, err
		}
		return measure(m.(*retinotopy.Model))
	})
}

func (c twinLab) method() string {
	return fmt.Sprintf("Trained on %d and tested on %d examples from %s. Mean ± standard deviation over %d seeds.",
		c.training.Len(), c.test.Len(), c.name, c.Seeds)
}
