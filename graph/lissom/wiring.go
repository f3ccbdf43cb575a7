package lissom

// A Wiring says which units of a square source each unit of a square sheet is
// linked to: those in a field round its own place, cut off at the source's edge.
type Wiring struct {
	Side   int     // units a side
	Source int     // units a side, in each plane
	Planes int     // of the source, such as eyes
	Span   float64 // the side of the source's central square, over which the fields' centres are spread
	Radius float64 // of a field, in the source's units
	Round  bool    // fields are discs, not squares
}

// Reach is the number of source units from a field's centre to its edge.
func (w Wiring) Reach() int { return int(w.Radius) }

// Width is the side of the square that holds a field.
func (w Wiring) Width() int { return 2*w.Reach() + 1 }

// Size is the number of weights that a unit has, absent links included.
func (w Wiring) Size() int { return w.Planes * w.Width() * w.Width() }

// Centre is the source's row or column that lies under the sheet's row or column i.
func (w Wiring) Centre(i int) int {
	return int((float64(w.Source)-w.Span)/2 + (float64(i)+0.5)*w.Span/float64(w.Side))
}

// holds reports whether a field includes the place at this offset from its centre.
func (w Wiring) holds(dx, dy int) bool {
	if w.Round {
		return float64(dx*dx+dy*dy) <= w.Radius*w.Radius
	}
	return max(dx, -dx, dy, -dy) <= w.Reach()
}

// Links is the number of links in one plane of a field that no edge cuts.
func (w Wiring) Links() (n int) {
	for i := range w.Width() * w.Width() {
		if w.holds(w.offset(i)) {
			n++
		}
	}
	return n
}

// offset is where a field's weight i lies from its centre.
func (w Wiring) offset(i int) (dx, dy int) {
	return i%w.Width() - w.Reach(), i/w.Width()%w.Width() - w.Reach()
}

// Visit calls link for each place in a unit's field, with the index of its
// weight in the field and its offset from the centre.
func (w Wiring) Visit(unit int, link func(i, dx, dy int)) {
	x, y, reach, width := w.Centre(unit%w.Side), w.Centre(unit/w.Side), w.Reach(), w.Width()
	for plane := range w.Planes {
		for dy := max(-reach, -y); dy <= min(reach, w.Source-1-y); dy++ {
			for dx := max(-reach, -x); dx <= min(reach, w.Source-1-x); dx++ {
				if w.holds(dx, dy) {
					link((plane*width+dy+reach)*width+dx+reach, dx, dy)
				}
			}
		}
	}
}
