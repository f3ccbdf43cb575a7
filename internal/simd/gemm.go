package simd

// A Matrix is a view of floats: element (i, j) is Data[i*Row+j*Col].
type Matrix struct {
	Data     []float32
	Row, Col int
}

// MulAdd adds A B to C, where A is m x k and B is k x n. The rows of B and C
// must be contiguous. A row of the result does not depend on the other rows.
var MulAdd = mulAdd

func mulAdd(c, a, b Matrix, m, n, k int) {
	for i := range m {
		out := c.Data[i*c.Row:][:n]
		for p := range k {
			x := a.Data[i*a.Row+p*a.Col]
			for j, y := range b.Data[p*b.Row:][:n] {
				out[j] += x * y
			}
		}
	}
}
