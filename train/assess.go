package train

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
)

// An Assessment is a model's metrics on images that it did not learn from, and its mean loss on them.
type Assessment struct {
	Metrics
	// Loss is that of the model's answers or, if it has no classes, the one that it trains by. It has no penalties.
	Loss float64
}

// Assess is [Evaluate] with the loss. Trainers that [Trainer.Share] encode the images once, and know them by name.
func (t *Trainer) Assess(name string, d data.Dataset) (_ *Assessment, err error) {
	a := new(Assessment)
	if len(t.model.Spec().Classes) == 0 {
		if a.Metrics, err = Evaluate(t.model, d); err == nil {
			a.Loss, err = t.declaredLoss(d)
		}
	} else {
		a.Metrics, err = evaluate(t.model, d, func(_ graph.Model, d data.Dataset, use useAnswer) (err error) {
			a.Loss, err = t.answer(name, d, use)
			return err
		})
	}
	if err == nil && notFinite(a.Loss) {
		err = fmt.Errorf("%w: its loss on held-out images is %v", ErrDiverged, a.Loss)
	}
	return a, err
}

// sampleTest scores the model on a sample of the test images.
func (t *Trainer) sampleTest() (Metrics, error) {
	sample := data.Sample(t.Test, testSample)
	if t.shared == nil || len(t.model.Spec().Classes) == 0 {
		return Evaluate(t.model, sample)
	}
	a, err := t.Assess("a sample of the test images", sample)
	return a.Metrics, err
}

// answer passes the model's answer for each image to use, in order, and returns their mean loss.
func (t *Trainer) answer(name string, d data.Dataset, use useAnswer) (float64, error) {
	spec := t.model.Spec()
	d = spec.Input.Dataset(d)
	kept := t.heldOutFeatures(name, d)
	classes := d.Classes()

	var loss rowLoss
	program := graph.NewProgram(func(p *graph.Pass) G.Nodes {
		outputs := t.model.Forward(p)
		loss = readoutLoss(spec, outputs)
		return G.Nodes{outputs}
	})
	batch := make([]*graph.Features, min(d.Len(), cmp.Or(spec.PredictShard, spec.Shard, 32)))
	scratch := make([]graph.Features, len(batch))
	total := 0.0
	for indices := range slices.Chunk(upTo(d.Len()), len(batch)) {
		clear(batch) // the last is padded, so that one graph serves
		copy(batch, kept[indices[0]:])
		err := parallel.Try(len(indices), func(j int) error {
			if batch[j] != nil {
				return nil
			}
			batch[j] = &scratch[j]
			batch[j].Reset()
			return encode(t.model, d, indices[j], batch[j])
		})
		if err != nil {
			return 0, err
		}
		err = program.Run(batch, func(outputs [][]float32) error {
			width := len(outputs[0]) / len(batch)
			unused := make([]float32, width)
			for j, i := range indices {
				y, label := outputs[0][j*width:][:width], d.Label(i)
				prediction, err := spec.Answer(y, batch[j].Blank)
				if err != nil {
					return fmt.Errorf("%w: %w", ErrDiverged, err)
				}
				use(label, prediction)
				class := -1
				if label.Class >= 0 {
					class = slices.Index(spec.Classes, classes[label.Class])
				}
				total += loss(y, class, label.Angle, unused)
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return total / float64(d.Len()), nil
}

// declaredLoss is the mean of the losses that a model declares in training, on examples that are the same for any seed.
func (t *Trainer) declaredLoss(d data.Dataset) (float64, error) {
	if _, ownRule := t.model.(Learner); ownRule {
		return 0, nil
	}
	for _, p := range t.model.Params() { // a training pass may update running statistics
		defer copy(p.Data(), slices.Clone(p.Data()))
	}
	spec := t.model.Spec()
	program := graph.NewProgram(func(p *graph.Pass) G.Nodes {
		return G.Nodes{totalLoss(spec, p, t.model.Forward(p))}
	})
	program.Training = true
	d, err := spec.Arrange(d)
	if err != nil {
		return 0, err
	}
	size := cmp.Or(spec.Shard, t.config.Batch)
	examples := newCache(t.model, spec.Input.Dataset(d), Config{Batch: size})
	total := 0.0
	for indices := range slices.Chunk(upTo(d.Len()), size) {
		batch, err := examples.batch(indices, 0)
		if err != nil {
			return 0, err
		}
		err = program.Run(batch, func(outputs [][]float32) error {
			total += float64(vek32.Sum(outputs[0]))
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return total / float64(d.Len()), nil
}
