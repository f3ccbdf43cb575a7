// Package view lets a model offer figures and tables of itself. `striate plot`
// draws the figures, and `striate inspect` prints the tables.
package view

import (
	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/data/table"
	"github.com/striate/striate/layers"
)

// A Provider is a model with views of its own. One that has the name of a
// standard view, such as "tuning", takes its place.
type Provider interface {
	Views() []View
}

// A View is a figure, a table, or both. Each function may be nil, or return nil where it has nothing to show.
type View struct {
	Name   string // for -only, and the figure's file
	Figure func(Context) (*plot.Figure, error)
	// Table may return, with an error, the part that it could fill.
	Table func(Context) (*Table, error)
}

// A Table is printed under its caption, if it has one.
type Table struct {
	Caption string
	*table.Table
	// JSON holds the keys that -json adds to the run's record. If it is nil,
	// the rows go under "tables", by the view's name.
	JSON map[string]any
}

// A Context is what a view may show, beside the model.
type Context struct {
	Image   *data.Image // to show the model
	Chosen  bool        // the user chose Image; otherwise it is a bar, which a view may pass over
	History []Epoch     // empty for a model file on its own
	// Test opens the images to measure the model on, and describes them. They are nil if none suit it.
	Test func() (images data.Dataset, description string, err error)
}

// An Epoch is what a model recorded of itself after one pass over the training data.
type Epoch struct {
	Number   int // from 1
	Measures map[string]float64
	Wiring   *layers.Census // nil unless the model has links to prune
}

// Drawing is the view of a figure that needs nothing but the model.
func Drawing(name string, draw func() *plot.Figure) View {
	return View{Name: name, Figure: func(Context) (*plot.Figure, error) { return draw(), nil }}
}
