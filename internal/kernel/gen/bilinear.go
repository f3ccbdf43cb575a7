package main

import (
	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["bilinear"] = func() {
		locateKernel()
		blendKernel()
		addBytesKernel()
	}
}

// locateKernel takes four points (u, v) at a time to their fractions, and to the bytes from the
// picture's start along each axis, which are -1 past the limits.
func locateKernel() {
	a.TEXT("locateSIMD", a.NOSPLIT,
		"func(offsets *int32, fractions *float32, points []float32, place *float32, limits *int32)")
	a.Pragma("noescape")
	offsets, fractions, points := number("offsets"), number("fractions"), base("points")
	place, limits := number("place"), number("limits")
	pair := func(p reg.Register, offset int) reg.VecVirtual {
		v := a.YMM()
		a.VPBROADCASTQ(at(p, offset), v)
		return v
	}
	origin, scale := pair(place, 0), pair(place, 8)
	last, steps := pair(limits, 0), pair(limits, 8)
	ones := splat(o.U64(1<<32 - 1))
	each(length("points"), 8, func(i reg.Register) {
		xy, whole, outside := a.YMM(), a.YMM(), a.YMM()
		a.VMOVUPS(indexed(points, i, 4), xy)
		a.VFMADD213PS(origin, scale, xy)
		a.VROUNDPS(o.U8(9), xy, whole) // floor
		a.VSUBPS(whole, xy, xy)
		a.VMOVUPS(xy, indexed(fractions, i, 4))
		a.VCVTTPS2DQ(whole, whole)
		a.VPMINUD(last, whole, outside) // a negative one is huge here
		a.VPCMPEQD(whole, outside, outside)
		a.VPXOR(ones, outside, outside)
		a.VPMULLD(steps, whole, whole)
		a.VPOR(outside, whole, whole)
		a.VMOVDQU(whole, indexed(offsets, i, 4))
	})
	done()
}

// blendKernel interpolates located points until it meets a -1, and returns their number. It takes
// a pixel's three channels as one vector of four, so it reads and writes a float too many.
func blendKernel() {
	a.TEXT("blendSIMD", a.NOSPLIT, "func(out, pix *float32, offsets *int32, fractions *float32, n, stride int) int")
	a.Pragma("noescape")
	out, pix := number("out"), number("pix")
	offsets, fractions, stride := number("offsets"), number("fractions"), number("stride")
	count, end := a.GP64(), label()
	a.XORQ(count, count)
	repeat(number("n"), func() {
		x, y, either := a.GP64(), a.GP64(), a.GP32()
		a.MOVLQSX(indexed(offsets, count, 8), x)
		a.MOVLQSX(indexed(offsets, count, 8).Offset(4), y)
		a.MOVL(x.As32(), either)
		a.ORL(y.As32(), either)
		a.JS(end)
		a.ADDQ(pix, y)
		a.ADDQ(x, y)
		across, down := a.XMM(), a.XMM()
		a.VBROADCASTSS(indexed(fractions, count, 8), across)
		a.VBROADCASTSS(indexed(fractions, count, 8).Offset(4), down)
		blend := func(from, to, share reg.VecVirtual) reg.VecVirtual {
			a.VSUBPS(from, to, to)
			a.VFMADD213PS(from, share, to)
			return to
		}
		row := func(left o.Mem) reg.VecVirtual {
			from, to := a.XMM(), a.XMM()
			a.VMOVUPS(left, from)
			a.VMOVUPS(left.Offset(12), to)
			return blend(from, to, across)
		}
		a.VMOVUPS(blend(row(at(y, 0)), row(indexed(y, stride, 1)), down), at(out, 0))
		a.ADDQ(o.U8(12), out)
		a.INCQ(count)
	})
	a.Label(string(end))
	a.Store(count, a.ReturnIndex(0))
	done()
}

// addBytesKernel does not fuse its product and sum, so that it rounds as the plain loop does.
func addBytesKernel() {
	a.TEXT("addBytesSIMD", a.NOSPLIT, "func(sums []float32, x []uint8, weight float32)")
	sums, x, weight := base("sums"), base("x"), avx2.everyLane("weight")
	each(length("sums"), 8, func(i reg.Register) {
		v := a.YMM()
		a.VPMOVZXBD(indexed(x, i, 1), v)
		a.VCVTDQ2PS(v, v)
		a.VMULPS(weight, v, v)
		a.VADDPS(indexed(sums, i, 4), v, v)
		a.VMOVUPS(v, indexed(sums, i, 4))
	})
	done()
}
