package kernel

import (
	"math"
	"slices"
	"sync"
)

// A Transform is one of the three matrices of Winograd's F(4x4, 3x3), in which a
// 3 x 3 filter g on a 6 x 6 tile d gives 4 x 4 outputs from 36 products
// (Lavin and Gray 2016):
//
//	Outputᵀ [(Filter g Filterᵀ) ⊙ (Input d Inputᵀ)] Output
type Transform int

// The transforms, which have six rows.
const (
	Filter Transform = iota
	Output
	Input
)

// Side is that of the tiles that t takes.
func (t Transform) Side() int { return [...]int{3, 4, 6}[t] }

// matrices are Toom and Cook's. These points, with infinity as the sixth, round
// less than the usual 0, ±1, ±2.
var matrices = func() (flat [3][36]float32) {
	var m [3][6][6]float32
	points := []float64{0, 1 / math.Sqrt2, -1 / math.Sqrt2, math.Sqrt2, -math.Sqrt2}
	m[Filter][5][2], m[Output][5][3], m[Input][5] = 1, 1, withRoots(points)
	for i, p := range points {
		others, scale := slices.Delete(slices.Clone(points), i, i+1), 1.0
		for _, q := range others {
			scale *= p - q
		}
		m[Input][i] = withRoots(others)
		for j := range 4 {
			power := math.Pow(p, float64(j))
			m[Filter][i][j], m[Output][i][j] = float32(power/scale), float32(power)
		}
	}
	for i := range 3 * 6 {
		copy(flat[i/6][i%6*6:], m[i/6][i%6][:])
	}
	return flat
}()

// withRoots returns the coefficients of the product of x - root, lowest power first.
func withRoots(roots []float64) (rounded [6]float32) {
	c := [7]float64{1: 1} // after a leading zero
	for _, root := range roots {
		for i := 6; i > 0; i-- {
			c[i] = c[i-1] - root*c[i]
		}
	}
	for i, x := range c[1:] {
		if math.Abs(x) > 1e-9 {
			rounded[i] = float32(x)
		}
	}
	return rounded
}

// Planes hold transformed tiles: element e of tile i, in channel j, is Data[e Plane + i Row + j].
type Planes struct {
	Data          []float32
	Plane, Row, N int
	Pairs         Pairs
}

// Pairs says which neighbours [Transform.Expand] puts in one float's place, as [Paired] factors.
// An odd one out is paired with zero.
type Pairs int

// All but NoPairs need [HasBFloat16].
const (
	NoPairs Pairs = iota
	ChannelPairs
	TilePairs
)

// Size is the rows, and the floats in each, that some tiles of n channels take. Pairs are written in whole vectors.
func (p Pairs) Size(tiles, n int) (rows, floats int) {
	switch p {
	case ChannelPairs:
		return tiles, (n + 15) / 16 * 8
	case TilePairs:
		return (tiles + 1) / 2, (n + 15) / 16 * 16
	}
	return tiles, n
}

func (p Planes) checked(tiles int) *float32 {
	rows, n := p.Pairs.Size(tiles, p.N)
	return at(p.Data, 0, 35*p.Plane+(rows-1)*p.Row+n)
}

type expander func(x, planes *float32, table *int32, tiles, n, row, plane, kind int)

// Expand writes M X Mᵀ for each tile X. The table has the offsets in x of each
// tile's pixels, row by row; a negative one stands for zeros.
func (t Transform) Expand(p Planes, x []float32, table []int32) {
	side := t.Side()
	tiles := len(table) / (side * side)
	if hasSIMD() {
		body := [...]expander{widest(expandSIMD, expandAVX512), expandChannelsBF16, expandTilesBF16}[p.Pairs]
		body(&x[0], p.checked(tiles), &table[0], tiles, p.N, p.Row, p.Plane, int(t))
		return
	}
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	for i := range tiles {
		for j := 0; j < p.N; j += blockWidth {
			n := min(blockWidth, p.N-j)
			for e, offset := range table[i*side*side:][:side*side] {
				clear(b.x[e*n:][:n])
				if offset >= 0 {
					copy(b.x[e*n:][:n], x[int(offset)+j:])
				}
			}
			b.sandwich(Matrix{Data: matrices[t][:], Row: 6, Col: 1}, 6, side, n)
			CopyRows(p.Data[i*p.Row+j:], b.x[:], 36, n, p.Plane, n)
		}
	}
}

// Contract is the transpose of Expand, for Filter and Output: it finishes Mᵀ X M
// into out, but for pixels whose offset is negative.
func (t Transform) Contract(out []float32, p Planes, table []int32, f Finish) {
	side := t.Side()
	tiles := len(table) / (side * side)
	if hasSIMD() {
		widest(contractSIMD, contractAVX512)(&out[0], p.checked(tiles), &table[0], tiles, p.N, p.Row, p.Plane, int(t),
			at(f.Scale, 0, p.N), at(f.Bias, 0, p.N), at(f.Addend, 0, p.N), flag(f.Rectify))
		return
	}
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	for i := range tiles {
		for j := 0; j < p.N; j += blockWidth {
			n := min(blockWidth, p.N-j)
			CopyRows(b.x[:], p.Data[i*p.Row+j:], 36, n, n, p.Plane)
			b.sandwich(Matrix{Data: matrices[t][:], Row: 1, Col: 6}, side, 6, n)
			for e, offset := range table[i*side*side:][:side*side] {
				if offset >= 0 {
					f.store(out, int(offset), j, b.x[e*n:][:n])
				}
			}
		}
	}
}

const blockWidth = 64

// A block is some channels of a tile X, and room for M X.
type block struct{ x, half [36 * blockWidth]float32 }

var blocks = sync.Pool{New: func() any { return new(block) }}

// sandwich replaces X, [columns, columns, n], by M X Mᵀ, [rows, rows, n].
func (b *block) sandwich(m Matrix, rows, columns, n int) {
	times := func(out, x []float32, n int) {
		clear(out[:rows*n])
		MulAdd(Matrix{Data: out, Row: n}, m, Matrix{Data: x, Row: n}, rows, n, columns)
	}
	times(b.half[:], b.x[:], columns*n)
	for r := range rows {
		times(b.x[r*rows*n:], b.half[r*columns*n:], n)
	}
}
