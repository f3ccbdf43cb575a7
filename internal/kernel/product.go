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
	Factors               Factors
	Finish
}

// Panel is the number of columns that a [Product] takes at a time.
func Panel() int { return isas[active].panel }

// Run computes the product.
func (p *Product) Run() {
	if !hasSIMD() {
		p.plain()
		return
	}
	m, k := len(p.ARows), len(p.ACols)
	outEnd := int(p.OutRows[m-1]) + p.N
	_, _, _ = p.Out[outEnd-1], p.A[p.ARows[m-1]+p.ACols[k-1]], p.B[(k-1)*p.BRow+p.N-1]
	body, panel := widest(productSIMD, productAVX512), Panel()
	switch p.Factors {
	case Rounded:
		p.roundAndRun(outEnd)
		return
	case Paired:
		body = productBF16
	}
	for j := 0; j < p.N; j += panel {
		body(&p.Out[j], &p.A[0], &p.B[j], &p.OutRows[0], &p.ARows[0], &p.ACols[0], m, min(panel, p.N-j), k, p.BRow,
			at(p.Scale, j, p.N), at(p.Bias, j, p.N), at(p.Addend, j, outEnd), flag(p.Rectify))
	}
}

// plainPanel is the plain loop's [Panel].
const plainPanel = 64

// plain gathers two rows of A at a time, and passes them over a panel of B.
func (p *Product) plain() {
	var x, y [256]float32
	var sums [2][plainPanel]float32
	for j := 0; j < p.N; j += plainPanel {
		n := min(plainPanel, p.N-j)
		for i := 0; i < len(p.ARows); i += 2 {
			next := min(i+1, len(p.ARows)-1)
			upper, lower := p.A[p.ARows[i]:], p.A[p.ARows[next]:]
			s, t := sums[0][:n], sums[1][:n*(next-i)]
			clear(s)
			clear(t)
			for first := 0; first < len(p.ACols); first += len(x) {
				cols := p.ACols[first:min(first+len(x), len(p.ACols))]
				for k, col := range cols {
					x[k], y[k] = upper[col], lower[col]
				}
				addRows(s, t, x[:len(cols)], y[:len(cols)], p.B[first*p.BRow+j:], p.BRow)
			}
			p.store(p.Out, int(p.OutRows[i]), j, s)
			p.store(p.Out, int(p.OutRows[next]), j, t)
		}
	}
}

// CopyRows copies rows of n floats, which are dstRow and srcRow apart.
func CopyRows(dst, src []float32, rows, n, dstRow, srcRow int) {
	if hasSIMD() {
		body := widest(copyRowsSIMD, copyRowsAVX512)
		body(at(dst, 0, (rows-1)*dstRow+n), at(src, 0, (rows-1)*srcRow+n), rows, n, dstRow, srcRow)
		return
	}
	for r := range rows {
		copy(dst[r*dstRow:][:n], src[r*srcRow:])
	}
}

// Transpose writes src, which has rows of n floats, to dst as columns.
func Transpose(dst, src []float32, rows, n, dstRow, srcRow int) {
	var down, across int // what is done in whole blocks
	if hasSIMD() && min(rows, n) >= 8 {
		transposeSIMD(at(dst, 0, (n-1)*dstRow+rows), at(src, 0, (rows-1)*srcRow+n), rows/8, n/8, dstRow, srcRow)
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
