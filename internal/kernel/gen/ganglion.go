package main

import (
	"math"

	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["ganglion"] = func() {
		blockMean()
		blockContrast()
		eachISA(isa.signedCodes, func(s isa) {
			s.pooling("poolingSum", false)
			s.pooling("poolingSpread", true)
		})()
	}
}

// ymm returns a new vector holding x op y.
func ymm(op func(...o.Op), x, y o.Op) reg.VecVirtual {
	v := a.YMM()
	op(y, x, v)
	return v
}

func loadYMM(m o.Mem) reg.VecVirtual {
	v := a.YMM()
	a.VMOVUPS(m, v)
	return v
}

// compare returns all ones in the lanes where x compares so with y.
func compare(x o.Op, predicate uint8, y o.Op) reg.VecVirtual {
	v := a.YMM()
	a.VCMPPS(o.U8(predicate), y, x, v)
	return v
}

// eachBlock stores what of gives for eight blocks at a time, from one diagonal and then the other.
func eachBlock(name string, of func() func(block [4]reg.VecVirtual) reg.VecVirtual) {
	a.TEXT(name, a.NOSPLIT, "func(dst, upper, lower []float32)")
	dst, upper, lower, result := base("dst"), base("upper"), base("lower"), of()
	cover(length("dst"), 8, func(i reg.Register) {
		above, below := indexed(upper, i, 4), indexed(lower, i, 4)
		block := [4]reg.VecVirtual{loadYMM(above), loadYMM(below.Offset(4)), loadYMM(above.Offset(4)), loadYMM(below)}
		a.VMOVUPS(result(block), indexed(dst, i, 4))
	})
	done()
}

func blockMean() {
	eachBlock("blockMeanSIMD", func() func([4]reg.VecVirtual) reg.VecVirtual {
		return func(block [4]reg.VecVirtual) reg.VecVirtual {
			count := zero()
			for _, v := range block {
				known := compare(v, whereEqual, v)
				a.VANDPS(known, v, v)
				a.VPSUBD(known, count, count)
			}
			a.VCVTDQ2PS(count, count)
			total := ymm(a.VADDPS, ymm(a.VADDPS, block[0], block[1]), ymm(a.VADDPS, block[2], block[3]))
			return ymm(a.VDIVPS, total, count)
		}
	})
}

func blockContrast() {
	eachBlock("blockContrastSIMD", func() func([4]reg.VecVirtual) reg.VecVirtual {
		magnitude := splat(o.U64(math.MaxInt32))
		distance := func(x, y reg.VecVirtual) reg.VecVirtual { return ymm(a.VANDPS, ymm(a.VSUBPS, x, y), magnitude) }
		return func(block [4]reg.VecVirtual) reg.VecVirtual {
			v := ymm(a.VADDPS, distance(block[0], block[1]), distance(block[2], block[3]))
			a.VSQRTPS(v, v)
			return v
		}
	})
}

// signedCodes shifts each comparison into a code from the right, so it takes the last neighbour first.
func (s isa) signedCodes() {
	s.text("signedCodes",
		"codes []byte, stride int, pix []float32, width int, contrast, thresholds []float32, noise float32")
	stride, width, contrast, thresholds := number("stride"), number("width"), base("contrast"), base("thresholds")
	noise, load := s.everyLane("noise"), part{isa: s}.load
	negate := func(v vector) vector { return s.of(a.VSUBPS, s.zero(), v) }
	shiftIn := s.shifter()
	cover(length("contrast"), s.lanes, func(x reg.Register) {
		p := sum(indexed(base("pix"), x, 4))
		rows := [3]o.Mem{at(p, 0), indexed(p, width, 4), indexed(p, width, 8)}
		centre := load(rows[1].Offset(4))
		var differences []vector
		for _, n := range [8][2]int{{1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}, {1, 0}} {
			differences = append(differences, s.of(a.VSUBPS, load(rows[1+n[1]].Offset(4+4*n[0])), centre))
		}
		floor := s.of(a.VMULPS, s.of(a.VMAXPS, centre, negate(centre)), noise)
		out := sum(indexed(base("codes"), x, 1))
		each(length("thresholds"), 1, func(t reg.Register) {
			limit := s.broadcast(indexed(thresholds, t, 4))
			a.VMULPS(indexed(contrast, x, 4), limit, limit)
			a.VADDPS(floor, limit, limit)
			on, off, negative := s.zero(), s.zero(), negate(limit)
			for _, d := range differences {
				shiftIn(on, d, limit)
				shiftIn(off, negative, d)
			}
			s.storeBytes(on, off, at(out, 0), indexed(out, stride, 1))
			a.LEAQ(indexed(out, stride, 2), out)
		})
	})
	done()
}

// shifter returns what doubles a code, and adds 1 where x > y.
func (s isa) shifter() func(code, x, y vector) {
	if !s.masks() {
		return func(code, x, y vector) {
			a.VPADDD(code, code, code)
			a.VPSUBD(compare(x, whereGreater, y), code, code)
		}
	}
	one := s.constant(math.Float32frombits(1))
	return func(code, x, y vector) {
		greater := a.K()
		a.VCMPPS(o.U8(whereGreater), y, x, greater)
		a.VPADDD(code, code, code)
		a.VPADDD(one, code, greater, code)
	}
}

// storeBytes writes the lanes of u and of v, which are under 256, as bytes. It may overwrite u.
func (s isa) storeBytes(u, v vector, first, second o.Mem) {
	if s.masks() {
		a.VPMOVDB(u, first)
		a.VPMOVDB(v, second)
		return
	}
	high := a.XMM()
	a.VPACKUSDW(v, u, u)
	a.VPACKUSWB(u, u, u)
	a.VEXTRACTI128(o.U8(1), u, high)
	a.VPUNPCKLDQ(high, u.AsX(), high)
	a.VMOVQ(high, first)
	a.VMOVHPS(high, second)
}

// pooling keeps a total for each of a block's pixels, so that the additions do not wait for one another.
func (s isa) pooling(name string, spread bool) {
	s.text(name, "cells, table []float32, codes []byte, n, banks, stride, plane int")
	cells, codes, n, plane := base("cells"), base("codes"), number("n"), number("plane")
	vectors := 16 / s.lanes // in a response
	repeat(n, func() {
		var totals [4][]vector
		for i := 0; !spread && i < len(totals); i++ {
			totals[i] = s.zeros(vectors)
		}
		var cell []vector
		for v := 0; spread && v < vectors; v++ {
			cell = append(cell, part{isa: s}.load(at(cells, s.bytes(v))))
		}
		p, table := clone(codes), base("table")
		repeat(number("banks"), func() {
			for i, code := range []o.Mem{at(p, 0), at(p, 1), indexed(p, n, 2), indexed(p, n, 2).Offset(1)} {
				row := a.GP64()
				a.MOVBQZX(code, row)
				a.SHLQ(o.U8(6), row)
				for v := range vectors {
					if response := indexed(table, row, 1).Offset(s.bytes(v)); spread {
						part{isa: s}.add(cell[v], response)
					} else {
						a.VADDPS(response, totals[i][v], totals[i][v])
					}
				}
			}
			a.ADDQ(plane, p)
			a.ADDQ(o.U32(256*64), table)
		})
		for v := 0; !spread && v < vectors; v++ {
			falling, rising := s.of(a.VADDPS, totals[0][v], totals[3][v]), s.of(a.VADDPS, totals[1][v], totals[2][v])
			a.VMOVUPS(s.of(a.VADDPS, falling, rising), at(cells, s.bytes(v)))
		}
		advance(cells, "stride")
		a.ADDQ(o.U8(2), codes)
	})
	done()
}
