package main

import (
	"fmt"

	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func number(name string) reg.Register { return a.Load(a.Param(name), a.GP64()) }
func base(name string) reg.Register   { return a.Load(a.Param(name).Base(), a.GP64()) }
func length(name string) reg.Register { return a.Load(a.Param(name).Len(), a.GP64()) }

func at(p reg.Register, offset int) o.Mem { return o.Mem{Base: p, Disp: offset} }

func indexed(p, i reg.Register, scale uint8) o.Mem { return o.Mem{Base: p, Index: i, Scale: scale} }

// sum returns a new register holding the address m.
func sum(m o.Mem) reg.Register {
	r := a.GP64()
	a.LEAQ(m, r)
	return r
}

func clone(r reg.Register) reg.Register { return sum(at(r, 0)) }

func zero() reg.VecVirtual {
	v := a.YMM()
	a.VPXOR(v, v, v)
	return v
}

// splat returns a vector with x, a register or a 32-bit constant, in every lane.
func splat(x o.Op) reg.VecVirtual {
	r, v := a.GP64(), a.YMM()
	a.MOVQ(x, r)
	a.VMOVQ(r, v.AsX())
	a.VPBROADCASTD(v.AsX(), v)
	return v
}

func splatByte(b uint8) reg.VecVirtual { return splat(o.U64(uint64(b) * 0x01010101)) }

var labels int

func label() o.LabelRef {
	labels++
	return o.LabelRef(fmt.Sprint("l", labels))
}

// repeat runs body n times, for n of at least 1.
func repeat(n reg.Register, body func()) {
	left, top := clone(n), label()
	a.Label(string(top))
	body()
	a.DECQ(left)
	a.JNZ(top)
}

// each runs body for i = 0, step, ... below n, at least once.
func each(n reg.Register, step int, body func(i reg.Register)) {
	i, top := a.GP64(), label()
	a.XORQ(i, i)
	a.Label(string(top))
	body(i)
	a.ADDQ(o.U32(step), i)
	a.CMPQ(i, n)
	a.JLT(top)
}

// cover is each for work that may be done twice: the last block is moved back
// to end at n, which must be at least step.
func cover(n reg.Register, step int, body func(i reg.Register)) {
	last := sum(at(n, -step))
	each(n, step, func(i reg.Register) {
		a.CMPQ(i, last)
		a.CMOVQGT(last, i)
		body(i)
	})
}

func done() {
	a.VZEROUPPER()
	a.RET()
}
