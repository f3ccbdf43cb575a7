package kernel

import "sync"

// A Matrix is a view of floats: element (i, j) is Data[i*Row+j*Col].
type Matrix struct {
	Data     []float32
	Row, Col int
}

type gemmKernel func(c, a, b *float32, tiles, k, cRow, aRow, aCol, bRow int)

// A gemmTile is a kernel, and the rows that it takes at a time.
type gemmTile struct {
	rows int
	body gemmKernel
}

// gemmTiles are for one, two and three vectors of columns, tallest first. Fewer than eight sums wait on one another.
var gemmTiles = [...][]gemmTile{
	{{8, gemm8x8SIMD}, {4, gemm4x8SIMD}, {1, gemm1x8SIMD}},
	{{4, gemm4x16SIMD}, {1, gemm1x16SIMD}},
	{{4, gemm4x24SIMD}, {1, gemm1x24SIMD}},
}

var padding = sync.Pool{New: func() any { return new([]float32) }}

// MulAdd adds A B to C, where A is m x k and B is k x n. The rows of B and C
// must be contiguous. A row of the result does not depend on the other rows.
func MulAdd(c, a, b Matrix, m, n, k int) {
	if !hasSIMD() {
		mulAdd(c, a, b, m, n, k)
		return
	}
	_, _, _ = c.Data[(m-1)*c.Row+n-1], a.Data[(m-1)*a.Row+(k-1)*a.Col], b.Data[(k-1)*b.Row+n-1]
	j := 0
	for n-j >= 8 {
		v := min((n-j)/8, 3) // vectors in a tile's row
		if (n-j)/8 == 4 {    // two and two are quicker than three and one
			v = 2
		}
		i := 0
		for _, t := range gemmTiles[v-1] {
			if tiles := (m - i) / t.rows; tiles > 0 {
				t.body(&c.Data[i*c.Row+j], &a.Data[i*a.Row], &b.Data[j], tiles, k, c.Row, a.Row, a.Col, b.Row)
				i += tiles * t.rows
			}
		}
		j += 8 * v
	}
	if j == n {
		return
	}
	// The last columns are widened to a whole vector.
	spare := padding.Get().(*[]float32)
	defer padding.Put(spare)
	*spare = append((*spare)[:0], make([]float32, 8*(m+k))...)
	wideC, wideB := Matrix{(*spare)[:8*m], 8, 1}, Matrix{(*spare)[8*m:], 8, 1}
	copyColumns(wideC.Data, c.Data[j:], 8, c.Row, m, n-j)
	copyColumns(wideB.Data, b.Data[j:], 8, b.Row, k, n-j)
	MulAdd(wideC, a, wideB, m, 8, k)
	copyColumns(c.Data[j:], wideC.Data, c.Row, 8, m, n-j)
}

// copyColumns is [CopyRows] for rows of a few floats.
func copyColumns(dst, src []float32, dstRow, srcRow, rows, columns int) {
	for j := range columns {
		for i := range rows {
			dst[i*dstRow+j] = src[i*srcRow+j]
		}
	}
}

// mulAdd gathers two rows of A at a time.
func mulAdd(c, a, b Matrix, m, n, k int) {
	var x, y [64]float32
	for first := 0; first < k; first += len(x) {
		depth := min(len(x), k-first)
		for i := 0; i < m; i += 2 {
			next := min(i+1, m-1)
			for p := range x[:depth] {
				x[p], y[p] = a.Data[i*a.Row+(first+p)*a.Col], a.Data[next*a.Row+(first+p)*a.Col]
			}
			s, t := c.Data[i*c.Row:][:n], c.Data[next*c.Row:][:n*(next-i)]
			addRows(s, t, x[:depth], y[:depth], b.Data[first*b.Row:], b.Row)
		}
	}
}

// addRows adds x B to s, and y B to t unless t is empty. B has len(x) rows,
// which are stride apart. It is the inner loop of every plain product.
func addRows(s, t, x, y, b []float32, stride int) {
	for p := 0; p < len(x); p += 4 {
		if b := b[p*stride:]; p+1 == len(x) {
			AddScaled(s, x[p], b)
			AddScaled(t, y[p], b)
		} else {
			addFour(s, t, x[p:], y[p:], b, stride)
		}
	}
}

// addFour keeps two rows by four terms in registers, which measures faster than
// a tile of sums. If there are only two or three terms, the rest have gains of 0.
func addFour(s, t, x, y, b []float32, stride int) {
	n := len(s)
	b0, b1 := b[:n], b[stride:][:n]
	b2, b3 := b1, b1
	var x0, x1, x2, x3, y0, y1, y2, y3 float32 = x[0], x[1], 0, 0, y[0], y[1], 0, 0
	if len(x) > 2 {
		b2, x2, y2 = b[2*stride:][:n], x[2], y[2]
	}
	if len(x) > 3 {
		b3, x3, y3 = b[3*stride:][:n], x[3], y[3]
	}
	b2, b3 = b2[:n], b3[:n] // which spares the loops their bounds checks
	if len(t) < n {
		for j := range s {
			s[j] = s[j] + x0*b0[j] + x1*b1[j] + x2*b2[j] + x3*b3[j]
		}
		return
	}
	for j := range s {
		p, q, r, u := b0[j], b1[j], b2[j], b3[j]
		s[j] = s[j] + x0*p + x1*q + x2*r + x3*u
		t[j] = t[j] + y0*p + y1*q + y2*r + y3*u
	}
}

// AddScaled adds gain times the start of x to sums.
func AddScaled(sums []float32, gain float32, x []float32) {
	if n := len(sums); hasSIMD() && n >= 8 {
		addScaledSIMD(&sums[0], at(x, 0, n), n, gain)
		return
	}
	for j, v := range x[:len(sums)] {
		sums[j] += gain * v
	}
}
