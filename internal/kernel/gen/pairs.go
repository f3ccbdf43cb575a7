package main

import (
	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["pairs"] = func() {
		pairs("addPairs", a.VADDPS)
		pairs("subtractPairs", a.VSUBPS)
		pairs("multiplyPairs", a.VMULPS)
		pairs("maximumPairs", a.VMAXPS)
	}
}

// pairs writes x op y for a whole number of vectors.
func pairs(name string, op func(...o.Op)) {
	s := avx2
	s.text(name, "dst, x, y *float32, n int")
	dst, x, y := number("dst"), number("x"), number("y")
	s.eachRun(number("n"), func(j reg.Register, vectors int) {
		for v := range vectors {
			of := func(array reg.Register) o.Mem { return indexed(array, j, 4).Offset(s.bytes(v)) }
			a.VMOVUPS(ymm(op, loadYMM(of(x)), of(y)), of(dst))
		}
	})
	done()
}
