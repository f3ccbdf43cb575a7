package retinotopy

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/data"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers/op"
)

// A Look is what the model sees at one fixation.
type Look struct {
	Fixation
	Radius float64 // of the disc, in pixels: the largest that stays in the image
	graph.Prediction
	Logits []float32
	// Likelihoods are each class's. They leave room for "nothing here" if the model learned from misses.
	Likelihoods []float32
	misses      bool
}

// An Eye moves a model's fixation over images. It keeps its graphs, so make a new one after the
// weights change. It is safe for concurrent use.
type Eye struct {
	model   *Model
	saccade *graph.Program         // gives logits, hedged logits, the window and any interest
	looks   map[int]*graph.Program // by the number of windows; they give logits and hedged logits
}

// NewEye returns an eye for m's present weights.
func NewEye(m *Model) *Eye {
	e := &Eye{model: m, looks: map[int]*graph.Program{}}
	for _, windows := range []int{1, Side} {
		e.looks[windows] = graph.NewProgram(func(p *graph.Pass) G.Nodes {
			logits := m.look(m.field(p), p.Floats("windows", windows, 4), nil)
			return G.Nodes{logits, m.hedge(logits)}
		})
	}
	e.saccade = graph.NewProgram(func(p *graph.Pass) G.Nodes {
		field, windows, interest := m.inputs(p)
		chosen := saccade(windows, interest)
		logits := m.look(field, chosen, nil)
		if interest == nil {
			return G.Nodes{logits, logits, chosen}
		}
		return G.Nodes{logits, m.hedge(logits), chosen, op.Softmax(interest)}
	})
	return e
}

// encode also checks the fixations.
func (e *Eye) encode(img *data.Image, fixations ...Fixation) (*graph.Features, frame, error) {
	img, err := e.model.input.Apply(img)
	if err != nil {
		return nil, frame{}, err
	}
	f := new(graph.Features)
	if err := e.model.Encode(img, f); err != nil {
		return nil, frame{}, err
	}
	size := frame{float64(img.Width), float64(img.Height)}
	for i, at := range fixations {
		if !(0 <= at.X && at.X < size.width && 0 <= at.Y && at.Y < size.height) {
			return nil, size, fmt.Errorf("fixation %d, (%g, %g), is outside the image, which is %dx%d",
				i+1, at.X, at.Y, img.Width, img.Height)
		}
	}
	return f, size, nil
}

// Look gives what the model sees at each fixation.
func (e *Eye) Look(img *data.Image, fixations ...Fixation) ([]Look, error) {
	f, size, err := e.encode(img, fixations...)
	if err != nil {
		return nil, err
	}
	return e.look(f, size, fixations)
}

// look takes the fixations a row of the grid at a time, which stays in a core's cache.
func (e *Eye) look(f *graph.Features, size frame, fixations []Fixation) ([]Look, error) {
	m, looks, together := e.model, make([]Look, len(fixations)), Side
	if len(fixations) == 1 {
		together = 1
	}
	return looks, parallel.Try((len(fixations)+together-1)/together, func(row int) error {
		start := row * together
		some := fixations[start:min(start+together, len(fixations))]
		windows := make([]float32, 0, 4*together)
		for _, at := range some {
			windows = size.window(at).appendTo(windows)
		}
		batch := []*graph.Features{{Bytes: f.Bytes, Floats: windows[:4*together]}} // a short row ends in zeros
		return e.looks[together].Run(batch, func(outputs [][]float32) (err error) {
			for i, n := 0, len(m.What.Classes); err == nil && i < len(some); i++ {
				looks[start+i], err = m.read(some[i], size, outputs[0][i*n:][:n], outputs[1][i*n:][:n])
			}
			return err
		})
	})
}

func (m *Model) read(at Fixation, size frame, logits, hedged []float32) (Look, error) {
	answer, err := m.Spec().Answer(hedged, false)
	look := Look{
		Fixation: at, Radius: size.radius(at), Prediction: answer,
		Logits: slices.Clone(logits), Likelihoods: answer.Probabilities, misses: m.misses(),
	}
	if look.misses {
		odds := append(slices.Clone(logits), 0)
		op.SoftmaxRow(odds, odds)
		look.Likelihoods = odds[:len(logits)]
	}
	return look, err
}

// Saccade gives what the model sees where its Where network sends it, as [graph.Predict] does, and
// that network's probability for each cell of the grid. Without one, it looks at the centre.
func (e *Eye) Saccade(img *data.Image) (look Look, interest []float32, err error) {
	f, size, err := e.encode(img)
	if err != nil {
		return look, nil, err
	}
	err = e.saccade.Run([]*graph.Features{f}, func(outputs [][]float32) (err error) {
		w := outputs[2]
		at := Fixation{X: float64(w[0]+1) * size.width / 2, Y: float64(w[1]+1) * size.height / 2}
		look, err = e.model.read(at, size, outputs[0], outputs[1])
		look.Radius = float64(w[2]) * size.width / 2
		interest = slices.Concat(outputs[3:]...)
		return err
	})
	return look, interest, err
}

// A Search is the look at each fixation of the grid, row by row.
type Search []Look

// NoPrior stands for a class, in a search for any.
const NoPrior = -1

// Search looks at every fixation of the grid.
func (e *Eye) Search(img *data.Image) (Search, error) {
	f, size, err := e.encode(img)
	if err != nil {
		return nil, err
	}
	fixations := make([]Fixation, cells)
	for cell := range fixations {
		fixations[cell] = size.fixation(cell)
	}
	return e.look(f, size, fixations)
}

// Centre is the look before any saccade.
func (s Search) Centre() Look { return s[centre] }

// Saliency is a class's likelihood at each fixation or, with [NoPrior], the likeliest class's.
func (s Search) Saliency(class int) []float32 {
	saliency := make([]float32, len(s))
	for i, look := range s {
		if saliency[i] = vek32.Max(look.Likelihoods); class != NoPrior {
			saliency[i] = look.Likelihoods[class]
		}
	}
	return saliency
}

// Best is the look after a saccade to where a class is likeliest or, with [NoPrior], to the largest logit.
func (s Search) Best(class int) Look {
	return slices.MaxFunc(s, func(a, b Look) int { return cmp.Compare(a.score(class), b.score(class)) })
}

// score ranks looks. For a class it is minus the odds against it, which unlike its likelihood do not round to a tie.
func (l Look) score(class int) (score float64) {
	if class == NoPrior {
		return float64(vek32.Max(l.Logits))
	}
	for k, logit := range l.Logits {
		if k != class {
			score -= math.Exp(float64(logit - l.Logits[class]))
		}
	}
	if l.misses {
		score -= math.Exp(-float64(l.Logits[class]))
	}
	return score
}

// Points plays the pointing game: whether a class's best fixation inside its object beats the best outside.
func (s Search) Points(class int, inside func(pixel image.Point) bool) bool {
	best := map[bool]float64{true: math.Inf(-1), false: math.Inf(-1)}
	for _, look := range s {
		in := inside(look.Pixel())
		best[in] = max(best[in], look.score(class))
	}
	return best[true] > best[false]
}
