package op

import (
	"slices"

	"github.com/striate/striate/internal/memory"
	"github.com/striate/striate/internal/pages"
)

// An Arena is the memory of machines that take turns, such as those for several
// sizes of batch. A run of one overwrites the outputs of the others.
type Arena struct {
	// Approximate lets its machines take gorgonia's exp and sigmoid from vector kernels, which are
	// several times as fast and right to a few parts in a million. Set it before compiling.
	Approximate bool

	floats []float32
}

// A block is the stretch of an arena that holds a step's value.
type block struct {
	from, to int
	owner    *step
}

// cacheLine is the floats in a 64-byte line. Each block is whole lines.
const cacheLine = 16

// allot gives each step the first gap that fits it by its turn.
func (a *Arena) allot(steps []*step) error {
	for _, s := range steps {
		for _, x := range s.in {
			x.readers++
			if s.run == nil {
				x.readers++ // gorgonia's ops may return a view of an operand
			}
		}
	}
	var all, live []block // live is in order of address
	end := 0
	for _, s := range steps {
		if s.run == nil {
			continue
		}
		n := (size(s.node) + cacheLine - 1) / cacheLine * cacheLine
		i, from := 0, 0
		for ; i < len(live) && from+n > live[i].from; i++ {
			from = live[i].to
		}
		b := block{from, from + n, s}
		all = append(all, b)
		live = slices.Insert(live, i, b)
		end = max(end, b.to)
		for _, x := range s.in {
			x.readers--
		}
		live = slices.DeleteFunc(live, func(b block) bool { return b.owner.readers == 0 })
	}
	if len(a.floats) < end {
		if err := memory.Check(4 * int64(end)); err != nil {
			return err
		}
		a.floats = pages.Floats(end)
	}
	for _, b := range all {
		x := b.owner.node
		b.owner.value = Tensor(slices.Clip(a.floats[b.from:][:size(x)]), x.Shape()...)
	}
	return nil
}
