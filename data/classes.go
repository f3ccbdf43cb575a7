package data

import (
	"math"
	"slices"
	"strings"
)

// classify labels files by the names of their classes, which it sorts.
func classify(paths, names []string) (classes []string, labels []Label) {
	classes = slices.Compact(slices.Sorted(slices.Values(names)))
	for i, path := range paths {
		class, _ := slices.BinarySearch(classes, names[i])
		labels = append(labels, Label{Name: path, Class: class, Angle: math.NaN()})
	}
	if !fourOrientations(classes) {
		return classes, labels
	}
	angles := classAngles(classes)
	for i, label := range labels {
		labels[i] = AngleLabel(label.Name, angles[label.Class])
	}
	return Orientations(), labels
}

// AsAngles reads d's classes as angles, for a model that gives angles. Its classes are then the [Orientations], so
// that several may become one. It returns d itself unless every name is 0, 45, 90, 135 or -45, has a unit, as in 30deg,
// or is none, for no orientation. Other numbers are not angles, since classes such as digits are numbered too.
func AsAngles(d Dataset) Dataset {
	angles := classAngles(d.Classes())
	if angles == nil || Oriented(d.Classes()) {
		return d
	}
	switch d := d.(type) { // An image's angle is turned after it is read.
	case rotated:
		d.Dataset = AsAngles(d.Dataset)
		return d
	case speckled:
		d.Dataset = AsAngles(d.Dataset)
		return d
	case subset:
		d.Dataset = AsAngles(d.Dataset)
		return d
	}
	return angled{d, angles}
}

// MergedAsAngles reports whether [AsAngles] makes one class of two.
func MergedAsAngles(classes []string) bool {
	var nearest []int
	for _, angle := range classAngles(classes) {
		if slices.Contains(nearest, NearestClass(angle)) {
			return true
		}
		nearest = append(nearest, NearestClass(angle))
	}
	return false
}

type angled struct {
	Dataset
	angles []float64 // of each class
}

func (a angled) Classes() []string { return Orientations() }

func (a angled) Label(i int) Label {
	label := a.Dataset.Label(i)
	if label.Class >= 0 {
		angle := a.angles[label.Class]
		label.Class, label.Angle = NearestClass(angle), WrapAngle(angle)
	}
	return label
}

// classAngles returns the angle that each class stands for, or nil unless all are angles.
func classAngles(classes []string) (angles []float64) {
	for _, name := range classes {
		_, unit := cutDegrees(name)
		angle, err := parseAngle(name)
		if err != nil || !unit && !math.IsNaN(angle) && !slices.Contains([]float64{0, 45, 90, 135, -45}, angle) {
			return nil
		}
		angles = append(angles, angle)
	}
	if !slices.ContainsFunc(angles, func(angle float64) bool { return !math.IsNaN(angle) }) {
		return nil
	}
	return angles
}

// fourOrientations reports whether the classes are 0, 45, 90 and 135 degrees, once each and however spelled.
// No other classes are taken for angles unasked.
func fourOrientations(classes []string) bool {
	angles := classAngles(classes)
	for i, angle := range angles {
		angles[i] = WrapAngle(angle)
	}
	slices.Sort(angles)
	return slices.Equal(angles, []float64{0, 45, 90, 135})
}

// cutDegrees removes a unit of degrees from the end of s.
func cutDegrees(s string) (number string, found bool) {
	s = strings.ToLower(s)
	for _, unit := range []string{"°", "º", "deg", "degree", "degrees"} {
		if number, found = strings.CutSuffix(s, unit); found {
			return strings.TrimSpace(strings.TrimSuffix(number, "_")), true
		}
	}
	return s, false
}
