package cli

import (
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/train/inspect"
)

func (p *plotter) hmaxDrawings() []drawing {
	of := func(name string, draw func(*hmax.Model) (*plot.Figure, error)) drawing {
		return drawing{name, func(r *inspect.Run) (*plot.Figure, error) {
			if m, ok := r.Model.(*hmax.Model); ok {
				return draw(m)
			}
			return nil, nil
		}}
	}
	return []drawing{
		of("gabors", func(*hmax.Model) (*plot.Figure, error) { return inspect.Gabors(), nil }),
		of("matches", func(m *hmax.Model) (*plot.Figure, error) { return inspect.Matches(m, p.img) }),
		of("probabilities", func(m *hmax.Model) (*plot.Figure, error) { return inspect.Probabilities(m, p.img) }),
	}
}
