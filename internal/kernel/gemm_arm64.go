//go:build !purego

package kernel

// NEON reports whether products run on ARM's vectors.
const NEON = true

// addColumns is [AddRows] for the columns that fill whole vectors, and returns their number.
func addColumns(s, t, x, y, b []float32, stride int) int {
	n := len(s) &^ 3
	if n == 0 || len(x) == 0 {
		return 0
	}
	if len(t) == 0 { // The one row is then computed twice.
		t, y = s, x
	}
	_, _, _ = t[n-1], y[len(x)-1], b[(len(x)-1)*stride+n-1]
	addColumnsNEON(&s[0], &t[0], &x[0], &y[0], &b[0], n, len(x), stride)
	return n
}

//go:noescape
func addColumnsNEON(s, t, x, y, b *float32, n, k, stride int)
