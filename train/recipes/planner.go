package recipes

import (
	"cmp"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/experiment"
)

// A planner is a registry as experiments use it: an [experiment.Recipes].
type planner struct{ *Registry }

func (r planner) job(p experiment.Plan) (*Job, error) {
	j, err := r.NewJob(p.Model)
	if err != nil {
		return nil, err
	}
	if p.Settings != nil {
		j.Settings = p.Settings
	}
	for _, assignment := range InOrder(p.Set) {
		if err := j.Set(assignment); err != nil {
			return nil, err
		}
	}
	j.Data = cmp.Or(p.Data, j.Data)
	j.Count = cmp.Or(p.Count, j.Count)
	j.Config.Seed = uint64(p.Seed)
	return j, nil
}

func (r planner) Open(name string, count int) (data.Dataset, error) {
	source, err := r.Sources(data.Reader{}, count, 0).Open(name, Testing)
	if err != nil {
		return nil, err
	}
	return source.All(), nil
}

func (r planner) Datasets(p experiment.Plan) (training, test data.Dataset, err error) {
	j, err := r.job(p)
	if err != nil {
		return nil, nil, err
	}
	return j.Datasets()
}

func (r planner) Trainer(p experiment.Plan, training data.Dataset) (graph.Model, *train.Trainer, error) {
	j, err := r.job(p)
	if err != nil {
		return nil, nil, err
	}
	if training == nil {
		return new(Shared).prepare(j)
	}
	return j.trainer(training)
}
