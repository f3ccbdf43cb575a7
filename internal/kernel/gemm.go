package kernel

// A Matrix is a view of floats: element (i, j) is Data[i*Row+j*Col].
type Matrix struct {
	Data     []float32
	Row, Col int
}

// MulAdd adds A B to C, where A is m x k and B is k x n. The rows of B and C
// must be contiguous. A row of the result does not depend on the other rows.
var MulAdd = mulAdd

func mulAdd(c, a, b Matrix, m, n, k int) {
	var x, y [64]float32
	for first := 0; first < k; first += len(x) {
		depth := min(len(x), k-first)
		for i := 0; i < m; i += 2 {
			next := min(i+1, m-1)
			for p := range x[:depth] {
				x[p], y[p] = a.Data[i*a.Row+(first+p)*a.Col], a.Data[next*a.Row+(first+p)*a.Col]
			}
			AddRows(c.Data[i*c.Row:][:n], c.Data[next*c.Row:][:n*(next-i)], x[:depth], y[:depth], b.Data[first*b.Row:], b.Row)
		}
	}
}

// AddRows adds x B to s, and y B to t unless t is empty. B has len(x) rows,
// which are stride apart. It is the inner loop of every product outside amd64.
func AddRows(s, t, x, y, b []float32, stride int) {
	done := addColumns(s, t, x, y, b, stride)
	if done == len(s) {
		return
	}
	s, t, b = s[done:], t[min(done, len(t)):], b[done:]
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
	for j, v := range x[:len(sums)] {
		sums[j] += gain * v
	}
}
