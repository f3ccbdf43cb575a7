package region

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/striate/striate/data"
)

// FromLabels returns a shape for each value of a label image but 0, which is the ground, named by that value.
// Colours are labels too, named as #rrggbb. In a mask, whose one value is 1 or white, each connected piece is a
// shape, and they are numbered in reading order.
func FromLabels(img *data.Image) ([]Shape, error) {
	sets := map[int]*Pixels{}
	labels, row := make([]float64, img.Width), make([]float32, img.Width)
	for y := range img.Height {
		clear(labels)
		for c := range img.Channels {
			img.Row(row, c, y, 0)
			for x, v := range row {
				if v == v {
					labels[x] = 256*labels[x] + float64(v)
				}
			}
		}
		for from, to := 0, 0; from < len(labels); from = to {
			label := labels[from]
			for to = from + 1; to < len(labels) && labels[to] == label; {
				to++
			}
			// Past 2^24, a float32 would run neighbouring labels together.
			if label != math.Trunc(label) || label < 0 || label >= 1<<24 {
				const kind = "not a label image: it holds %g, and labels are whole numbers from 0 to %d"
				return nil, fmt.Errorf(kind, label, 1<<24-1)
			}
			if label == 0 {
				continue
			}
			if sets[int(label)] == nil {
				sets[int(label)] = new(Pixels)
			}
			sets[int(label)].Add(Span{y, from, to})
		}
		if len(sets) > MaxShapes {
			return nil, errTooMany
		}
	}
	var shapes []Shape
	for _, label := range slices.Sorted(maps.Keys(sets)) {
		if len(sets) == 1 && (label == 1 || label == math.MaxUint8 || label == math.MaxUint16) {
			return pieces(*sets[label])
		}
		name := strconv.Itoa(label)
		if img.Channels > 1 {
			name = fmt.Sprintf("#%06x", label)
		}
		shapes = append(shapes, Shape{Name: name, Pixels: *sets[label]})
	}
	return shapes, nil
}

// pieces splits a set into those whose pixels touch, at a side or a corner.
func pieces(p Pixels) (shapes []Shape, _ error) {
	parent := make([]int, len(p)) // of each span, an earlier one of the same piece, or itself
	root := func(i int) int {
		for ; parent[i] != i; i = parent[i] {
			parent[i] = parent[parent[i]]
		}
		return i
	}
	for i, s := range p {
		parent[i] = i
		for k := len(p) - len(p.from(s.From-1, s.Y-1)); p[k].Y < s.Y && p[k].From <= s.To; k++ {
			a, b := root(i), root(k)
			parent[max(a, b)] = min(a, b)
		}
	}
	shapeOf := make([]int, len(p))
	for i, s := range p {
		if root(i) == i {
			if len(shapes) == MaxShapes {
				return nil, errTooMany
			}
			shapeOf[i], shapes = len(shapes), append(shapes, Shape{Name: strconv.Itoa(len(shapes) + 1)})
		}
		shapes[shapeOf[root(i)]].Pixels.Add(s)
	}
	return shapes, nil
}
