package graph

import (
	"cmp"
	"math/bits"
	"runtime"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/memory"
	"github.com/striate/striate/internal/parallel"
)

// A Predictor runs a model on all cores, and keeps its graphs between calls.
// It is safe for concurrent use. Make a new one after the weights change.
type Predictor struct {
	model    Model
	spec     Spec
	program  *Program
	features parallel.Pool[[]Features] // a shard's, kept for their memory
}

// NewPredictor returns a predictor for m's present weights.
func NewPredictor(m Model) *Predictor {
	forward := func(p *Pass) G.Nodes { return G.Nodes{m.Forward(p)} }
	return &Predictor{model: m, spec: m.Spec(), program: NewProgram(forward)}
}

// Predict answers for each image. For many calls, keep a [Predictor].
func Predict(m Model, images ...*data.Image) ([]Prediction, error) {
	return NewPredictor(m).Predict(images...)
}

// Predict answers for each image, and fails if any does.
func (p *Predictor) Predict(images ...*data.Image) ([]Prediction, error) {
	answers, errs := p.PredictEach(len(images), func(i int) (*data.Image, error) { return images[i], nil })
	return answers, cmp.Or(errs...)
}

// PredictEach answers for the n images that load gives, or says why it could
// not. It calls load from many goroutines, and holds one image a core at a time.
func (p *Predictor) PredictEach(n int, load func(i int) (*data.Image, error)) ([]Prediction, []error) {
	answers, errs := make([]Prediction, n), make([]error, n)
	size, cores := cmp.Or(p.spec.PredictShard, p.spec.Shard), runtime.GOMAXPROCS(0)
	eachShard, eachImage := parallel.For, inTurn
	if size == 0 { // the graph's own ops use the cores
		size, cores = 32, 1
		eachShard, eachImage = inTurn, parallel.For
	}
	size = max(1, min(size, (n+cores-1)/cores))
	eachShard((n+size-1)/size, func(shard int) {
		from, to := shard*size, min((shard+1)*size, n)
		features := p.features.Get()
		defer p.features.Put(features)
		if len(*features) < size {
			*features = make([]Features, size)
		}
		batch := make([]*Features, 1<<bits.Len(uint(to-from-1))) // a power of two: few sizes, so few graphs
		eachImage(to-from, func(i int) {
			answers[from+i] = noAnswer()
			img, err := load(from + i)
			if err == nil {
				err = p.encode(img, &(*features)[i])
			}
			if errs[from+i] = err; err == nil {
				batch[i] = &(*features)[i]
			}
		})
		p.answer(batch, answers[from:to], errs[from:to])
	})
	return answers, errs
}

func (p *Predictor) encode(img *data.Image, f *Features) error {
	img, err := p.spec.Input.Apply(img)
	if err != nil {
		return err
	}
	f.Reset()
	return p.model.Encode(img, f)
}

// answer sets the answer or the error of each image of a batch that is not nil.
func (p *Predictor) answer(batch []*Features, answers []Prediction, errs []error) {
	if !slices.Contains(errs, nil) {
		return
	}
	err := p.program.Run(batch, func(outputs [][]float32) error {
		width := len(outputs[0]) / len(batch)
		for i, f := range batch {
			if f != nil {
				answers[i], errs[i] = p.spec.Answer(outputs[0][i*width:][:width], f.Blank)
			}
		}
		return nil
	})
	err = memory.Advise(err, "the model's size, or GOMAXPROCS")
	for i := range errs {
		errs[i] = cmp.Or(errs[i], err)
	}
}

func inTurn(n int, work func(int)) {
	for i := range n {
		work(i)
	}
}
