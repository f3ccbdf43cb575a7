package train

import (
	"slices"
	"sync/atomic"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
)

// A cache runs a model's front end on a dataset, and keeps what fits its budget:
// the features or, where each epoch moves them anew, the images.
type cache struct {
	model    graph.Model
	data     data.Dataset
	augment  data.Augmentation
	seed     uint64
	features []*graph.Features
	images   []*data.Image
	room     atomic.Int64 // bytes
	scratch  []graph.Features
}

func newCache(m graph.Model, d data.Dataset, config Config) *cache {
	c := &cache{
		model: m, data: d, features: make([]*graph.Features, d.Len()), seed: config.Seed,
		augment: data.Augmentation{Flip: config.Flip, Shift: config.Shift, Degrees: config.Rotate},
	}
	if c.augment != (data.Augmentation{}) {
		c.images = make([]*data.Image, d.Len())
	}
	c.room.Store(int64(config.CacheMB) << 20)
	return c
}

// batch returns the features of distinct images, which hold until the next call, and their labels.
func (c *cache) batch(indices []int, epoch int) ([]*graph.Features, []data.Label, error) {
	batch, labels := make([]*graph.Features, len(indices)), make([]data.Label, len(indices))
	var missing []int
	for j, i := range indices {
		if batch[j], labels[j] = c.features[i], c.data.Label(i); batch[j] == nil {
			missing = append(missing, j)
		}
	}
	if len(c.scratch) < len(missing) {
		c.scratch = make([]graph.Features, len(indices))
	}
	return batch, labels, parallel.Try(len(missing), func(k int) error {
		j, f := missing[k], &c.scratch[k]
		img, err := c.image(indices[j])
		if err != nil {
			return err
		}
		if c.images != nil {
			move := c.augment.Move(c.seed, epoch*c.data.Len()+indices[j])
			img, labels[j] = move.Image(img), move.Label(labels[j])
		}
		f.Reset()
		if err := c.model.Encode(img, f); err != nil {
			return data.Blame(labels[j].Name, err)
		}
		if batch[j] = f; c.images == nil && c.fits(len(f.Bytes)+4*len(f.Floats)) {
			c.features[indices[j]] = &graph.Features{Bytes: slices.Clone(f.Bytes), Floats: slices.Clone(f.Floats), Blank: f.Blank}
		}
		return nil
	})
}

func (c *cache) image(i int) (*data.Image, error) {
	if c.images != nil && c.images[i] != nil {
		return c.images[i], nil
	}
	img, err := c.data.Image(i)
	if err == nil && c.images != nil && c.fits(len(img.Pix)) {
		c.images[i] = img
	}
	return img, err
}

func (c *cache) fits(bytes int) bool { return c.room.Add(-int64(bytes)) >= 0 }
