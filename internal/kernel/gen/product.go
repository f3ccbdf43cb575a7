package main

import (
	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["product"] = func() {
		eachISA(isa.product, isa.copyRows)()
		transposeBlocks()
	}
}

// product is a kernel.Product of no more columns than the widest tile has.
func (s isa) product() {
	s.text("product", "out, a, b *float32, outRows, aRows, aCols *int32, m, n, k, bRow int, "+finishParams)
	s.strip(s.widest, func(parts []part) {
		i := a.GP64()
		a.XORQ(i, i)
		top, end := label(), label()
		a.Label(string(top))
		if len(parts) < s.widest {
			s.tile(parts, 8, i, end)
			a.JMP(top)
		} else {
			// Tiles of six rows and of four cover any even number but two.
			left, short := number("m"), label()
			a.SUBQ(i, left)
			a.CMPQ(left, o.U8(4))
			a.JLE(short)
			a.CMPQ(left, o.U8(8))
			a.JEQ(short)
			s.tile(parts, 6, i, end)
			a.JMP(top)
			a.Label(string(short))
			s.tile(parts, 4, i, end)
			a.JMP(top)
		}
		a.Label(string(end))
	})
	done()
}

// tile computes rows from i on in registers, and jumps to end after the last.
// Any rows that it has beyond that one repeat it, and are not stored.
func (s isa) tile(parts []part, rows int, i reg.Register, end o.LabelRef) {
	starts, sums := make([]reg.Register, rows), make([][]vector, rows)
	last := sum(at(number("m"), -1))
	eachRow := func(array reg.Register, table string, visit func(r int, start o.Mem)) {
		offsets := number(table)
		for r := range rows {
			row := sum(at(i, r))
			a.CMPQ(row, last)
			a.CMOVQGT(last, row)
			visit(r, indexed(array, entry(indexed(offsets, row, 4)), 4))
		}
	}
	fetch := func(array reg.Register) {
		eachRow(array, "outRows", func(_ int, start o.Mem) {
			for v := 0; v < s.bytes(len(parts)); v += 64 {
				a.PREFETCHT0(start.Offset(v))
			}
		})
	}
	if len(parts) > 1 { // rows of one vector are next to one another, and the processor foresees them
		fetch(number("out"))
		given("addend", fetch)
	}
	eachRow(number("a"), "aRows", func(r int, start o.Mem) { starts[r], sums[r] = sum(start), s.zeros(len(parts)) })

	k, b, bRow := number("k"), number("b"), number("bRow")
	cols := sum(indexed(number("aCols"), k, 4))
	a.NEGQ(k)
	// terms fetches B's row that is ahead floats on, unless that is nil.
	terms := func(ahead reg.Register) {
		top := label()
		a.Label(string(top))
		col, weights := entry(indexed(cols, k, 4)), make([]vector, len(parts))
		for v, p := range parts {
			weights[v] = p.load(at(b, s.bytes(v)))
			if ahead != nil && s.bytes(v)%64 == 0 {
				a.PREFETCHT0(indexed(b, ahead, 4).Offset(s.bytes(v)))
			}
		}
		for r, start := range starts {
			if s.masks() && len(parts) == 1 && !s.paired() {
				a.VFMADD231PS_BCST(indexed(start, col, 4), weights[0], sums[r][0])
				continue
			}
			x := s.broadcast(indexed(start, col, 4))
			for v := range parts {
				if s.paired() {
					dotPairs(x, weights[v], sums[r][v])
				} else {
					a.VFMADD231PS(x, weights[v], sums[r][v])
				}
			}
		}
		a.LEAQ(indexed(b, bRow, 4), b)
		a.INCQ(k)
		a.JNZ(top)
	}
	summed := label()
	if len(parts) == s.widest { // a B that was not packed may be far away when the first tile reads it
		near := label()
		a.TESTQ(i, i)
		a.JNE(near)
		a.CMPQ(bRow, o.U8(s.widest*s.lanes))
		unless(a.JLE, func() {
			ahead := clone(bRow)
			a.SHLQ(o.U8(4), ahead)
			terms(ahead)
			a.JMP(summed)
		})
		a.Label(string(near))
	}
	terms(nil)
	a.Label(string(summed))

	scaleAndShift(parts, sums...)
	m, outRows := number("m"), number("outRows")
	deliver(parts, sums, func(store func(offset reg.Register)) {
		store(entry(indexed(outRows, i, 4)))
		a.INCQ(i)
		a.CMPQ(i, m)
		a.JEQ(end)
	})
}

func (s isa) copyRows() {
	s.text("copyRows", "dst, src *float32, rows, n, dstRow, srcRow int")
	dst, src, sweep := number("dst"), number("src"), s.sweep()
	repeat(number("rows"), func() {
		sweep(func(p part, j reg.Register) { p.store(p.load(indexed(src, j, 4)), indexed(dst, j, 4)) })
		advance(dst, "dstRow")
		advance(src, "srcRow")
	})
	done()
}

// transposeBlocks turns rows of src into columns of dst, an 8 x 8 block at a time.
func transposeBlocks() {
	s := avx2
	s.text("transpose", "dst, src *float32, down, across, dstRow, srcRow int")
	left, top, dstRow, srcRow := number("dst"), number("src"), number("dstRow"), number("srcRow")
	block := func(dst, src reg.Register) {
		var x [8]vector
		for r, p := 0, clone(src); r < 8; r++ {
			x[r] = part{isa: s}.load(at(p, 0))
			a.LEAQ(indexed(p, srcRow, 4), p)
		}
		// mix replaces each pair of rows that are step apart.
		mix := func(step int, low, high func(y, x, dst vector)) {
			for r := range 8 {
				if r&step == 0 {
					u, v := s.vector(), s.vector()
					low(x[r+step], x[r], u)
					high(x[r+step], x[r], v)
					x[r], x[r+step] = u, v
				}
			}
		}
		low := func(y, x, dst vector) { a.VUNPCKLPS(y, x, dst) }
		high := func(y, x, dst vector) { a.VUNPCKHPS(y, x, dst) }
		halves := func(which uint8) func(y, x, dst vector) {
			return func(y, x, dst vector) { a.VPERM2F128(o.U8(which), y, x, dst) }
		}
		mix(2, low, high)
		mix(1, low, high)
		mix(4, halves(0x20), halves(0x31))
		for _, column := range x {
			a.VMOVUPS(column, at(dst, 0))
			a.LEAQ(indexed(dst, dstRow, 4), dst)
		}
		a.ADDQ(o.U8(32), src)
	}
	band := clone(srcRow)
	a.SHLQ(o.U8(5), band)
	repeat(number("down"), func() {
		dst, src := clone(left), clone(top)
		repeat(number("across"), func() { block(dst, src) })
		a.ADDQ(o.U8(32), left)
		a.ADDQ(band, top)
	})
	done()
}
