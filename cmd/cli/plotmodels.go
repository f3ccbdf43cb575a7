package cli

import (
	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/graph/lissom"
	"github.com/striate/striate/graph/lrc"
	"github.com/striate/striate/graph/retinotopy"
	"github.com/striate/striate/train/inspect"
)

// drawingOf is a figure that only models of the type M have.
func drawingOf[M any](name string, draw func(M, *inspect.Run) (*plot.Figure, error)) drawing {
	return drawing{name, func(r *inspect.Run) (*plot.Figure, error) {
		if m, ok := r.Model.(M); ok {
			return draw(m, r)
		}
		return nil, nil
	}}
}

// modelDrawings are the figures of one model or another.
func (p *plotter) modelDrawings() (all []drawing) {
	for _, name := range lissom.FigureNames() {
		all = append(all, drawingOf(name, func(m *lissom.Model, _ *inspect.Run) (*plot.Figure, error) { return m.Figure(name), nil }))
	}
	return append(all,
		drawingOf("gabors", func(*hmax.Model, *inspect.Run) (*plot.Figure, error) { return inspect.Gabors(), nil }),
		drawingOf("matches", func(m *hmax.Model, _ *inspect.Run) (*plot.Figure, error) { return inspect.Matches(m, p.img) }),
		drawingOf("probabilities", func(m *hmax.Model, _ *inspect.Run) (*plot.Figure, error) { return inspect.Probabilities(m, p.img) }),
		drawingOf("wiring", func(m *lrc.Model, _ *inspect.Run) (*plot.Figure, error) { return m.Wiring(), nil }),
		drawingOf("lengths", func(m *lrc.Model, r *inspect.Run) (*plot.Figure, error) { return inspect.Lengths(m, r.History), nil }),
		drawingOf("cost", func(_ *lrc.Model, r *inspect.Run) (*plot.Figure, error) { return inspect.Cost(r.History), nil }),
		drawingOf("saliency", p.saliency),
	)
}

func dendrite(m inspect.Dendritic, _ *inspect.Run) (*plot.Figure, error) {
	return inspect.Dendrite(m.Circuit()), nil
}

// saliency searches the image that was asked for, or else a scene.
func (p *plotter) saliency(m *retinotopy.Model, _ *inspect.Run) (*plot.Figure, error) {
	img, eye := p.img, retinotopy.NewEye(m)
	if !p.given("image") && !p.given("stimulus") {
		img, _ = data.Scenes(1, 0).Image(0)
	}
	search, err := eye.Search(img)
	if err != nil {
		return nil, err
	}
	return eye.Picture(img, search, retinotopy.NoPrior, search.Best(retinotopy.NoPrior))
}
