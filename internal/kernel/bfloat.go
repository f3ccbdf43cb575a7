package kernel

import (
	"iter"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/striate/striate/internal/pages"
)

// HasBFloat16 reports whether products are quicker in bfloat16 here. The processors that have AMX also have the vector
// instruction, but run it more slowly than float32's.
func HasBFloat16() bool {
	return active == avx512 && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512BF16 && !cpu.X86.HasAMXTile
}

// Factors says what a [Product] multiplies. Its sums are always float32.
type Factors int

// All but Exact need [HasBFloat16].
const (
	Exact   Factors = iota
	Rounded         // to bfloat16, which has 8 significant bits, as they are read
	Paired          // each float's place holds two terms in bfloat16, which the processor multiplies at once
)

// A packing is room for Paired factors.
type packing struct {
	a, b                  []float32
	aRows, aCols, bStarts []int32
}

var packings = sync.Pool{New: func() any { return new(packing) }}

// packedColumns of B are rounded at a time. A panel's rows are too short to read quickly from memory.
const packedColumns = 256

// roundAndRun rounds A, and then B as it is needed.
func (p *Product) roundAndRun(outEnd int) {
	q := packings.Get().(*packing)
	defer packings.Put(q)
	m, k, panel := len(p.ARows), len(p.ACols), Panel()
	pairs := (k + 1) / 2
	q.packA(p.A, p.ARows, p.ACols)
	width, stride := min(p.N, packedColumns), panel
	if width > panel {
		stride = strideFor(width)
	}
	q.b, q.bStarts = room(q.b, pairs*stride), multiples(q.bStarts, k, p.BRow)
	for j := 0; j < p.N; j += panel {
		if j%width == 0 {
			interleaveBF16(half(q.b, 0), &p.B[j], &q.bStarts[0], k, min(width, p.N-j), 2*stride)
		}
		productBF16(&p.Out[j], &q.a[0], &q.b[j%width], &p.OutRows[0], &q.aRows[0], &q.aCols[0],
			m, min(panel, p.N-j), pairs, stride,
			at(p.Scale, j, p.N), at(p.Bias, j, p.N), at(p.Addend, j, outEnd), flag(p.Rectify))
	}
}

// packA reads A along whichever of its axes has adjacent floats, and keeps that order.
func (q *packing) packA(a []float32, rows, cols []int32) {
	m, k := len(rows), len(cols)
	pairs := (k + 1) / 2
	if k > 1 && cols[1] != cols[0]+1 {
		stride := strideFor(m)
		q.a, q.aRows, q.aCols = room(q.a, pairs*stride), multiples(q.aRows, m, 1), multiples(q.aCols, pairs, stride)
		for first, n := range runs(rows) {
			interleaveBF16(half(q.a, 2*first), &a[rows[first]], &cols[0], k, n, 2*stride)
		}
		return
	}
	stride := strideFor(pairs)
	q.a, q.aRows, q.aCols = room(q.a, m*stride), multiples(q.aRows, m, stride), multiples(q.aCols, pairs, 1)
	for i := 0; k%2 == 1 && i < m; i++ {
		q.a[i*stride+pairs-1] = 0 // the last term has no partner
	}
	for first, n := range runs(cols) {
		roundBF16(half(q.a, first), &a[cols[first]], &rows[0], m, n, 2*stride)
	}
}

// strideFor leaves room after n floats for a vector that overruns them. It is an odd number of cache lines, so that
// rows fall in different sets.
func strideFor(n int) int { return (n+31)&^15 | 16 }

// runs yields the start and length of each stretch of consecutive offsets.
func runs(offsets []int32) iter.Seq2[int, int] {
	return func(yield func(first, n int) bool) {
		first := 0
		for i := 1; i <= len(offsets); i++ {
			if i < len(offsets) && offsets[i] == offsets[i-1]+1 {
				continue
			}
			if !yield(first, i-first) {
				return
			}
			first = i
		}
	}
}

// multiples fills a table with 0, step, 2 step and so on.
func multiples(table []int32, n, step int) []int32 {
	table = slices.Grow(table[:0], n)[:n]
	for i := range table {
		table[i] = int32(i * step)
	}
	return table
}

// room returns at least n floats, which start on a page.
func room(x []float32, n int) []float32 {
	if len(x) < n {
		return pages.Floats(max(n, 1<<14))
	}
	return x
}

// half points to the i-th 16 bits of x.
func half(x []float32, i int) *uint16 { return &(*[2]uint16)(unsafe.Pointer(&x[i/2]))[i%2] }
