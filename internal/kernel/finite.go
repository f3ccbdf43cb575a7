package kernel

import (
	"math"
	"slices"

	"github.com/viterin/vek/vek32"
)

// FirstNotFinite returns the index of the first NaN or infinity, or -1 if there is none.
func FirstNotFinite(x []float32) int {
	notFinite := func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }
	if !notFinite(vek32.Sum(x)) { // which is quicker than looking
		return -1
	}
	return slices.IndexFunc(x, notFinite)
}

// Finite reports whether x has no NaN or infinity.
func Finite(x []float32) bool { return FirstNotFinite(x) < 0 }
