// Package kernel holds the hot loops, each of which runs on one thread. A kernel is defined by a plain Go loop, which
// runs everywhere, and may have vector bodies that are tested against it. The build tag purego turns those off.
//
// A family of kernels has one stem. STEM.go holds the entry points and the plain loops, and gen/STEM.go describes the
// vector bodies, from which go generate writes STEM_amd64, STEM_arm64 and STEM_other. A body whose name ends in SIMD is
// AVX2 on amd64 and NEON on arm64. An entry point asks hasSIMD, checks the bounds that the assembly trusts, and calls
// that body, or the widest of two.
//
// Channels are the last axis, and vectors run along it. Anything else about a layer's geometry is a table of offsets,
// counted in floats. The assembly trusts those tables, so whoever builds one must check the arrays against it.
package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

//go:generate go run -C gen .

// An isa is an instruction set.
type isa int

const (
	plainGo isa = iota
	neon
	avx2 // with FMA and BMI1
	avx512
)

var isas = [...]struct {
	name         string
	lanes, panel int // floats in a vector, and in a row of a product's register tile
}{
	plainGo: {"Go", 4, plainPanel},
	neon:    {"NEON", 8, 16}, // a vector is two registers
	avx2:    {"AVX2", 8, 16},
	avx512:  {"AVX512", 16, 64},
}

// active is the instruction set in use.
var active = available()[len(available())-1]

// available lists the instruction sets that this processor runs, slowest first.
func available() []isa {
	x86 := &cpu.X86
	switch {
	case pureGo:
		return []isa{plainGo}
	case runtime.GOARCH == "arm64":
		return []isa{plainGo, neon}
	case runtime.GOARCH != "amd64" || !x86.HasAVX2 || !x86.HasFMA || !x86.HasBMI1:
		return []isa{plainGo}
	case !x86.HasAVX512F || !x86.HasAVX512DQ || !x86.HasAVX512VL:
		return []isa{plainGo, avx2}
	}
	return []isa{plainGo, avx2, avx512}
}

// hasSIMD reports whether the vector bodies are in use.
func hasSIMD() bool { return active != plainGo }

// widest chooses between the two bodies of a kernel that has both.
func widest[Body any](portable, forAVX512 Body) Body {
	if active == avx512 {
		return forAVX512
	}
	return portable
}

// Name is that of the instruction set in use.
func Name() string { return isas[active].name }

// Lanes is the number of floats in a vector.
func Lanes() int { return isas[active].lanes }

// EachBody calls f with each instruction set in use in turn, plain Go first. It is for tests and benchmarks: nothing
// else may be running.
func EachBody(f func(name string)) {
	defer func(chosen isa) { active = chosen }(active)
	for _, active = range available() {
		f(Name())
	}
}

// at points to x[i], after checking that x has end elements. It is nil if x is.
func at(x []float32, i, end int) *float32 {
	if x == nil {
		return nil
	}
	_ = x[end-1]
	return &x[i]
}

// flag passes a bool to assembly.
func flag(b bool) int {
	if b {
		return 1
	}
	return 0
}
