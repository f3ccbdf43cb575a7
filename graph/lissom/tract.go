package lissom

import (
	"math"
	"slices"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// A tract carries one activity through fields of one wiring.
type tract struct {
	Wiring
	from    *activity
	weights []float32
	size    int     // from one unit's weights to the next; 0 if all share theirs
	corners []int32 // the first column of each column's fields, in from
	rim     int
	runs    []tractRun
	bands   []tractBand // of rows, which the cores share out
}

// A tractRun is neighbours in a row, whose fields lie in the blocks from left to right.
type tractRun struct {
	corners     []int32
	left, right int
}

type tractBand struct {
	top, bottom int
	fields      kernel.Fields
	patch       []float32
}

func newTract(w Wiring, weights []float32, from *activity) *tract {
	t := &tract{Wiring: w, from: from, weights: weights}
	if len(weights) > w.Size() {
		t.size = w.Size()
	}
	for i := range w.Side {
		t.corners = append(t.corners, int32(w.Centre(i)+from.margin-w.Reach()))
	}
	t.narrow(0)
	n := 1 // a small sheet is done before another core has woken
	if w.Side >= 128 || len(weights) >= 1<<23 {
		n = (w.Side + block - 1) / block
	}
	for b := range n {
		fields := kernel.Fields{Width: w.Width(), Stride: from.stride, Size: t.size}
		t.bands = append(t.bands, tractBand{
			top: b * w.Side / n, bottom: (b + 1) * w.Side / n,
			fields: fields, patch: make([]float32, w.Size()+kernel.Slack),
		})
	}
	return t
}

// narrow tells the tract that the fields have no link within rim of their edges.
func (t *tract) narrow(rim int) {
	t.rim, t.runs = rim, nil
	for corners := range slices.Chunk(t.corners, block) {
		left, right := int(corners[0])+rim, int(corners[len(corners)-1])+t.Width()-1-rim
		t.runs = append(t.runs, tractRun{corners: corners, left: left / block, right: right / block})
	}
}

// row is the first row in a plane of the fields of the sheet's row y.
func (t *tract) row(plane, y int) int { return t.from.top(plane) - t.from.margin + int(t.corners[y]) }

func (t *tract) inBands(work func(b *tractBand)) {
	if len(t.bands) == 1 {
		work(&t.bands[0])
		return
	}
	parallel.For(len(t.bands), func(i int) { work(&t.bands[i]) })
}

// everywhere is the floor that every sum is above.
var everywhere = float32(math.Inf(-1))

// add adds gain times its field's weighted sum to each unit's sum that is above
// floor. It reads no weight of a row that is silent.
func (t *tract) add(sums []float32, gain, floor float32) {
	t.inBands(func(b *tractBand) {
		f, width := &b.fields, t.Width()
		for y := b.top; y < b.bottom; y++ {
			for plane := range t.Planes {
				start := t.row(plane, y)
				top, bottom := start+t.rim, start+width-1-t.rim
				below, above := t.from.lit(top, bottom)
				for i := range t.runs {
					run, first, last := &t.runs[i], bottom+1, top-1
					for b := run.left; b <= run.right; b++ {
						first, last = min(first, int(below[b])), max(last, int(above[b]))
					}
					if unit := y*t.Side + i*block; first <= last {
						f.Corners, f.Rows = run.corners, last-first+1
						weights := t.weights[unit*t.size+(plane*width+first-start)*width:]
						kernel.Weigh(sums[unit:], weights, t.from.values[first*f.Stride:], f, gain, floor)
					}
				}
			}
		}
	})
}

// learn is Hebb's rule with normalisation, w' = (w + rate y x) / sum(w + rate y x),
// which leaves the field of a silent unit as it is.
func (t *tract) learn(activity []float32, rate float32) {
	if rate == 0 {
		return
	}
	t.inBands(func(b *tractBand) {
		width, stride, size := t.Width(), t.from.stride, t.Size()
		for y := b.top; y < b.bottom; y++ {
			for x, active := range activity[y*t.Side:][:t.Side] {
				if active == 0 {
					continue
				}
				for plane := range t.Planes {
					corner := t.row(plane, y)*stride + int(t.corners[x])
					kernel.Patch(b.patch[plane*width*width:], t.from.values[corner:], width, stride)
				}
				kernel.Hebb(t.weights[(y*t.Side+x)*size:][:size], b.patch, rate*active)
			}
		}
	})
}
