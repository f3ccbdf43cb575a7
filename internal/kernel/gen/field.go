package main

import (
	"math"

	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["field"] = fieldKernels }

func fieldKernels() {
	convolve()
	polar()
}

func convolve() {
	a.TEXT("convolveSIMD", a.NOSPLIT, "func(dst, src, weights []float32, stride int)")
	dst, src, weights, taps, stride := base("dst"), base("src"), base("weights"), length("weights"), number("stride")
	cover(length("dst"), 64, func(i reg.Register) {
		var totals [8]reg.VecVirtual
		for j := range totals {
			totals[j] = zero()
		}
		p := sum(indexed(src, i, 4))
		each(taps, 4, func(t reg.Register) {
			w := a.YMM()
			a.VBROADCASTF128(indexed(weights, t, 4), w)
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

// polar finds t, the tangent of half the angle to the nearer end of the A axis,
// and takes its arctangent from a polynomial that is good to 0.001 degrees.
func polar() {
	a.TEXT("polarSIMD", a.NOSPLIT, "func(angle, coherency, energy, sums []float32)")
	angle, coherency, energy, sums := base("angle"), base("coherency"), base("energy"), base("sums")
	constant := func(x float32) reg.VecVirtual { return splat(o.U64(math.Float32bits(x))) }
	// do returns the result of a three-operand instruction, with its operands in reading order.
	do := func(instruction func(...o.Op), x, y o.Op) reg.VecVirtual {
		v := a.YMM()
		instruction(y, x, v)
		return v
	}
	cover(length("angle"), 8, func(i reg.Register) {
		twice := sum(indexed(i, i, 1))
		var pixels [4]reg.VecVirtual
		for k := range pixels {
			pixels[k] = a.YMM()
			a.VMOVUPS(indexed(sums, twice, 8).Offset(16*k), pixels[k].AsX())
			a.VINSERTF128(o.U8(1), indexed(sums, twice, 8).Offset(64+16*k), pixels[k], pixels[k])
		}
		first, second := do(a.VUNPCKLPS, pixels[0], pixels[1]), do(a.VUNPCKLPS, pixels[2], pixels[3])
		x, y := do(a.VUNPCKLPD, first, second), do(a.VUNPCKHPD, first, second)
		e := do(a.VUNPCKLPD, do(a.VUNPCKHPS, pixels[0], pixels[1]), do(a.VUNPCKHPS, pixels[2], pixels[3]))
		a.VMOVUPS(e, indexed(energy, i, 4))

		length, flat := do(a.VADDPS, do(a.VMULPS, x, x), do(a.VMULPS, y, y)), a.YMM()
		a.VSQRTPS(length, length)
		a.VCMPPS(o.U8(2), do(a.VMULPS, e, constant(1e-5)), length, flat) // <=
		a.VMOVUPS(do(a.VANDNPS, flat, do(a.VMINPS, do(a.VDIVPS, length, e), constant(1))), indexed(coherency, i, 4))

		magnitude := splat(o.U64(math.MaxInt32))
		t := do(a.VDIVPS, do(a.VANDPS, y, magnitude), do(a.VADDPS, length, do(a.VANDPS, x, magnitude)))
		square, degrees := do(a.VMULPS, t, t), constant(1.19378)
		for _, c := range []float32{-4.87776, 10.32132, -18.92477, 57.28811} {
			a.VFMADD213PS(constant(c), square, degrees)
		}
		a.VMULPS(t, degrees, degrees)
		a.VBLENDVPS(x, do(a.VSUBPS, constant(90), degrees), degrees, degrees)
		a.VBLENDVPS(y, do(a.VSUBPS, constant(180), degrees), degrees, degrees)
		a.VCMPPS(o.U8(1), constant(180), degrees, t)                                 // <
		a.VMOVUPS(do(a.VORPS, do(a.VANDPS, degrees, t), flat), indexed(angle, i, 4)) // all ones is a NaN
	})
	done()
}
