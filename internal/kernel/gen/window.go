package main

import (
	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["window"] = windowKernels }

func windowKernels() {
	onOff()
	steps()
	count("countSIMD", false)
	count("countLevelsSIMD", true)
	span("spanSIMD", a.VPMINUB, a.VPMAXUB)
	span("span16SIMD", a.VPMINUW, a.VPMAXUW)
	nextSpike()
}

// ring is (row, column) of each neighbour in the window, anticlockwise from the right.
var ring = [][2]int{{1, 2}, {0, 2}, {0, 1}, {0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}}

// distance leaves |x - y| in x.
func distance(x, y reg.VecVirtual) {
	low := a.YMM()
	a.VPMINUB(x, y, low)
	a.VPMAXUB(x, y, x)
	a.VPSUBB(low, x, x)
}

// differences returns, for each neighbour, its largest distance from the centre
// in any channel. It reads the parameters that describe a run of windows.
func differences(i, width reg.Register, neighbours [][2]int) []reg.VecVirtual {
	var largest []reg.VecVirtual
	for range neighbours {
		largest = append(largest, zero())
	}
	corner, plane := sum(indexed(base("pix"), i, 1)), number("plane")
	repeat(number("channels"), func() {
		rows := []o.Mem{at(corner, 0), indexed(corner, width, 1), indexed(corner, width, 2)}
		centre := a.YMM()
		a.VMOVDQU(rows[1].Offset(1), centre)
		for k, n := range neighbours {
			d := a.YMM()
			a.VMOVDQU(rows[n[0]].Offset(n[1]), d)
			distance(d, centre)
			a.VPMAXUB(d, largest[k], largest[k])
		}
		a.ADDQ(plane, corner)
	})
	return largest
}

func onOff() {
	a.TEXT("onOffSIMD", a.NOSPLIT, "func(codes, pix []byte, n, width, plane, channels int, thresholds []byte)")
	codes, n, width := base("codes"), number("n"), number("width")
	thresholds, cells := base("thresholds"), length("thresholds")
	sign := splatByte(0x80)
	cover(n, 32, func(i reg.Register) {
		d := differences(i, width, ring)
		for _, v := range d {
			a.VPXOR(sign, v, v) // the comparison is signed
		}
		out := sum(indexed(codes, i, 1))
		each(cells, 1, func(t reg.Register) {
			limit, code, off := a.YMM(), a.YMM(), a.YMM()
			a.VPBROADCASTB(indexed(thresholds, t, 1), limit)
			a.VPXOR(sign, limit, limit)
			a.VPCMPGTB(limit, d[7], code)
			for bit := 6; bit >= 0; bit-- {
				a.VPCMPGTB(limit, d[bit], off)
				a.VPADDB(code, code, code)
				a.VPADDB(off, code, code)
			}
			// code is minus the bits that are off, and -x - 1 is NOT x.
			a.VPCMPEQB(off, off, off)
			a.VPADDB(off, code, code)
			a.VMOVDQU(code, at(out, 0))
			a.ADDQ(n, out)
		})
	})
	done()
}

func steps() {
	a.TEXT("stepsSIMD", a.NOSPLIT, "func(sums *[16]uint32, pix, mask []byte, width, plane, channels int)")
	a.Pragma("noescape")
	mask, width := base("mask"), number("width")
	first, second, none := zero(), zero(), zero()
	each(length("mask"), 32, func(i reg.Register) {
		for _, d := range differences(i, width, [][2]int{ring[0], ring[2], ring[4], ring[6]}) {
			t := a.YMM()
			a.VPAND(indexed(mask, i, 1), d, d)
			a.VPSADBW(none, d, t)
			a.VPADDD(t, first, first)
			a.VPUNPCKLBW(none, d, t)
			a.VPUNPCKHBW(none, d, d)
			for _, half := range []reg.VecVirtual{t, d} {
				a.VPMADDWD(half, half, half)
				a.VPADDD(half, second, second)
			}
		}
	})
	sums := number("sums")
	a.VMOVDQU(first, at(sums, 0))
	a.VMOVDQU(second, at(sums, 32))
	done()
}

// count finds the codes that are neither 0 nor 255, 64 at a time, and visits only those.
func count(name string, graded bool) {
	a.TEXT(name, a.NOSPLIT, "func(counts []uint32, codes, mask, centres []byte, levels int)")
	counts, codes, mask := base("counts"), base("codes"), base("mask")
	centres, levels := base("centres"), number("levels")
	ones := splatByte(1)
	each(length("codes"), 64, func(i reg.Register) {
		var bits [2]reg.GPVirtual
		for h := range bits {
			v := a.YMM()
			bits[h] = a.GP64()
			a.VPADDB(indexed(codes, i, 1).Offset(32*h), ones, v)
			a.VPSUBUSB(ones, v, v)
			none := zero()
			a.VPCMPEQB(none, v, v)
			a.VPANDN(indexed(mask, i, 1).Offset(32*h), v, v)
			a.VPMOVMSKB(v, bits[h].As32())
		}
		next, top, live := label(), label(), bits[0]
		a.SHLQ(o.U8(32), bits[1])
		a.ORQ(bits[1], live)
		a.JZ(next)
		block := sum(indexed(codes, i, 1))
		a.Label(string(top))
		j, bin := a.GP64(), a.GP64()
		a.TZCNTQ(live, j)
		a.MOVBQZX(indexed(block, j, 1), bin)
		if graded {
			a.ADDQ(i, j)
			a.MOVBQZX(indexed(centres, j, 1), j)
			a.IMULQ(levels, j)
			a.ANDQ(o.I32(-256), j)
			a.ORQ(j, bin)
		}
		a.INCL(indexed(counts, bin, 4))
		a.BLSRQ(live, live)
		a.JNZ(top)
		a.Label(string(next))
	})
	done()
}

// span finds each lane's least and greatest value, for lanes of the size that the instructions take.
func span(name string, least, greatest func(...o.Op)) {
	a.TEXT(name, a.NOSPLIT, "func(ends *[64]byte, pix []byte)")
	a.Pragma("noescape")
	pix, low, high := base("pix"), splatByte(255), zero()
	cover(length("pix"), 32, func(i reg.Register) {
		least(indexed(pix, i, 1), low, low)
		greatest(indexed(pix, i, 1), high, high)
	})
	ends := number("ends")
	a.VMOVDQU(low, at(ends, 0))
	a.VMOVDQU(high, at(ends, 32))
	done()
}

func nextSpike() {
	a.TEXT("nextSpikeSIMD", a.NOSPLIT, "func(pix []byte, n, width, gap int) int")
	pix, n, width := base("pix"), number("n"), number("width")
	ones, gap, none := splatByte(1), splat(number("gap")), zero()
	a.VPBROADCASTB(gap.AsX(), gap)
	found, bits := label(), a.GP64()
	var position reg.Register
	cover(n, 32, func(i reg.Register) {
		position = i
		corner, next := sum(indexed(pix, i, 1)), label()
		rows := []o.Mem{at(corner, 0), indexed(corner, width, 1), indexed(corner, width, 2)}
		centre, extreme, nearest := a.YMM(), a.YMM(), a.YMM()
		a.VMOVDQU(rows[1].Offset(1), centre)
		a.VPADDB(ones, centre, extreme)
		a.VPSUBUSB(ones, extreme, extreme)
		a.VPCMPEQB(none, extreme, extreme)
		a.VPTEST(extreme, extreme)
		a.JZ(next)
		a.VMOVDQA(extreme, nearest)
		for _, p := range ring {
			d := a.YMM()
			a.VMOVDQU(rows[p[0]].Offset(p[1]), d)
			distance(d, centre)
			a.VPMINUB(d, nearest, nearest)
		}
		a.VPSUBUSB(gap, nearest, nearest)
		a.VPCMPEQB(none, nearest, nearest)
		a.VPMOVMSKB(nearest, bits.As32())
		a.XORL(o.U32(0xffffffff), bits.As32())
		a.JNZ(found)
		a.Label(string(next))
	})
	a.Store(n, a.ReturnIndex(0))
	done()
	a.Label(string(found))
	a.TZCNTQ(bits, bits)
	a.ADDQ(position, bits)
	a.Store(bits, a.ReturnIndex(0))
	done()
}
