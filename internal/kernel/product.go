package kernel

// A Product is a matrix product whose rows, and whose left factor's columns, are
// wherever tables say:
//
//	Out[OutRows[i] + j] = Finish(Σp A[ARows[i] + ACols[p]] B[p BRow + j]),  j < N
//
// With pixels for rows and taps for columns it is a convolution, and with the
// two exchanged it is the gradient of the weights. Bounds are checked only at the
// last entry of each table, which should be its largest. Rows are
// finished in order, and a row's result does not depend on the others.
type Product struct {
	Out, A, B             []float32
	OutRows, ARows, ACols []int32
	BRow, N               int
	Finish
}

// Panel is the number of columns that a [Product] takes at a time.
func Panel() int {
	if fast == nil {
		return 16
	}
	return fast.widest
}

// Run computes the product.
func (p *Product) Run() {
	if fast == nil {
		p.plain()
		return
	}
	m, k := len(p.ARows), len(p.ACols)
	outEnd := int(p.OutRows[m-1]) + p.N
	_, _, _ = p.Out[outEnd-1], p.A[p.ARows[m-1]+p.ACols[k-1]], p.B[(k-1)*p.BRow+p.N-1]
	for j := 0; j < p.N; j += fast.widest {
		fast.product(&p.Out[j], &p.A[0], &p.B[j], &p.OutRows[0], &p.ARows[0], &p.ACols[0], m, min(fast.widest, p.N-j), k, p.BRow,
			at(p.Scale, j, p.N), at(p.Bias, j, p.N), at(p.Addend, j, outEnd), flag(p.Rectify))
	}
}

// A quad is four sums that the compiler keeps in registers.
type quad struct{ a, b, c, d float32 }

func (q quad) plus(x float32, y quad) quad {
	return quad{q.a + x*y.a, q.b + x*y.b, q.c + x*y.c, q.d + x*y.d}
}

// plain works on tiles of three rows by four columns.
func (p *Product) plain() {
	last := len(p.ARows) - 1
	for i := 0; i <= last; i += 3 {
		a0, a1, a2 := p.A[p.ARows[i]:], p.A[p.ARows[min(i+1, last)]:], p.A[p.ARows[min(i+2, last)]:]
		for j := 0; j < p.N; j += 4 {
			n := min(4, p.N-j)
			for r, q := range tile(a0, a1, a2, p.ACols, p.B[j:], p.BRow, n) {
				if i+r <= last {
					p.store(p.Out, int(p.OutRows[i+r]), j, []float32{q.a, q.b, q.c, q.d}[:n])
				}
			}
		}
	}
}

// tile sums n columns, and repeats the last of them up to four.
func tile(a0, a1, a2 []float32, cols []int32, b []float32, bRow, n int) [3]quad {
	var s0, s1, s2 quad
	for k, col := range cols {
		var y quad
		if row := b[k*bRow:]; len(row) >= 4 && n == 4 {
			y = quad{row[0], row[1], row[2], row[3]}
		} else {
			y = quad{row[0], row[min(1, n-1)], row[n-1], row[n-1]}
		}
		s0, s1, s2 = s0.plus(a0[col], y), s1.plus(a1[col], y), s2.plus(a2[col], y)
	}
	return [3]quad{s0, s1, s2}
}

// CopyRows copies rows of n floats, which are dstRow and srcRow apart.
func CopyRows(dst, src []float32, rows, n, dstRow, srcRow int) {
	if fast != nil {
		fast.copyRows(at(dst, 0, (rows-1)*dstRow+n), at(src, 0, (rows-1)*srcRow+n), rows, n, dstRow, srcRow)
		return
	}
	for r := range rows {
		copy(dst[r*dstRow:][:n], src[r*srcRow:])
	}
}

// Transpose writes src, which has rows of n floats, to dst as columns.
func Transpose(dst, src []float32, rows, n, dstRow, srcRow int) {
	var down, across int // what is done in whole blocks
	if fast != nil && min(rows, n) >= 8 {
		fast.transpose(at(dst, 0, (n-1)*dstRow+rows), at(src, 0, (rows-1)*srcRow+n), rows/8, n/8, dstRow, srcRow)
		down, across = rows&^7, n&^7
	}
	for top := 0; top < rows && (down < rows || across < n); top += 8 {
		if top >= down {
			across = 0
		}
		for j := across; j < n; j++ {
			for r := top; r < min(top+8, rows); r++ {
				dst[j*dstRow+r] = src[r*srcRow+j]
			}
		}
	}
}
