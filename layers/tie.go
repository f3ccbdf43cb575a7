package layers

import "slices"

// An Action says where each of the eight [Symmetries] sends each place along one
// axis of a tensor, when the image is turned or mirrored.
type Action [8][]int

func newAction(n int, move func(s Symmetry, i int) int) (a Action) {
	for g, s := range Symmetries() {
		for i := range n {
			a[g] = append(a[g], move(s, i))
		}
	}
	return a
}

// Len is the length of the axis.
func (a Action) Len() int { return len(a[0]) }

// Invariant is the action on n channels that stay as they are, such as colours.
func Invariant(n int) Action { return newAction(n, func(_ Symmetry, i int) int { return i }) }

// Regular is the action on n features that each have a copy for every symmetry
// (Cohen and Welling 2016). Channel 8f + g is feature f after symmetry g.
func Regular(n int) Action {
	all := Symmetries()
	return newAction(8*n, func(s Symmetry, i int) int {
		copied := all[i%8]
		if s.Mirror {
			copied = Symmetry{Turns: 4 - copied.Turns, Mirror: !copied.Mirror}
		}
		moved := Symmetry{Turns: (copied.Turns + s.Turns) % 4, Mirror: copied.Mirror}
		return i/8*8 + slices.Index(all[:], moved)
	})
}

// AngleBins is the action on an even number of channels, of which channel i
// stands for the orientation (i + 1/2) 180°/n.
func AngleBins(n int) Action {
	return newAction(n, func(s Symmetry, i int) int {
		if s.Mirror {
			i = n - 1 - i
		}
		return (i + s.Turns*n/2) % n
	})
}

// Taps is the action on the pixels of a square window, row by row from the top.
func Taps(side int) Action {
	return newAction(side*side, func(s Symmetry, i int) int {
		row, column := i/side, i%side
		if s.Mirror {
			row = side - 1 - row
		}
		for range s.Turns {
			row, column = side-1-column, row
		}
		return row*side + column
	})
}

// Beside returns the action on a's channels followed by b's.
func (a Action) Beside(b Action) (both Action) {
	for g := range both {
		both[g] = slices.Clone(a[g])
		for _, i := range b[g] {
			both[g] = append(both[g], a.Len()+i)
		}
	}
	return both
}

// Of returns the action on a's places when each holds a set of b's channels, as the pixels of a block do.
func (a Action) Of(b Action) (both Action) {
	for g := range both {
		both[g] = make([]int, 0, a.Len()*b.Len())
		for _, place := range a[g] {
			for _, channel := range b[g] {
				both[g] = append(both[g], place*b.Len()+channel)
			}
		}
	}
	return both
}

// Tie finds the weights of a tensor that must be equal for its layer to follow
// turns and mirrors. It returns the number of free weights, and which of them
// each element of the tensor is, as op.Take wants it.
func Tie(axes ...Action) (index []int32, free int) {
	rows, columns := Invariant(1), axes[len(axes)-1]
	for _, a := range axes[:len(axes)-1] {
		rows = rows.Of(a)
	}
	width := columns.Len()
	index = slices.Repeat([]int32{-1}, rows.Len()*width)
	for row := range rows.Len() {
		for column := range width {
			if index[row*width+column] >= 0 {
				continue
			}
			for g := range rows {
				index[rows[g][row]*width+columns[g][column]] = int32(free)
			}
			free++
		}
	}
	return index, free
}
