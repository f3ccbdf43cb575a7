package papers

import (
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/train/experiment"
)

func hmaxExperiments() []experiment.Experiment {
	const pictures = "a folder of classes (default: shapes)"
	return []experiment.Experiment{
		{
			Name:    "hmax/objects",
			Summary: "accuracy from 1 to 30 pictures a class, beside pixels, random prototypes and lenet",
			Seeds:   5,
			Data:    pictures,
			Models:  []string{"hmax", "published", "tuned", "random", "pixels", "lenet"},
			Run:     hmaxObjects,
		},
		{
			Name:    "hmax/learn",
			Summary: "what a class added from five pictures gains, and costs the others",
			Seeds:   1,
			Data:    pictures,
			Models:  []string{hmax.Name},
			Run:     hmaxLearn,
		},
		{
			Name:    "hmax/invariance",
			Summary: "response against shift, size and rotation",
			Seeds:   3,
			Models:  []string{hmax.Name},
			Run:     hmaxInvariance,
		},
	}
}
