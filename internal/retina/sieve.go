package retina

// These are ours. A level with EnoughEdges is as well counted as one of training.
const (
	EnoughEdges = 1 << 14
	MostSpacing = 32 // past which passing over the windows costs more than counting them
)

// Spacing is n if counting one window in n still leaves [EnoughEdges]. A few lines on a plain ground are counted whole.
func (c Contrast) Spacing() int {
	edges := c.Sum / max(4*c.Squares/max(c.Sum, 1), 1) // at most the windows that are not flat
	return max(1, min(edges/EnoughEdges, MostSpacing))
}

// The constants of scatter: the greatest prime of 16 bits, and about that over the golden ratio.
const (
	ScatterPrime  = 65521
	ScatterFactor = 40503
)

// scatter gives place i of n a number that looks random, and is the same from either end.
func scatter(i, n int) int {
	u := int64(2*i + 1 - n)
	return int(u * u % ScatterPrime * ScatterFactor % ScatterPrime)
}

// A sieve passes the windows of a level at which scatter(x) + scatter(y) is a multiple of a spacing. So it passes its
// share of every row and column, beats with no grating, and is the same when the picture is turned or mirrored.
type sieve struct {
	Level
	spacing int
	rows    []uint8 // [spacing, width]: masks as a strip has them, for each remainder of scatter(y)
}

func (s *Scanner) sieve(l Level, spacing int) sieve {
	return sieve{l, spacing, cached(&s.sieves, [2]int{l.Width, spacing}, func() []uint8 {
		rows := make([]uint8, spacing*l.Width)
		for x := 1; x < l.Width-1; x++ {
			remainder := (spacing - scatter(x, l.Width)%spacing) % spacing
			rows[remainder*l.Width+x-1] = 255
		}
		return rows
	})}
}

// row is 255 for the windows centred on row y that pass.
func (v sieve) row(y int) []uint8 { return v.rows[scatter(y, v.Height)%v.spacing*v.Width:][:v.Width] }
