package layers

import (
	"math"
	"slices"

	"github.com/viterin/vek/vek32"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
	"github.com/striate/striate/layers/op"
)

// S2 is the template cells of HMAX, for prototypes of one size. At each place in
// each [Band], it takes the mean squared distance from the patch there to each prototype.
type S2 struct {
	Prototypes *Param // [side, side, GaborAngles, count]
}

// NewS2 returns prototypes that are yet to be imprinted.
func NewS2(path string, side, count int) S2 {
	return S2{NewParam(path, nil, 0, side, side, GaborAngles, count)}
}

// Side is a prototype's width and height, in cells.
func (s S2) Side() int { return s.Prototypes.Value.Shape()[0] }

// Count is the number of prototypes.
func (s S2) Count() int { return s.Prototypes.Value.Shape()[3] }

// A Place is the top left cell of a patch.
type Place struct{ Band, X, Y int }

// A Match is the patch that is nearest to a prototype. Its distance is infinite if no band holds a patch.
type Match struct {
	Place
	Distance float32
}

// Places lists the patches that lie wholly inside the bands.
func (s S2) Places(bands []Band) (places []Place) {
	for b, band := range bands {
		across, down := max(band.Width-s.Side()+1, 0), max(band.Height-s.Side()+1, 0)
		for i := range across * down {
			places = append(places, Place{Band: b, X: i % across, Y: i / across})
		}
	}
	return places
}

// Imprint makes prototype j a copy of a patch.
func (s S2) Imprint(j int, bands []Band, at Place) {
	weights := s.Prototypes.Data()
	s.pair(j, bands, at, func(i int, cell float32) { weights[i] = cell })
}

// pair visits each cell of a patch, with the index of its weight in prototype j.
func (s S2) pair(j int, bands []Band, at Place, visit func(i int, cell float32)) {
	band, side, count := bands[at.Band], s.Side(), s.Count()
	for y := at.Y; y < at.Y+side; y++ {
		for _, cell := range band.Cells[(y*band.Width+at.X)*GaborAngles:][:side*GaborAngles] {
			visit(j, cell)
			j += count
		}
	}
}

// Distances returns prototype j's distance to each of the [S2.Places]. It is the
// definition of the layer, and slow.
func (s S2) Distances(j int, bands []Band) (distances []float32) {
	weights := s.Prototypes.Data()
	for _, at := range s.Places(bands) {
		var total float64
		s.pair(j, bands, at, func(i int, cell float32) { total += float64((cell - weights[i]) * (cell - weights[i])) })
		distances = append(distances, float32(total/float64(len(weights)/s.Count())))
	}
	return distances
}

var searches parallel.Pool[[]float32]

// Nearest returns each prototype's least distance, and where it was. Since
// |x - p|² = |p|² - 2 (x·p - |x|²/2), that is the largest entry in its column of a
// matrix product, in which the patch's energy |x|² is one more tap.
func (s S2) Nearest(bands []Band) []Match {
	const chunk = 96 // places at a time, whose scores stay in cache
	matches, places := slices.Repeat([]Match{{Distance: float32(math.Inf(1))}}, s.Count()), s.Places(bands)
	if len(places) == 0 {
		return matches
	}
	p, panel := s.patches(bands, places), kernel.Panel()
	size, starts, outRows := len(p.ACols)-1, p.ARows, multiples(chunk, panel)
	spare := searches.Get()
	defer searches.Put(spare)
	*spare = slices.Grow((*spare)[:0], (2*size+1+chunk)*panel)[:(2*size+1+chunk)*panel]
	p.B, p.BRow, p.Out = (*spare)[:(size+1)*panel], panel, (*spare)[(size+1)*panel:][:chunk*panel]
	squares := (*spare)[(size+1+chunk)*panel:][:size*panel]
	vek32.Repeat_Into(p.B[size*panel:], -0.5, panel)
	columns, tops := kernel.Lists{Heads: make([]kernel.Head, 1)}, make([]float32, panel)
	for _, row := range outRows {
		columns.Links = append(columns.Links, kernel.Link{X: row})
	}
	for first := 0; first < len(matches); first += panel {
		p.N = min(panel, len(matches)-first)
		kernel.CopyRows(p.B, s.Prototypes.Data()[first:], size, p.N, panel, len(matches))
		best := slices.Repeat([]float32{-math.MaxFloat32}, p.N)
		for start := 0; start < len(places); start += chunk {
			n := min(chunk, len(places)-start)
			p.ARows, p.OutRows, columns.Heads[0].Count, columns.N = starts[start:][:n], outRows[:n], int32(n), p.N
			p.Run()
			columns.Maximum(tops, p.Out)
			for j, top := range tops[:p.N] {
				for i := 0; i < n && best[j] < top; i++ {
					if p.Out[i*panel+j] == top {
						best[j], matches[first+j].Place = top, places[start+i]
					}
				}
			}
		}
		clear(tops)
		kernel.Multiply(squares, p.B, p.B)
		ones := kernel.Matrix{Data: []float32{1}}
		kernel.MulAdd(kernel.Matrix{Data: tops}, ones, kernel.Matrix{Data: squares, Row: panel}, 1, panel, size)
		for j, score := range best {
			matches[first+j].Distance = max(tops[j]-2*score, 0) / float32(size)
		}
	}
	return matches
}

// patches returns the left factor of the search. The bands lie one below
// another at the widest one's pitch, and below them lie the patches' energies.
func (s S2) patches(bands []Band, places []Place) (p kernel.Product) {
	side, pitch, tops := s.Side(), 0, []int{0}
	for b, band := range bands {
		pitch, tops = max(pitch, band.Width*GaborAngles), append(tops, tops[b]+band.Height)
	}
	half, sums := tops[len(bands)]*pitch, make([][]float64, len(bands))
	p.A = make([]float32, 2*half)
	for b, band := range bands {
		if row := band.Width * GaborAngles; len(band.Cells) > 0 {
			kernel.CopyRows(p.A[tops[b]*pitch:], band.Cells, band.Height, row, pitch, row)
			sums[b] = summedSquares(band.Cells, row)
		}
	}
	for _, at := range places {
		start := (tops[at.Band]+at.Y)*pitch + at.X*GaborAngles
		row, wide := bands[at.Band].Width*GaborAngles+1, side*GaborAngles
		sum := sums[at.Band][at.Y*row+at.X*GaborAngles:]
		p.ARows = append(p.ARows, int32(start))
		p.A[half+start] = float32(sum[side*row+wide] - sum[side*row] - sum[wide] + sum[0])
	}
	for i := range side * side * GaborAngles {
		p.ACols = append(p.ACols, int32(i/(side*GaborAngles)*pitch+i%(side*GaborAngles)))
	}
	p.ACols = append(p.ACols, int32(half))
	return p
}

// Apply is [S2.Nearest] in a graph: [images, floats] -> [images, count], each row
// of x being written by [AppendBands]. The gradient moves each prototype along
// the line to its nearest patch, and does not reach x.
func (s S2) Apply(x *G.Node) *G.Node {
	images, length, count := x.Shape()[0], x.Shape()[1], s.Count()
	each := func(in op.Args, visit func(s S2, bands []Band, row int)) {
		for n := range images {
			visit(S2{&Param{Value: in[0]}}, bandsIn(in.Floats(1)[n*length:][:length]), 4*n*count)
		}
	}
	gradient := op.Op{Kind: "nearest'", Shape: s.Prototypes.Value.Shape(), Run: func(out []float32, in op.Args) {
		clear(out)
		weights, y, dy := in.Floats(0), in.Floats(2), in.Floats(3)
		each(in, func(s S2, bands []Band, row int) {
			for j := range count {
				if at, pull := y[row+count+3*j:], 2*dy[row+j]/float32(len(out)/count); pull != 0 {
					nearest := Place{Band: int(at[0]), X: int(at[1]), Y: int(at[2])}
					s.pair(j, bands, nearest, func(i int, cell float32) { out[i] += pull * (weights[i] - cell) })
				}
			}
		})
	}}
	// The places follow the distances, so that the gradient need not search again.
	return op.Columns(op.Op{
		Kind: "nearest", Shape: tensor.Shape{images, 4 * count}, Fixed: 1,
		Run: func(out []float32, in op.Args) {
			each(in, func(s S2, bands []Band, row int) {
				for j, m := range s.Nearest(bands) {
					out[row+j] = m.Distance
					copy(out[row+count+3*j:], []float32{float32(m.Band), float32(m.X), float32(m.Y)})
				}
			})
		},
		Diff: func(in G.Nodes, y, dy *G.Node) G.Nodes { return G.Nodes{gradient.Apply(in[0], in[1], y, dy)} },
	}.Apply(s.Prototypes.Node(x.Graph()), x), 0, count)
}
