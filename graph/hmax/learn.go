package hmax

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers"
)

// FewestToImprint is the pictures that it takes to put a new prototype to use:
// one to imprint it from, and two to see how its response varies.
const FewestToImprint = 3

// A Lesson is a new object.
type Lesson struct {
	Label      string
	Pictures   []*data.Image
	Prototypes int // to imprint of each size; none are from fewer than [FewestToImprint] pictures
	Seed       uint64
}

// NewLesson returns a lesson with the usual number of prototypes.
func NewLesson(label string, pictures ...*data.Image) Lesson {
	return Lesson{Label: label, Pictures: pictures, Prototypes: 25, Seed: 1}
}

// CheckPicture reports why a picture cannot be part of a lesson.
func (m *Model) CheckPicture(img *data.Image) error {
	pix, _, err := m.retina(img)
	if err == nil && slices.Max(pix) == 0 {
		err = errors.New("the picture is blank, so there is nothing to learn from it")
	}
	return err
}

// Learn returns a copy of m that knows one more object, as its last class. It
// imprints prototypes from the pictures, and tunes a unit to each. The old
// objects' units do not listen to the new prototypes, and their scores stay as they were.
func (m *Model) Learn(l Lesson) (*Model, error) {
	switch {
	case m.Settings.Stored == nil:
		return nil, errors.New("the model must be trained before it can learn another object")
	case l.Label == "" || slices.Contains(m.Classes, l.Label):
		return nil, fmt.Errorf("the object needs a name that is not among %q", m.Classes)
	case len(l.Pictures) == 0 || len(l.Pictures) > m.Settings.Views:
		return nil, fmt.Errorf("an object is learned from 1 to %d pictures (the setting views), not %d",
			m.Settings.Views, len(l.Pictures))
	case l.Prototypes < 0:
		return nil, fmt.Errorf("cannot imprint %d prototypes", l.Prototypes)
	case len(l.Pictures) < FewestToImprint:
		l.Prototypes = 0
	}
	s, old := m.Settings, m.Settings.Prototypes
	s.Prototypes, s.Stored = old+l.Prototypes, append(slices.Clone(s.Stored), len(l.Pictures))
	next, err := New(s, append(slices.Clone(m.Classes), l.Label), m.seed)
	if err != nil {
		return nil, err
	}
	next.input = m.input
	seen := make([][]layers.Band, len(l.Pictures))
	if err := parallel.Try(len(seen), func(i int) (err error) {
		if err = m.CheckPicture(l.Pictures[i]); err == nil {
			seen[i], err = m.C1(l.Pictures[i])
		}
		return data.Blame(fmt.Sprint("picture ", i+1), err)
	}); err != nil {
		return nil, err
	}

	r := rand.New(rand.NewPCG(l.Seed, 3))
	sources := slices.Repeat([]int{-1}, s.features())
	for i, layer := range next.S2 {
		for k, v := range m.S2[i].Prototypes.Data() {
			layer.Prototypes.Data()[k/old*s.Prototypes+k%old] = v
		}
		for j := old; j < s.Prototypes; j++ {
			sources[i*s.Prototypes+j] = j % len(seen)
			imprint(layer, j, seen[j%len(seen)], r)
		}
	}
	if next.IT, err = m.IT.withObject(next.views(seen), sources, s.Ridge); err != nil {
		return nil, err
	}
	return next, nil
}
