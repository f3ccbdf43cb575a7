package inspect

import (
	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
	"github.com/striate/striate/graph/hmax"
	"github.com/striate/striate/graph/view"
	"github.com/striate/striate/train"
	"github.com/striate/striate/train/recipes"
)

// Gabors draws the filters of HMAX's first stage.
func Gabors() *plot.Figure { return hmax.Gabors() }

// Probabilities draws a model's answer for an image, as a bar for each of the likeliest classes.
func Probabilities(m graph.Model, img *data.Image) (*plot.Figure, error) {
	return view.Probabilities(m, img)
}

// Matches draws a model's view "matches": the prototypes that speak most for its answer to an image.
func Matches(m graph.Model, img *data.Image) (*plot.Figure, error) {
	run := Run{Result: recipes.Result{Model: m}}
	return run.Figure("matches", Options{Image: img})
}

// Lengths draws a model's view "lengths": those of its links, through training. It is nil if there are no links.
func Lengths(m graph.Model, history []train.Epoch) *plot.Figure {
	run := Run{Result: recipes.Result{Model: m, History: history}}
	f, _ := run.Figure("lengths", Options{})
	return f
}
