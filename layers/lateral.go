package layers

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/striate/striate/layers/op"
)

// A Link joins two units of a square sheet, which are numbered row by row.
type Link struct{ From, To int }

// Length is the distance between the link's ends, in units, on a sheet of the given side.
func (l Link) Length(side int) float64 {
	across, down := l.From%side-l.To%side, l.From/side-l.To/side
	return math.Sqrt(float64(across*across + down*down))
}

// Lateral links the units of a square sheet to one another (Park, Baek and Paik 2021):
//
//	Activation(x + W x + B)
//
// Only the links that exist are stored and computed. A graph keeps the links
// that it was built with, so build a new one after changing them.
type Lateral struct {
	Side       int
	Ends       *Param // a statistic, [links, 2]: each link's From and To, in order of To
	W          *Param // [links]
	B          *Param // [Side × Side]
	Activation Activation
}

// NewLateral returns a layer with the given links, of which there may be none.
// The weights are uniform, and together bring a unit a quarter of its own variance.
func NewLateral(path string, r *rand.Rand, side int, links []Link) *Lateral {
	l := &Lateral{Side: side, B: NewParam(path+"/b", r, 0, side*side)}
	if len(links) == 0 {
		return l
	}
	l.Ends = NewParam(path+"/ends", r, 0, len(links), 2)
	l.Ends.Statistic = true
	ends := l.Ends.Data()
	byTarget := func(a, b Link) int { return cmp.Compare(a.To, b.To) }
	for i, link := range slices.SortedStableFunc(slices.Values(links), byTarget) {
		ends[2*i], ends[2*i+1] = float32(link.From), float32(link.To)
	}
	fanIn := max(1, float64(len(links))/float64(side*side))
	limit := math.Sqrt(3. / 4 / fanIn) // U(-a, a) has the variance a²/3
	l.W = NewParam(path+"/w", r, float32(limit), len(links))
	return l
}

// Params returns the ends and the weights, if there are links, then the bias.
func (l *Lateral) Params() []*Param {
	if l.W == nil {
		return []*Param{l.B}
	}
	return []*Param{l.Ends, l.W, l.B}
}

// Check reports ends that are not units of the sheet, as a damaged file's may not be.
func (l *Lateral) Check() error {
	if l.W == nil {
		return nil
	}
	if err := op.CheckLinks(l.Ends.Data(), l.Side*l.Side, l.Side*l.Side); err != nil {
		return fmt.Errorf("%s: %w", l.Ends.Path, err)
	}
	return nil
}

// Apply keeps the shape of x, [images, Side × Side].
func (l *Lateral) Apply(x *G.Node) *G.Node {
	g := x.Graph()
	if l.W == nil {
		return l.Activation.Apply(op.Shift(x, l.B.Node(g)))
	}
	return op.Sparse(x, l.W.Node(g), l.Ends.Node(g), op.Finish{Bias: l.B.Node(g), Residual: x, Act: l.Activation})
}

// Len is the number of links.
func (l *Lateral) Len() int {
	if l.W == nil {
		return 0
	}
	return len(l.W.Data())
}

// Links returns the links, in the order of their weights.
func (l *Lateral) Links() []Link {
	links := make([]Link, l.Len())
	for i := range links {
		ends := l.Ends.Data()[2*i:]
		links[i] = Link{int(ends[0]), int(ends[1])}
	}
	return links
}

// Lengths returns the length of each link, which is the factor of its squared weight in the length penalty.
func (l *Lateral) Lengths() (lengths []float32) {
	for _, link := range l.Links() {
		lengths = append(lengths, float32(link.Length(l.Side)))
	}
	return lengths
}

// Keep removes every link but those with the given indices, which must rise. Ends and W get new values.
func (l *Lateral) Keep(indices []int) {
	if len(indices) == 0 {
		l.Ends, l.W = nil, nil
		return
	}
	var ends, w []float32
	oldEnds, oldW := l.Ends.Data(), l.W.Data()
	for _, i := range indices {
		ends, w = append(ends, oldEnds[2*i:2*i+2]...), append(w, oldW[i])
	}
	l.Ends.Value, l.W.Value = op.Tensor(ends, len(w), 2), op.Tensor(w, len(w))
}
