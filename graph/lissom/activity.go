package lissom

import (
	"math"

	"github.com/striate/striate/internal/kernel"
)

// block is the number of columns whose silence is noted together.
const block = 8

// An activity is square planes, one below another inside margins of zeros, as
// connection fields read them. It knows where it is silent, which is nearly everywhere.
type activity struct {
	planes, side, margin int
	stride               int
	values               []float32
	// For each row and block of columns: the nearest row that is not silent
	// there, looking down and looking up.
	below, above []int32
}

func newActivity(planes, side, margin int) *activity {
	a := &activity{planes: planes, side: side, margin: margin, stride: (side + 2*margin + block - 1) / block * block}
	n := a.top(planes) * a.stride
	a.values, a.below, a.above = make([]float32, n+kernel.Slack), make([]int32, n/block), make([]int32, n/block)
	return a
}

// top is the first row of a plane.
func (a *activity) top(plane int) int { return a.margin + plane*(a.side+a.margin) }

// set takes the values [planes, side, side].
func (a *activity) set(values []float32) {
	for plane := range a.planes {
		for y := range a.side {
			values = values[copy(a.values[(a.top(plane)+y)*a.stride+a.margin:][:a.side], values):]
		}
	}
	blocks, rows := a.stride/block, a.top(a.planes)
	for b := range blocks {
		above, waiting := int32(-1), b
		for row, i := int32(0), b; i < len(a.above); row, i = row+1, i+blocks {
			if !silent((*[block]float32)(a.values[i*block:])) {
				for above = row; waiting <= i; waiting += blocks {
					a.below[waiting] = row
				}
			}
			a.above[i] = above
		}
		for ; waiting < len(a.below); waiting += blocks {
			a.below[waiting] = int32(rows)
		}
	}
}

func silent(v *[block]float32) bool {
	bits := math.Float32bits
	return bits(v[0])|bits(v[1])|bits(v[2])|bits(v[3])|bits(v[4])|bits(v[5])|bits(v[6])|bits(v[7]) == 0
}

// lit returns below for a window's top row, and above for its bottom row.
func (a *activity) lit(top, bottom int) (below, above []int32) {
	blocks := a.stride / block
	return a.below[top*blocks:][:blocks], a.above[bottom*blocks:][:blocks]
}
