// Package simd holds the hot loops. Each has a plain Go body, which defines it
// and runs everywhere, and on amd64 a generated body that is tested against it.
// The build tag purego turns the assembly off.
package simd

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd
