package lissom

// A linkComparison compares the pairs of units that an inhibitory link joins with those
// that pruning has parted.
type linkComparison struct {
	Kept float64 // the share of the links
	// Linked and Unlinked are the mean difference in each kind of pair. Both count
	// each distance alike, since near units are alike whatever their links.
	Linked, Unlinked float64
}

// compareLinks measures a difference, such as [Map.Apart], across the inhibitory
// links. It is false if no distance has pairs of both kinds, as before pruning.
func (m *Model) compareLinks(difference func(a, b int) float64) (linkComparison, bool) {
	type tally struct{ sum, count float64 }
	p := m.Sheet.Inhibitory
	byDistance := make([][2]tally, 2*p.Reach()*p.Reach()+1) // squared
	for unit := range p.Side * p.Side {
		field := p.Field(unit)
		p.Visit(unit, func(i, dx, dy int) {
			t := &byDistance[dx*dx+dy*dy][0]
			if field[i] == 0 {
				t = &byDistance[dx*dx+dy*dy][1]
			}
			t.sum += difference(unit, unit+dy*p.Side+dx)
			t.count++
		})
	}
	var l linkComparison
	var pairs, matched float64
	for _, t := range byDistance[1:] {
		l.Kept, pairs = l.Kept+t[0].count, pairs+t[0].count+t[1].count
		if n := min(t[0].count, t[1].count); n > 0 {
			l.Linked, l.Unlinked, matched = l.Linked+n*t[0].sum/t[0].count, l.Unlinked+n*t[1].sum/t[1].count, matched+n
		}
	}
	if matched == 0 {
		return linkComparison{Kept: l.Kept / max(pairs, 1)}, false
	}
	return linkComparison{Kept: l.Kept / pairs, Linked: l.Linked / matched, Unlinked: l.Unlinked / matched}, true
}
