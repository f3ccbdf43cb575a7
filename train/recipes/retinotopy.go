package recipes

import (
	"cmp"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph/cnn"
	"github.com/striate/striate/graph/retinotopy"
)

func retinotopic() Recipe {
	r := network(retinotopy.Name, "a CNN behind a log-polar retina, with a Where network that moves it",
		15000, 6, 0.005)
	r.Data, r.Config.MinSteps = "scenes", 1200
	r.CheckData = data.CheckTargets
	r.Adopt = adoptCNN
	r.Reset = func(settings any) {
		settings.(*retinotopy.Settings).Learn = "auto" // the new data may have boxes where the old had none
	}
	return of(r, retinotopy.Defaults, retinotopy.New)
}

// adoptCNN makes a CNN the What network.
func adoptCNN(settings any, other *Job) bool {
	theirs, ok := other.Settings.(*cnn.Settings)
	if ok {
		s := settings.(*retinotopy.Settings)
		s.Network = other.Model
		s.Size = cmp.Or(theirs.Size, 128)
	}
	return ok
}
