package main

import (
	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func fieldKernels() {
	ladder()
	convolve()
}

// ladder takes eight windows at a time, each into its own half register.
func ladder() {
	a.TEXT("ladderAVX2", a.NOSPLIT, "func(out, tables []float32, codes []byte, n, stride, rungs int)")
	out, codes, stride, rungs := base("out"), base("codes"), number("stride"), number("rungs")
	cover(number("n"), 8, func(i reg.Register) {
		var totals [8]reg.VecVirtual
		for j := range totals {
			totals[j] = zero()
		}
		p, table := sum(indexed(codes, i, 1)), base("tables")
		repeat(rungs, func() {
			for j, total := range totals {
				code := a.GP64()
				a.MOVBQZX(at(p, j), code)
				a.ADDQ(code, code)
				a.VADDPS(indexed(table, code, 8), total.AsX(), total.AsX())
			}
			a.ADDQ(stride, p)
			a.ADDQ(o.U32(256*16), table)
		})
		twice := sum(indexed(i, i, 1))
		for j, total := range totals {
			a.VMOVUPS(total.AsX(), indexed(out, twice, 8).Offset(16*j))
		}
	})
	done()
}

func convolve() {
	a.TEXT("convolveAVX2", a.NOSPLIT, "func(dst, src, weights []float32, stride int)")
	dst, src, weights, taps, stride := base("dst"), base("src"), base("weights"), length("weights"), number("stride")
	cover(length("dst"), 64, func(i reg.Register) {
		var totals [8]reg.VecVirtual
		for j := range totals {
			totals[j] = zero()
		}
		p := sum(indexed(src, i, 4))
		each(taps, 1, func(t reg.Register) {
			w := a.YMM()
			a.VBROADCASTSS(indexed(weights, t, 4), w)
			for j, total := range totals {
				a.VFMADD231PS(at(p, 32*j), w, total)
			}
			a.LEAQ(indexed(p, stride, 4), p)
		})
		for j, total := range totals {
			a.VMOVUPS(total, indexed(dst, i, 4).Offset(32*j))
		}
	})
	done()
}
