package main

import (
	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["colour"] = rgb }

func rgb() {
	a.TEXT("rgbSIMD", a.NOSPLIT, "func(red, green, blue, luma, cb, cr []byte)")
	a.Pragma("noescape")
	none, middle, white := zero(), splat(o.U64(128)), splat(o.U64(0x10101))
	crToRed, crToGreen := splat(o.U64(91881)), splat(o.U64(46802))
	cbToBlue, cbToGreen := splat(o.U64(116130)), splat(o.U64(22554))
	cover(length("luma"), 8, func(i reg.Register) {
		of := func(name string) o.Mem { return indexed(base(name), i, 1) }
		read := func(name string) vector {
			v := a.YMM()
			a.VPMOVZXBD(of(name), v)
			return v
		}
		times := func(x, y vector) vector { return ymm(a.VPMULLD, x, y) }
		whole := func(v vector) vector {
			a.VPMAXSD(none, v, v)
			a.VPSRLD(o.U8(16), v, v)
			return v
		}
		l, cb, cr := times(read("luma"), white), ymm(a.VPSUBD, read("cb"), middle), ymm(a.VPSUBD, read("cr"), middle)
		red := whole(ymm(a.VPADDD, l, times(cr, crToRed)))
		green := whole(ymm(a.VPSUBD, ymm(a.VPSUBD, l, times(cb, cbToGreen)), times(cr, crToGreen)))
		blue := whole(ymm(a.VPADDD, l, times(cb, cbToBlue)))

		// Each half then has four bytes of each colour.
		all := ymm(a.VPACKUSWB, ymm(a.VPACKUSDW, red, green), ymm(a.VPACKUSDW, blue, blue))
		high, joined := a.XMM(), a.XMM()
		a.VEXTRACTI128(o.U8(1), all, high)
		a.VUNPCKLPS(high, all.AsX(), joined)
		a.VMOVQ(joined, of("red"))
		a.VMOVHPS(joined, of("green"))
		a.VUNPCKHPS(high, all.AsX(), joined)
		a.VMOVQ(joined, of("blue"))
	})
	done()
}
