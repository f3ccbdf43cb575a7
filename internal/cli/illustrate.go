package cli

import (
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph/lissom"
	"github.com/striate/striate/train/inspect"
)

// An illustrator is a model that draws figures of its own. Figure is nil for a name that is not among them.
type illustrator interface {
	Figure(name string) *plot.Figure
}

// illustrations are the figures that one model or another draws of itself.
func illustrations() (all []drawing) {
	for _, name := range lissom.FigureNames() {
		all = append(all, drawing{name, func(r *inspect.Run) (*plot.Figure, error) {
			if m, ok := r.Model.(illustrator); ok {
				return m.Figure(name), nil
			}
			return nil, nil
		}})
	}
	return all
}
