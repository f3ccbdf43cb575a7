package train

import (
	"slices"
	"sync/atomic"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
)

// A cache runs a model's front end on a dataset, and keeps what fits its budget.
type cache struct {
	model   graph.Model
	data    data.Dataset
	kept    []*graph.Features
	room    atomic.Int64 // bytes
	scratch []graph.Features
}

func newCache(m graph.Model, d data.Dataset, megabytes int) *cache {
	c := &cache{model: m, data: d, kept: make([]*graph.Features, d.Len())}
	c.room.Store(int64(megabytes) << 20)
	return c
}

// batch returns the features of distinct images, which hold until the next call.
func (c *cache) batch(indices []int) ([]*graph.Features, error) {
	batch := make([]*graph.Features, len(indices))
	var missing []int
	for j, i := range indices {
		if batch[j] = c.kept[i]; batch[j] == nil {
			missing = append(missing, j)
		}
	}
	if len(c.scratch) < len(missing) {
		c.scratch = make([]graph.Features, len(indices))
	}
	return batch, parallel.Try(len(missing), func(k int) error {
		i, f := indices[missing[k]], &c.scratch[k]
		f.Reset()
		img, err := c.data.Image(i)
		if err != nil {
			return err
		}
		if err := c.model.Encode(img, f); err != nil {
			return data.Blame(c.data.Label(i).Name, err)
		}
		batch[missing[k]] = f
		if c.room.Add(-int64(len(f.Bytes)+4*len(f.Floats))) >= 0 {
			c.kept[i] = &graph.Features{Bytes: slices.Clone(f.Bytes), Floats: slices.Clone(f.Floats), Blank: f.Blank}
		}
		return nil
	})
}
