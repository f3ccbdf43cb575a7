package view

import (
	"cmp"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/data/plot"
	"github.com/striate/striate/graph"
)

// Probabilities draws a model's answer for an image, as a bar for each of the likeliest classes.
func Probabilities(m graph.Model, img *data.Image) (*plot.Figure, error) {
	const mostBars = 16
	answers, err := graph.Predict(m, img)
	if err != nil {
		return nil, err
	}
	answer := answers[0]
	classes := Largest(answer.Probabilities, mostBars)
	slices.Sort(classes)
	var names []string
	var heights []float64
	for _, c := range classes {
		names = append(names, m.Spec().Classes[c])
		heights = append(heights, float64(answer.Probabilities[c]))
	}
	bars := plot.Bars("", "probability", names, heights)
	bars.Height = 110
	bars.Plot.Y.Min, bars.Plot.Y.Max = 0, 1
	return plot.Row(plot.Picture(cmp.Or(answer.Label, "no answer"), img, 90), bars), nil
}

// Largest returns the indices of up to n values, the largest first: the ones worth drawing.
func Largest(values []float32, n int) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return order[:min(n, len(order))]
}
