package conv

import (
	"github.com/striate/striate/internal/kernel"
	"github.com/striate/striate/internal/parallel"
)

// A panel of B, blockDepth rows deep, stays in the nearest caches while
// blockRows rows of A pass over it.
const (
	blockRows  = 288
	blockDepth = 256
	tileRows   = 24 // which register tiles of 4, 6 and 8 rows all divide
)

// enlarged is a side of a block, doubled for factors that take half the room and cost more to pack.
func enlarged(p *kernel.Product, side int) int {
	if p.Factors == kernel.Rounded {
		return 2 * side
	}
	return side
}

// blocked runs part of a product on one core: some rows, columns and terms.
func blocked(whole *kernel.Product, top, bottom, left, right, first, last int) {
	width := kernel.Panel()
	buffer := panels.get(blockDepth * width)
	defer panels.put(buffer)
	// Copying a panel pays if it is used often, or if its rows would share cache sets.
	ragged := whole.BRow > width || whole.BRow%kernel.Lanes() != 0
	pack := ragged && bottom-top >= 48 || bottom-top > 8 && whole.BRow%256 == 0
	p := kernel.Product{A: whole.A, ARows: whole.ARows[top:bottom], OutRows: whole.OutRows[top:bottom]}
	depth, columns := split(last-first, blockDepth, 1), split(right-left, width, kernel.Lanes())
	if p.Factors = whole.Factors; p.Factors == kernel.Rounded { // it packs both factors itself
		pack = false
		depth, columns = split(last-first, enlarged(whole, blockDepth), 2), partition{right - left, right - left}
	}
	for d := range depth.count() {
		from, to := depth.bounds(d)
		p.ACols = whole.ACols[first+from : first+to]
		for j := left; j < right; j += columns.size {
			p.Out, p.N = whole.Out[j:], min(columns.size, right-j)
			p.B, p.BRow = whole.B[(first+from)*whole.BRow+j:], whole.BRow
			p.Finish = whole.From(j, j)
			if d > 0 {
				p.Bias, p.Addend = nil, p.Out
			}
			p.Rectify = p.Rectify && to == depth.n
			if pack {
				kernel.CopyRows(*buffer, p.B, to-from, p.N, columns.size, p.BRow)
				p.B, p.BRow = *buffer, columns.size
			}
			p.Run()
		}
	}
}

// multiply runs a product on all cores.
func multiply(p kernel.Product) {
	rows := split(len(p.ARows), max(enlarged(&p, blockRows), 1<<20/(len(p.ACols)*p.N)), tileRows)
	columns := splitForCores(p.N, kernel.Panel(), rows.count())
	parallel.For(rows.count()*columns.count(), func(i int) {
		top, bottom := rows.bounds(i / columns.count())
		left, right := columns.bounds(i % columns.count())
		blocked(&p, top, bottom, left, right, 0, len(p.ACols))
	})
}

// reduce is multiply for long sums into a small, whole output, with no finish.
// The columns of B, and so of the output, fall into groups, whose parts of A are step apart.
func reduce(p kernel.Product, groups, step int) {
	rows, columns := split(len(p.ARows), enlarged(&p, blockRows), tileRows), split(p.N, enlarged(&p, 256), 64)
	blocks := rows.count() * columns.count()
	terms := split(len(p.ACols), max(4*blockDepth, ceil(len(p.ACols), ceil(sumTasks, blocks*groups))), 1)
	sumParts(p.Out, terms.count(), blocks*groups, func(out []float32, part, i int) {
		q, group := p, i/blocks
		q.Out, q.A, q.B = out[group*p.N:], p.A[group*step:], p.B[group*p.N:]
		top, bottom := rows.bounds(i % blocks / columns.count())
		left, right := columns.bounds(i % columns.count())
		first, last := terms.bounds(part)
		blocked(&q, top, bottom, left, right, first, last)
	})
}

// Dense is the shape of the matrix product [rows, in] x [in, out].
func Dense(rows, in, out int) Shape {
	point := Axis{In: 1, Size: 1, Stride: 1, Dilation: 1}
	return Shape{Images: rows, Y: point, X: point, In: in, Out: out, Groups: 1}
}

// transposed borrows room for w, a run of matrices, with each transposed, and
// in reverse order if asked.
func transposed(w []float32, rows, columns int, reverse bool) *[]float32 {
	buffer, size := batchBuffers.get(len(w)), rows*columns
	bands := split(rows, max(64, 1<<15/columns), 16)
	parallel.For(len(w)/size*bands.count(), func(i int) {
		from := i / bands.count() * size
		to := from
		if reverse {
			to = len(w) - size - from
		}
		top, bottom := bands.bounds(i % bands.count())
		for j := 0; j < columns; j += 64 {
			dst, src := (*buffer)[to+j*rows+top:], w[from+top*columns+j:]
			kernel.Transpose(dst, src, bottom-top, min(64, columns-j), rows, columns)
		}
	})
	return buffer
}
