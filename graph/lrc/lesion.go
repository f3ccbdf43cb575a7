package lrc

// Cut returns a model without the lateral links that have the given indices. It shares m's other weights.
func (m *Model) Cut(indices []int) *Model {
	gone, cut, lateral := make([]bool, m.Lateral.Len()), *m, *m.Lateral
	for _, i := range indices {
		gone[i] = true
	}
	var kept []int
	for i := range gone {
		if !gone[i] {
			kept = append(kept, i)
		}
	}
	if cut.Lateral = &lateral; lateral.W != nil {
		lateral.Ends, lateral.W = new(*lateral.Ends), new(*lateral.W)
	}
	cut.keep(kept)
	return &cut
}

// Long returns the indices of the long links, strongest first.
func (m *Model) Long() []int {
	links := m.Lateral.Links()
	return m.strongest(func(i int) bool { return m.long(links[i]) })
}

// Matched pairs long links with local ones of like weight, for a fair lesion. From
// the strongest long link down, each takes the strongest local one that is free, of
// its sign, and within a tenth of its weight, if there is one. It returns their indices.
func (m *Model) Matched() (long, local []int) {
	links := m.Lateral.Links()
	for _, negative := range []bool{false, true} {
		list := func(long bool) []int {
			return m.strongest(func(i int) bool {
				return m.long(links[i]) == long && (m.Lateral.W.Data()[i] < 0) == negative
			})
		}
		for far, near := list(true), list(false); len(far) > 0 && len(near) > 0; {
			switch a, b := m.strength(far[0]), m.strength(near[0]); {
			case a > 1.1*b:
				far = far[1:]
			case b > 1.1*a:
				near = near[1:]
			default:
				long, local, far, near = append(long, far[0]), append(local, near[0]), far[1:], near[1:]
			}
		}
	}
	return long, local
}
