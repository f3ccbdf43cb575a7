package raster

// A Position is a page's place among the axes of its file. Each counts from 1,
// and is 0 if the file has no such axis.
type Position struct {
	Channel     int
	ChannelName string
	Z, Time     int
}

// An Axis is one way in which a file's pages differ. Those named C, Z and T are channel, depth and time.
type Axis struct {
	Name rune
	Len  int
}

// Axes are listed with the one that changes fastest first.
type Axes []Axis

// Position is the place of page i. An axis of length 1 is as good as none.
func (axes Axes) Position(i int) (p Position) {
	for _, axis := range axes {
		if axis.Len < 2 {
			continue
		}
		switch place := i%axis.Len + 1; axis.Name {
		case 'C':
			p.Channel = place
		case 'Z':
			p.Z = place
		case 'T':
			p.Time = place
		}
		i /= axis.Len
	}
	return p
}

// Ordered returns the axes that have the letters of order, with their lengths.
func Ordered(order string, lengths map[rune]int) (axes Axes) {
	for _, name := range order {
		axes = append(axes, Axis{name, max(lengths[name], 1)})
	}
	return axes
}
