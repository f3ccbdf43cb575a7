// Package pages allocates large arrays on huge pages, where the system has them.
// A pass over a layer then misses the address cache far less often.
package pages

import "unsafe"

// Floats returns n zeros.
func Floats(n int) []float32 { return allocate[float32](n) }

// Bytes returns n zeros.
func Bytes(n int) []byte { return allocate[byte](n) }

func allocate[T any](n int) []T {
	const hugePage = 2 << 20
	x := make([]T, n)
	if size := n * int(unsafe.Sizeof(x[0])); size >= hugePage {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(&x[0])), size))
	}
	return x
}
