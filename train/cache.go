package train

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
)

// A cache runs a model's front end on a dataset, and keeps what fits its budget:
// an image's features or, where each epoch has new ones, the image.
type cache struct {
	model   graph.Model
	data    data.Dataset
	augment data.Augmentation
	seed    uint64

	features []*graph.Features // by image
	images   []*data.Image
	room     atomic.Int64 // bytes
	slots    []slot       // by place in the batch
}

// A slot is the memory for one image of a batch.
type slot struct {
	label   data.Label
	encoded graph.Features // just now
	lesson  []float32      // of a [Seeker]
	shown   graph.Features // shares the memory of those, or of the cache
}

func newCache(m graph.Model, d data.Dataset, config Config) *cache {
	c := &cache{
		model: m, data: d, seed: config.Seed,
		augment:  data.Augmentation{Flip: config.Flip, Shift: config.Shift, Degrees: config.Rotate},
		features: make([]*graph.Features, d.Len()),
		images:   make([]*data.Image, d.Len()),
		slots:    make([]slot, min(config.Batch, d.Len())),
	}
	c.room.Store(int64(config.CacheMB) << 20)
	return c
}

// batch returns the features of distinct images, with their targets. They hold until the next call.
func (c *cache) batch(indices []int, epoch int) ([]*graph.Features, error) {
	var missing []int
	seeker, seeks := c.model.(Seeker)
	for j, i := range indices {
		if c.features[i] == nil || seeks { // kept features have their target, and a label can be slow to make
			c.slots[j].label = c.data.Label(i)
		}
		if c.features[i] == nil {
			missing = append(missing, j)
		} else {
			c.slots[j].shown = *c.features[i]
		}
	}
	err := parallel.Try(len(missing), func(k int) error {
		s := &c.slots[missing[k]]
		return c.encode(s, indices[missing[k]], epoch)
	})
	if err != nil {
		return nil, err
	}
	batch := make([]*graph.Features, len(indices))
	for j, i := range indices {
		s := &c.slots[j]
		if seeks {
			s.shown.Floats = append(s.lesson[:0], s.shown.Floats...)
			seeker.Lesson(&s.shown, s.label, data.Random(c.seed, "lesson", epoch*c.data.Len()+i))
			s.lesson = s.shown.Floats
		}
		batch[j] = &s.shown
	}
	return batch, nil
}

// encode fills a slot from image i.
func (c *cache) encode(s *slot, i, epoch int) error {
	original, err := c.image(i, s.label)
	if err != nil {
		return err
	}
	img, showing := original, epoch*c.data.Len()+i
	varies := c.augment != data.Augmentation{}
	if varies {
		move, target := c.augment.Move(c.seed, showing), s.label.Target
		img, s.label = move.Image(img), move.Label(s.label)
		s.label.Target = move.Target(target, img.Bounds().Size())
	}
	f := &s.encoded
	f.Reset()
	if m, ok := c.model.(Sampler); ok {
		source := &watchedSource{Source: data.Random(c.seed, "example", showing)}
		err = m.Example(img, s.label, rand.New(source), f)
		varies = varies || source.used
	} else {
		err = c.model.Encode(img, f)
	}
	if err != nil {
		return data.Blame(s.label.Name, err)
	}
	f.Target = graph.Target{Class: s.label.Class, Angle: s.label.Angle}
	s.shown = *f
	switch {
	case varies && c.images[i] == nil && c.fits(bytesOf(original)):
		c.images[i] = original
	case !varies && c.fits(len(f.Bytes)+4*len(f.Floats)):
		c.features[i] = &graph.Features{
			Bytes: slices.Clone(f.Bytes), Floats: slices.Clone(f.Floats), Blank: f.Blank, Target: f.Target,
		}
	}
	return nil
}

func (c *cache) image(i int, label data.Label) (*data.Image, error) {
	if c.images[i] != nil {
		return c.images[i], nil
	}
	img, err := c.data.Image(i)
	if _, seeks := c.model.(Seeker); seeks && err == nil {
		err = label.Target.Check(img)
	}
	return img, err
}

// bytesOf is the memory of an image, which holds floats if it has no Pix.
func bytesOf(img *data.Image) int {
	if img.Pix == nil {
		return 4 * img.Width * img.Height * img.Channels
	}
	return len(img.Pix)
}

func (c *cache) fits(bytes int) bool { return c.room.Add(-int64(bytes)) >= 0 }

// A watchedSource knows whether it has been drawn from.
type watchedSource struct {
	rand.Source
	used bool
}

func (s *watchedSource) Uint64() uint64 {
	s.used = true
	return s.Source.Uint64()
}
