package op

import (
	"slices"

	"github.com/striate/striate/internal/pages"
)

// An Arena is the memory of machines that take turns, such as those for several
// sizes of batch. A run of one overwrites the outputs of the others.
type Arena struct{ floats []float32 }

// A lot is the stretch of an arena that holds a step's value.
type lot struct {
	from, to int
	owner    *step
}

// allot gives each step the first gap that fits it by its turn.
func (a *Arena) allot(steps []*step) {
	for _, s := range steps {
		for _, x := range s.in {
			if x.readers++; s.run == nil {
				x.readers++ // gorgonia's ops may return a view of an operand
			}
		}
	}
	var all, taken []lot // taken is in order
	end := 0
	for _, s := range steps {
		if s.run == nil {
			continue
		}
		i, from, n := 0, 0, (size(s.node)+15)&^15 // whole cache lines
		for ; i < len(taken) && from+n > taken[i].from; i++ {
			from = taken[i].to
		}
		all, end = append(all, lot{from, from + n, s}), max(end, from+n)
		for _, x := range s.in {
			x.readers--
		}
		taken = slices.DeleteFunc(slices.Insert(taken, i, all[len(all)-1]), func(l lot) bool { return l.owner.readers == 0 })
	}
	if len(a.floats) < end {
		a.floats = pages.Floats(end)
	}
	for _, l := range all {
		l.owner.value = Tensor(slices.Clip(a.floats[l.from:][:size(l.owner.node)]), l.owner.node.Shape()...)
	}
}
