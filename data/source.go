package data

import "strings"

// A Source is a dataset with the split that it came with.
type Source struct {
	Train Dataset // never nil, but empty if every image is marked for testing
	Test  Dataset // nil when the source has no split of its own
}

// All returns the training images followed by the test images.
func (s Source) All() Dataset {
	if s.Test == nil {
		return s.Train
	}
	return joined{s.Train, s.Test}
}

type joined struct{ first, second Dataset }

func (j joined) Len() int          { return j.first.Len() + j.second.Len() }
func (j joined) Classes() []string { return j.first.Classes() }

func (j joined) Label(i int) Label {
	d, i := j.locate(i)
	return d.Label(i)
}

func (j joined) Image(i int) (*Image, error) {
	d, i := j.locate(i)
	return d.Image(i)
}

func (j joined) locate(i int) (Dataset, int) {
	if n := j.first.Len(); i >= n {
		return j.second, i - n
	}
	return j.first, i
}

// A role is the part of a split that an image belongs to.
type role int

const (
	unsplit role = iota
	forTraining
	forValidation
	forTesting
)

func roleOf(name string) role {
	switch strings.ToLower(name) {
	case "train", "training":
		return forTraining
	case "val", "valid", "validation":
		return forValidation
	case "test", "testing":
		return forTesting
	}
	return unsplit
}

// divide splits the pages by their roles.
func divide(set fileSet) Source { return divideBy(set, func(i int) role { return set.pages[i].role }) }

// divideBy tests on the validation images if there are no test images, and trains on them otherwise.
func divideBy(d Dataset, roleOf func(i int) role) Source {
	heldOut := forValidation
	for i := range d.Len() {
		heldOut = max(heldOut, roleOf(i))
	}
	train, test := partition(d, func(i int) bool { return roleOf(i) == heldOut })
	if test.Len() == 0 {
		return Source{Train: d}
	}
	return Source{Train: train, Test: test}
}
