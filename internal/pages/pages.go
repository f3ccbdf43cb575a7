// Package pages allocates large arrays on huge pages, where the system has them.
// A pass over a layer then misses the address cache far less often.
package pages

// Floats returns n zeros.
func Floats(n int) []float32 {
	x := make([]float32, n)
	if n >= 1<<19 { // 2 MB, a huge page
		advise(x)
	}
	return x
}
