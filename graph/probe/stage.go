package probe

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/viterin/vek/vek32"

	"github.com/striate/striate/internal/settings"
)

// MaxValues is the most that [Stage.Floats] returns: a gibibyte.
const MaxValues = 1 << 28

// An Axis is one of a stage's dimensions.
type Axis struct {
	Name   string // may be empty
	Labels []string
}

// Numbered returns an axis whose labels count from 0.
func Numbered(name string, n int) Axis {
	a := Axis{name, make([]string, n)}
	for i := range n {
		a.Labels[i] = strconv.Itoa(i)
	}
	return a
}

// A Stage is one step of a model's response to an image: an array of units,
// each of which is a number or a map.
type Stage struct {
	Path          string
	Axes          []Axis // of the units
	Width, Height int    // of each unit's map; 0 where a unit is a number
	Aside         bool   // it is read off the other stages, and the answer does not pass through it
	// Unit returns the values of unit i, counting with the last axis fastest. A
	// map comes row by row from the top, and may be computed by the call.
	Unit func(i int) []float32
}

// Array returns a stage whose units are the given numbers.
func Array(path string, values []float32, axes ...Axis) Stage {
	return Stage{Path: path, Axes: axes, Unit: func(i int) []float32 { return values[i : i+1] }}
}

// Units is the number of units.
func (s Stage) Units() int {
	n := 1
	for _, a := range s.Axes {
		n *= len(a.Labels)
	}
	return n
}

// Len is the number of values in the whole array.
func (s Stage) Len() int { return s.Units() * max(1, s.Width*s.Height) }

// Shape is that of the whole array: the units' axes, then any map's height and width.
func (s Stage) Shape() []int {
	shape := []int{}
	for _, a := range s.Axes {
		shape = append(shape, len(a.Labels))
	}
	if s.Width > 0 {
		shape = append(shape, s.Height, s.Width)
	}
	return shape
}

// AxisNames names each length of the shape, where it can.
func (s Stage) AxisNames() []string {
	names := []string{}
	for _, a := range s.Axes {
		names = append(names, a.Name)
	}
	if s.Width > 0 {
		names = append(names, "y", "x")
	}
	return names
}

// Label names unit i by its place on each axis.
func (s Stage) Label(i int) string {
	parts := make([]string, len(s.Axes))
	for j, a := range slices.Backward(s.Axes) {
		parts[j], i = a.Labels[i%len(a.Labels)], i/len(a.Labels)
	}
	return strings.Join(parts, " ")
}

// Floats returns the whole array, in row-major order.
func (s Stage) Floats() ([]float32, error) {
	if s.Len() > MaxValues {
		return nil, fmt.Errorf("stage %s has the shape %v, past the limit of %d values: use a smaller image",
			s.Path, s.Shape(), MaxValues)
	}
	values := make([]float32, 0, s.Len())
	for i := range s.Units() {
		values = append(values, s.Unit(i)...)
	}
	return values, nil
}

// Mean returns the stage averaged over the axes that have these names.
func (s Stage) Mean(axes ...string) Stage {
	at := slices.IndexFunc(s.Axes, func(a Axis) bool { return slices.Contains(axes, a.Name) })
	if at < 0 {
		return s
	}
	n, stride, mean := len(s.Axes[at].Labels), Stage{Axes: s.Axes[at+1:]}.Units(), s
	mean.Axes = slices.Concat(s.Axes[:at], s.Axes[at+1:])
	mean.Unit = func(i int) []float32 {
		sum := make([]float32, max(1, s.Width*s.Height))
		for j := range n {
			vek32.Add_Inplace(sum, s.Unit((i/stride*n+j)*stride+i%stride))
		}
		vek32.DivNumber_Inplace(sum, float32(n))
		return sum
	}
	return mean.Mean(axes...)
}

// Stages are a model's response to one image, from the retina to the answer.
type Stages []Stage

// Find returns the stage that has this path.
func (all Stages) Find(path string) (Stage, error) {
	var paths []string
	for _, s := range all {
		if s.Path == path {
			return s, nil
		}
		paths = append(paths, s.Path)
	}
	return Stage{}, settings.Unknown("stage", path, paths)
}
