package main

import (
	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["resample"] = resampleKernels }

func resampleKernels() {
	blendRows()
	blendColumns()
}

func blendRows() {
	a.TEXT("blendRowsSIMD", a.NOSPLIT,
		"func(dst []int16, src []byte, width int, first []int32, weights []int16, taps int)")
	dst, width, first, weights, taps := base("dst"), number("width"), base("first"), base("weights"), number("taps")
	repeat(length("first"), func() {
		top := a.GP64()
		a.MOVLQSX(at(first, 0), top)
		a.IMULQ(width, top)
		a.ADDQ(base("src"), top)
		cover(width, 32, func(x reg.Register) {
			p, totals := sum(indexed(top, x, 1)), []reg.VecVirtual{zero(), zero()}
			each(taps, 1, func(t reg.Register) {
				w := a.YMM()
				a.VPBROADCASTW(indexed(weights, t, 2), w)
				for h, total := range totals {
					v := a.YMM()
					a.VPMOVZXBW(at(p, 16*h), v)
					a.VPMULLW(w, v, v)
					a.VPADDW(v, total, total)
				}
				a.ADDQ(width, p)
			})
			for h, total := range totals {
				a.VMOVDQU(total, indexed(dst, x, 2).Offset(32*h))
			}
		})
		a.LEAQ(indexed(dst, width, 2), dst)
		a.ADDQ(o.U8(4), first)
		a.ADDQ(o.U8(16), weights)
	})
	done()
}

func blendColumns() {
	a.TEXT("blendColumnsSIMD", a.NOSPLIT,
		"func(dst []byte, src []int16, rows, width int, first []int32, weights []int16, gain, bias int)")
	dst, src, first, weights := base("dst"), base("src"), base("first"), base("weights")
	columns, width := length("first"), number("width")
	gain, bias := splat(number("gain")), splat(number("bias"))
	repeat(number("rows"), func() {
		cover(columns, 8, func(x reg.Register) {
			w := sum(indexed(x, x, 1))
			a.LEAQ(indexed(weights, w, 8), w)
			var pairs [4]reg.VecVirtual
			for i := range pairs {
				left, right, v := a.GP64(), a.GP64(), a.YMM()
				a.MOVLQSX(indexed(first, x, 4).Offset(8*i), left)
				a.MOVLQSX(indexed(first, x, 4).Offset(8*i+4), right)
				a.VMOVDQU(indexed(src, left, 2), v.AsX())
				a.VINSERTI128(o.U8(1), indexed(src, right, 2), v, v)
				a.VPMADDWD(at(w, 32*i), v, v)
				pairs[i] = v
			}
			v, odd := pairs[0], a.XMM()
			a.VPHADDD(pairs[1], v, v)
			a.VPHADDD(pairs[3], pairs[2], pairs[2])
			a.VPHADDD(pairs[2], v, v) // columns 0 2 4 6 | 1 3 5 7
			a.VPMULLD(gain, v, v)
			a.VPADDD(bias, v, v)
			a.VPSRLD(o.U8(14), v, v)
			a.VEXTRACTI128(o.U8(1), v, odd)
			a.VPSLLD(o.U8(16), odd, odd)
			a.VPOR(odd, v.AsX(), odd)
			a.VPACKUSWB(odd, odd, odd)
			a.VMOVQ(odd, indexed(dst, x, 1))
		})
		a.ADDQ(columns, dst)
		a.LEAQ(indexed(src, width, 2), src)
	})
	done()
}
