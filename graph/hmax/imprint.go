package hmax

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/striate/striate/data"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers"
)

// Calibrate trains the model, with no gradient: it imprints the prototypes from
// d, unless it has some already, and fits IT to d's pictures. train.New calls it.
func (m *Model) Calibrate(d data.Dataset) error {
	r := rand.New(rand.NewPCG(m.seed, 1))
	d, counts, err := m.chooseViews(d)
	if err != nil {
		return err
	}
	seen := make([][]layers.Band, d.Len())
	if err := parallel.Try(d.Len(), func(i int) error {
		img, err := d.Image(i)
		if err == nil {
			seen[i], err = m.C1(img)
		}
		return data.Blame(d.Label(i).Name, err)
	}); err != nil {
		return err
	}
	imprinted := slices.ContainsFunc(m.S2[0].Prototypes.Data(), func(w float32) bool { return w != 0 })
	for i := 0; !imprinted && i < len(m.S2); i++ {
		order := r.Perm(len(seen))
		for j := range m.Settings.Prototypes {
			imprint(m.S2[i], j, seen[order[j%len(order)]], r)
		}
		if m.Settings.Whiten {
			whiten(m.S2[i])
		}
		if w := m.S2[i].Prototypes.Data(); m.Settings.Shuffle {
			r.Shuffle(len(w), func(a, b int) { w[a], w[b] = w[b], w[a] })
		}
	}
	m.Settings.Stored = counts
	return m.IT.Fit(m.views(seen), counts, m.Settings.Ridge)
}

// imprint makes prototype j a patch from anywhere in the bands.
func imprint(s layers.S2, j int, bands []layers.Band, r *rand.Rand) {
	places := s.Places(bands)
	s.Imprint(j, bands, places[r.IntN(len(places))])
}

func (m *Model) views(seen [][]layers.Band) [][]float32 {
	views := make([][]float32, len(seen))
	parallel.For(len(seen), func(i int) { views[i] = m.C2(seen[i]) })
	return views
}

// chooseViews returns the pictures to store, class by class, and their number in each.
func (m *Model) chooseViews(d data.Dataset) (data.Dataset, []int, error) {
	if len(d.Classes()) != len(m.Classes) {
		return nil, nil, fmt.Errorf("the data's classes are %q, but the model's are %q", d.Classes(), m.Classes)
	}
	s, members := m.Settings, make([][]int, len(m.Classes))
	for _, i := range rand.New(rand.NewPCG(m.seed, 2)).Perm(d.Len()) {
		if c := d.Label(i).Class; c >= 0 && len(members[c]) < min(s.Views, mostViews/len(m.Classes)) {
			members[c] = append(members[c], i)
		}
	}
	var chosen []int
	s.Stored = nil
	for c, pictures := range members {
		if len(pictures) == 0 {
			return nil, nil, fmt.Errorf("class %q has no pictures to learn from", m.Classes[c])
		}
		chosen, s.Stored = append(chosen, pictures...), append(s.Stored, len(pictures))
	}
	return data.Subset(d, chosen), s.Stored, s.Check()
}
