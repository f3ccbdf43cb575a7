package recipes

import (
	"context"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
)

// fitJob trains a model by its recipe, with some settings changed, on images that are already open.
func fitJob(ctx context.Context, model string, set []string, seed int, training data.Dataset) (graph.Model, error) {
	job, err := NewJob(model)
	for i := 0; err == nil && i < len(set); i++ {
		err = job.Set(set[i])
	}
	if err != nil {
		return nil, err
	}
	job.Config.Seed = uint64(seed)
	m, err := job.Build(training.Classes())
	if err != nil {
		return nil, err
	}
	t, err := train.New(m, training, job.Config)
	if err != nil {
		return nil, err
	}
	return m, t.Run(ctx, nil)
}
