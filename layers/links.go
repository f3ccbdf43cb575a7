package layers

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// A Scatter is a way to draw a sheet's lateral links. Every unit receives as many as
// any other, to within one, from distinct units. A local link comes from any unit
// within Reach with equal chance, and a long one from any beyond it.
type Scatter struct {
	Side  int     // of the sheet
	Links int     // in all
	Long  float64 // their share that is long, from 0 to 1
	Reach float64 // the greatest length of a local link, in units
}

// quota returns the local and the long links that reach a unit.
func (s Scatter) quota(unit int) (local, long int) {
	units := s.Side * s.Side
	first, last := unit*s.Links/units, (unit+1)*s.Links/units
	long = int(float64(last)*s.Long) - int(float64(first)*s.Long)
	return last - first - long, long
}

// Check reports more links than the sheet has room for.
func (s Scatter) Check() error {
	if s.Side < 1 || s.Links < 0 || !(0 <= s.Long && s.Long <= 1 && s.Reach >= 0) {
		return fmt.Errorf("cannot scatter links as %+v", s)
	}
	units := s.Side * s.Side
	near := func(to int) (n int) {
		for from := range units {
			if from != to && (Link{from, to}).Length(s.Side) <= s.Reach {
				n++
			}
		}
		return n
	}
	// A corner has the fewest near units, and the middle the fewest far ones.
	mostLocal, mostLong := near(0), units-1-near(s.Side/2*(s.Side+1))
	for unit := range units {
		if local, long := s.quota(unit); local > mostLocal || long > mostLong {
			return fmt.Errorf("%d links, %g of them long, do not fit a sheet of side %d: "+
				"with a reach of %g, a unit has room for %d local and %d long ones",
				s.Links, s.Long, s.Side, s.Reach, mostLocal, mostLong)
		}
	}
	return nil
}

// Draw returns the links. It panics if Check fails.
func (s Scatter) Draw(r *rand.Rand) []Link {
	if err := s.Check(); err != nil {
		panic(err)
	}
	links := make([]Link, 0, s.Links)
	feeds := make([]int, s.Side*s.Side) // 1 + the last unit that each was linked to
	for to := range feeds {
		draw := func(n, within int, long bool) {
			along := func(middle int) int {
				low := max(0, middle-within)
				return low + r.IntN(min(s.Side-1, middle+within)-low+1)
			}
			for n > 0 {
				link := Link{along(to/s.Side)*s.Side + along(to%s.Side), to}
				if link.From != to && feeds[link.From] != to+1 && link.Length(s.Side) > s.Reach == long {
					links, feeds[link.From], n = append(links, link), to+1, n-1
				}
			}
		}
		local, long := s.quota(to)
		draw(local, int(min(s.Reach, float64(s.Side))), false)
		draw(long, s.Side, true)
	}
	return links
}

// A Census counts a sheet's lateral links.
type Census struct {
	Links  int     `json:"links"`
	Long   int     `json:"long"`
	Length float64 `json:"length"` // of them all, in units
	// Histogram counts them by length: over 0 and up to 1, over 1 and up to 2, and so on.
	Histogram []int `json:"histogram"`
}

// Census counts the links, calling those beyond reach long.
func (l *Lateral) Census(reach float64) (c Census) {
	c.Histogram = make([]int, int(math.Sqrt2*float64(l.Side))+1)
	for _, link := range l.Links() {
		length := link.Length(l.Side)
		if c.Links, c.Length = c.Links+1, c.Length+length; length > reach {
			c.Long++
		}
		c.Histogram[max(0, min(int(math.Ceil(length)), len(c.Histogram))-1)]++
	}
	return c
}
