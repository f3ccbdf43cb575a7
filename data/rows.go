package data

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// numbers is a dataset of the rows of a table. Each is a deep image, one pixel high.
type numbers struct {
	columns, classes []string
	labels           []Label
	values           []float32 // [rows, columns]
}

func (t *numbers) Len() int          { return len(t.labels) }
func (t *numbers) Classes() []string { return t.classes }
func (t *numbers) Label(i int) Label { return t.labels[i] }

func (t *numbers) Image(i int) (*Image, error) {
	n := len(t.columns)
	return FromFloats(n, 1, 1, t.values[i*n:][:n]), nil
}

// Columns names the numbers in each of d's rows. It is nil unless d is a table, or some of a table's rows.
func Columns(d Dataset) []string {
	if d.Len() == 0 {
		return nil
	}
	d, _ = origin(d, 0)
	if t, ok := d.(*numbers); ok {
		return t.columns
	}
	return nil
}

// WithColumns returns a table's rows with these columns, in this order. Letter case does not matter, nor does
// whether words are joined by spaces or underscores. A dataset that is not a table is returned as it is.
func WithColumns(d Dataset, columns []string) (Dataset, error) {
	have := Columns(d)
	if have == nil || len(columns) == 0 || slices.Equal(have, columns) {
		return d, nil
	}
	places, err := findColumns(have, columns)
	if err != nil {
		return nil, err
	}
	t := &numbers{columns: columns, classes: d.Classes()}
	for i := range d.Len() {
		img, err := d.Image(i)
		if err != nil {
			return nil, err
		}
		row := values(img)
		for _, place := range places {
			t.values = append(t.values, row[place])
		}
		t.labels = append(t.labels, d.Label(i))
	}
	return t, nil
}

// findColumns returns the place of each name among the headings. An exact match is preferred.
func findColumns(headings, names []string) (places []int, err error) {
	loose := func(name string) string {
		return strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(name, "_", " "))), " ")
	}
	exact, alike := map[string][]int{}, map[string][]int{}
	for i, heading := range headings {
		exact[heading] = append(exact[heading], i)
		alike[loose(heading)] = append(alike[loose(heading)], i)
	}
	for _, name := range names {
		found := exact[name]
		if found == nil {
			found = alike[loose(name)]
		}
		switch {
		case found == nil:
			return nil, fmt.Errorf("no column is named %q: the columns are %.300s", name, strings.Join(headings, ", "))
		case len(found) > 1:
			return nil, fmt.Errorf("two columns are named %q: remove or rename one", name)
		case slices.Contains(places, found[0]):
			return nil, fmt.Errorf("the column %q is asked for twice", headings[found[0]])
		}
		places = append(places, found[0])
	}
	return places, nil
}

// Cells returns a table of made-up measurements of n cells, whose classes follow known rules:
//
//	pyramidal  if soma area > 200 and spike width > 0.7
//	basket     otherwise, if firing rate > 60 or spike width < 0.4
//	stellate   otherwise
//
// The column depth says nothing of the class.
func Cells(n int, seed uint64) Dataset {
	const basket, pyramidal, stellate = 0, 1, 2
	t := &numbers{
		columns: []string{"soma area (µm²)", "spike width (ms)", "firing rate (Hz)", "depth (µm)"},
		classes: []string{"basket", "pyramidal", "stellate"},
	}
	for i := range n {
		r := Random(seed, "cells", i)
		between := func(low, high float32) float32 { return low + (high-low)*r.Float32() }
		area, width, rate, depth := between(80, 400), between(0.25, 1.25), between(1, 100), between(100, 1500)
		class := stellate
		if area > 200 && width > 0.7 {
			class = pyramidal
		} else if rate > 60 || width < 0.4 {
			class = basket
		}
		t.values = append(t.values, area, width, rate, depth)
		t.labels = append(t.labels, Label{Name: fmt.Sprint("cell ", i+1), Class: class, Angle: math.NaN()})
	}
	return t
}
