package train

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
)

// Encodings keep what front ends have made of one set of data, for trainers that differ in nothing but their
// [Config] and their first weights. The zero value is ready, and is safe for concurrent use.
type Encodings struct {
	mu     sync.Mutex
	recent []*encoding // the latest last
}

// keptEncodings bounds the memory where each seed has a front end of its own.
const keptEncodings = 2

// An encoding is the work of one front end.
type encoding struct {
	key [sha256.Size]byte

	once     sync.Once
	training *cache // only read, once it is filled
	err      error

	heldOut sync.Map     // of func() []*graph.Features, by the images' name
	room    atomic.Int64 // bytes left for those
}

// Share has the trainer take its features from e, where another with the same front end may have left them.
// All that share e must have the same images. Call it before [Trainer.Run], and after any [Trainer.Resume].
func (t *Trainer) Share(ctx context.Context, e *Encodings) error {
	if err := t.start(); err != nil {
		return err
	}
	key, err := t.frontEnd()
	if err != nil {
		return err
	}
	shared := e.find(key, int64(t.config.CacheMB)<<20)
	t.shared = shared
	if done, total := t.Progress(); done == total {
		return nil
	}
	shared.once.Do(func() { shared.training, shared.err = t.encodeAll(ctx) })
	if shared.err != nil {
		return shared.err
	}
	copy(t.cache.features, shared.training.features)
	copy(t.cache.images, shared.training.images)
	t.cache.room.Store(shared.training.room.Load())
	return nil
}

// find returns the encoding that has a key, or a new one with so much room for held-out images.
func (e *Encodings) find(key [sha256.Size]byte, room int64) *encoding {
	e.mu.Lock()
	defer e.mu.Unlock()
	if i := slices.IndexFunc(e.recent, func(x *encoding) bool { return x.key == key }); i >= 0 {
		return e.recent[i]
	}
	fresh := &encoding{key: key}
	fresh.room.Store(room)
	e.recent = append(e.recent, fresh)
	e.recent = slices.Delete(e.recent, 0, max(0, len(e.recent)-keptEncodings))
	return fresh
}

// frontEnd identifies what the cache would hold. Settings do not show whether the front end was drawn from the seed,
// as imprinted prototypes are, so its features of a few images count too.
func (t *Trainer) frontEnd() (key [sha256.Size]byte, err error) {
	const witnesses = 8
	spec, sample := t.model.Spec(), data.Sample(t.cache.data, witnesses)
	features := make([]graph.Features, sample.Len())
	for i := range features {
		if err := encode(t.model, sample, i, &features[i]); err != nil {
			return key, err
		}
	}
	augments := t.cache.augment != data.Augmentation{}
	text, err := json.Marshal([]any{spec.Name, spec.Settings, spec.Input, augments, t.config.CacheMB})
	for _, f := range features {
		text = fmt.Append(text, f.Bytes, f.Floats)
	}
	return sha256.Sum256(text), err
}

// encode gives f the features by which m answers for an image.
func encode(m graph.Model, d data.Dataset, i int, f *graph.Features) error {
	img, err := d.Image(i)
	if err == nil {
		err = m.Encode(img, f)
	}
	return data.Blame(d.Label(i).Name, err)
}

// encodeAll returns a cache of the training images that is as full as its budget allows.
func (t *Trainer) encodeAll(ctx context.Context) (*cache, error) {
	c := newCache(t.model, t.cache.data, t.config)
	for indices := range slices.Chunk(upTo(c.data.Len()), len(c.slots)) {
		if c.room.Load() <= 0 {
			break
		}
		if _, err := c.batch(indices, 0); cmp.Or(err, ctx.Err()) != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
	}
	return c, nil
}

func upTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

// heldOutFeatures returns the shared features of the named images, with nil for each that is not kept.
func (t *Trainer) heldOutFeatures(name string, d data.Dataset) []*graph.Features {
	if t.shared == nil || t.model.Spec().Recalibrate {
		return make([]*graph.Features, d.Len())
	}
	e := t.shared
	once, _ := e.heldOut.LoadOrStore(name, sync.OnceValue(func() []*graph.Features {
		kept := make([]*graph.Features, d.Len())
		parallel.For(d.Len(), func(i int) {
			var f graph.Features
			// An image that fails is left for the caller to meet again, and report.
			if e.room.Load() > 0 && encode(t.model, d, i, &f) == nil {
				e.room.Add(-int64(cap(f.Bytes) + 4*cap(f.Floats)))
				kept[i] = &f
			}
		})
		return kept
	}))
	return once.(func() []*graph.Features)()
}
