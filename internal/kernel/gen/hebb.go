package main

import (
	"fmt"

	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["hebb"] = hebbKernels }

func hebbKernels() {
	for vectors := 1; vectors <= 4; vectors++ {
		weigh(vectors)
	}
	patch()
	hebb()
}

// addLanes leaves the sum of v's lanes in its first.
func addLanes(v reg.VecVirtual) {
	t := a.XMM()
	a.VEXTRACTF128(o.U8(1), v, t)
	a.VADDPS(t, v.AsX(), v.AsX())
	a.VMOVHLPS(v.AsX(), v.AsX(), t)
	a.VADDPS(t, v.AsX(), v.AsX())
	a.VMOVSHDUP(v.AsX(), t)
	a.VADDSS(t, v.AsX(), v.AsX())
}

// weigh goes down a window in strips four vectors wide, then in one of so many
// vectors, the last of them masked.
func weigh(vectors int) {
	a.TEXT(fmt.Sprint("weighFields", vectors, "SIMD"), a.NOSPLIT,
		"func(sums, weights, source *float32, corners, mask *int32, "+
			"n, rows, width, stride, size, strips int, gain, floor float32)")
	mask := a.YMM()
	a.VMOVUPS(at(number("mask"), 0), mask)
	gain, floor := avx2.everyLane("gain"), avx2.everyLane("floor")
	sums, weights, width, stride := number("sums"), number("weights"), number("width"), number("stride")
	ahead := number("size")
	a.SHLQ(o.U8(1), ahead) // times 8, the bytes of four units
	each(number("n"), 1, func(i reg.Register) {
		total, skip, narrow := a.XMM(), label(), label()
		a.VMOVSS(indexed(sums, i, 4), total)
		a.VUCOMISS(floor.AsX(), total)
		a.JLS(skip)
		window := a.GP64()
		a.MOVLQSX(indexed(number("corners"), i, 4), window)
		a.LEAQ(indexed(number("source"), window, 4), window)
		field, dots := clone(weights), []reg.VecVirtual{zero(), zero(), zero(), zero()}
		strip := func(vectors int, masked bool) {
			w, x := clone(field), clone(window)
			repeat(number("rows"), func() {
				for v := range vectors {
					if v%2 == 0 { // the same row of a later unit: the rows that are skipped hide it from the processor
						a.PREFETCHT0(o.Mem{Base: w, Index: ahead, Scale: 8, Disp: 32 * v})
					}
					t := a.YMM()
					if masked && v == vectors-1 {
						a.VMASKMOVPS(at(w, 32*v), mask, t)
					} else {
						a.VMOVUPS(at(w, 32*v), t)
					}
					a.VFMADD231PS(at(x, 32*v), t, dots[v])
				}
				a.LEAQ(indexed(w, width, 4), w)
				a.LEAQ(indexed(x, stride, 4), x)
			})
		}
		strips := number("strips")
		a.TESTQ(strips, strips)
		a.JZ(narrow)
		repeat(strips, func() {
			strip(4, false)
			a.ADDQ(o.U32(128), field)
			a.ADDQ(o.U32(128), window)
		})
		for _, dot := range dots[vectors:] {
			a.VADDPS(dot, dots[0], dots[0])
		}
		a.Label(string(narrow))
		strip(vectors, true)
		for _, dot := range dots[1:vectors] {
			a.VADDPS(dot, dots[0], dots[0])
		}
		addLanes(dots[0])
		a.VFMADD231SS(gain.AsX(), dots[0].AsX(), total)
		a.VMOVSS(total, indexed(sums, i, 4))
		a.Label(string(skip))
		a.LEAQ(indexed(weights, number("size"), 4), weights)
	})
	done()
}

// patch copies whole vectors: each row covers what the last one wrote past its end.
func patch() {
	a.TEXT("patchSIMD", a.NOSPLIT, "func(dst, source *float32, side, stride int)")
	dst, source, side, stride := number("dst"), number("source"), number("side"), number("stride")
	repeat(side, func() {
		each(side, 8, func(i reg.Register) {
			v := a.YMM()
			a.VMOVUPS(indexed(source, i, 4), v)
			a.VMOVUPS(v, indexed(dst, i, 4))
		})
		a.LEAQ(indexed(dst, side, 4), dst)
		a.LEAQ(indexed(source, stride, 4), source)
	})
	done()
}

// hebb grows n weights into x, and a masked vector more, then scales them back.
func hebb() {
	const greater = 14
	a.TEXT("hebbSIMD", a.NOSPLIT, "func(weights, x *float32, mask *int32, n int, rate, faintest float32)")
	weights, x, n, mask := number("weights"), number("x"), number("n"), a.YMM()
	a.VMOVUPS(at(number("mask"), 0), mask)
	rate, faintest := avx2.everyLane("rate"), avx2.everyLane("faintest")
	none, total, w, linked := zero(), zero(), a.YMM(), a.YMM()
	grow := func(i reg.Register) {
		a.VCMPPS(o.U8(greater), none, w, linked)
		a.VFMADD231PS(indexed(x, i, 4), rate, w)
		a.VANDPS(linked, w, w)
		a.VMOVUPS(w, indexed(x, i, 4))
		a.VADDPS(w, total, total)
	}
	each(n, 8, func(i reg.Register) {
		a.VMOVUPS(indexed(weights, i, 4), w)
		grow(i)
	})
	a.VMASKMOVPS(indexed(weights, n, 4), mask, w)
	grow(n)

	addLanes(total)
	a.VBROADCASTSS(total.AsX(), total)
	scale := splat(o.U64(0x3f800000)) // 1
	a.VDIVPS(total, scale, scale)
	shrink := func(i reg.Register) {
		a.VMOVUPS(indexed(x, i, 4), w)
		a.VCMPPS(o.U8(greater), none, w, linked)
		a.VMULPS(scale, w, w)
		a.VMAXPS(faintest, w, w)
		a.VANDPS(linked, w, w)
	}
	each(n, 8, func(i reg.Register) {
		shrink(i)
		a.VMOVUPS(w, indexed(weights, i, 4))
	})
	shrink(n)
	a.VMASKMOVPS(w, mask, indexed(weights, n, 4))
	done()
}
