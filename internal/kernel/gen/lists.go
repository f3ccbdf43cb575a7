package main

import (
	"math"

	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["lists"] = eachISA(isa.weigh, isa.maximum, isa.route, isa.winners, isa.patches) }

// listParams are those of a kernel.Lists.
const listParams = "heads, links *int32, m, n int"

// eachList runs body with each list's offset in the output, its first link and its length.
func eachList(body func(offset, first, count reg.Register)) {
	head := number("heads")
	repeat(number("m"), func() {
		body(entry(at(head, 0)), sum(indexed(number("links"), entry(at(head, 4)), 8)), entry(at(head, 8)))
		a.ADDQ(o.U8(12), head)
	})
}

// eachLink runs body with the address of each of count links, four at a time while it can.
func eachLink(first, count reg.Register, body func(link o.Mem)) {
	eachRun(first, count, func(links []o.Mem) {
		for _, link := range links {
			body(link)
		}
	})
}

// eachRun runs body with the addresses of four links while it can, and then of one.
func eachRun(first, count reg.Register, body func(links []o.Mem)) {
	link, left := clone(first), clone(count)
	for _, n := range []int{4, 1} {
		a.CMPQ(left, o.U8(n))
		unless(a.JLT, func() {
			top := label()
			a.Label(string(top))
			body([]o.Mem{at(link, 0), at(link, 8), at(link, 16), at(link, 24)}[:n])
			a.ADDQ(o.U8(8*n), link)
			a.SUBQ(o.U8(n), left)
			a.CMPQ(left, o.U8(n))
			a.JGE(top)
		})
	}
}

// weigh is Lists.Weigh for at most four vectors.
func (s isa) weigh() {
	s.text("weigh", "out, x, w *float32, "+listParams+", "+finishParams)
	s.strip(4, func(parts []part) {
		x, w := number("x"), number("w")
		eachList(func(offset, first, count reg.Register) {
			sums := s.zeros(len(parts))
			eachLink(first, count, func(link o.Mem) {
				from, by := indexed(x, entry(link), 4), indexed(w, entry(link.Offset(4)), 4)
				for v, p := range parts {
					a.VFMADD231PS(p.load(from.Offset(s.bytes(v))), p.load(by.Offset(s.bytes(v))), sums[v])
				}
			})
			scaleAndShift(parts, sums)
			deliver(parts, [][]vector{sums}, func(store func(reg.Register)) { store(offset) })
		})
	})
	done()
}

// maximum is Lists.Maximum for at most four vectors.
func (s isa) maximum() {
	s.text("maximum", "out, x *float32, "+listParams)
	s.strip(4, func(parts []part) {
		out, x, least := number("out"), number("x"), s.constant(float32(math.Inf(-1)))
		eachList(func(offset, first, count reg.Register) {
			tops := make([]vector, len(parts))
			for v := range tops {
				tops[v] = s.vector()
				a.VMOVAPS(least, tops[v])
			}
			eachLink(first, count, func(link o.Mem) {
				from := indexed(x, entry(link), 4)
				for v, p := range parts {
					a.VMAXPS(p.load(from.Offset(s.bytes(v))), tops[v], tops[v])
				}
			})
			for v, p := range parts {
				p.store(tops[v], indexed(out, offset, 4).Offset(s.bytes(v)))
			}
		})
	})
	done()
}

func (s isa) route() {
	s.text("route", "dx, x, y, dy *float32, "+listParams+", add int")
	sweep := s.sweep()
	choose(number("add"), 2, func(add int) {
		eachList(func(offset, first, count reg.Register) {
			sweep(func(p part, j reg.Register) {
				x, dx := sum(indexed(number("x"), j, 4)), sum(indexed(number("dx"), j, 4))
				here := sum(indexed(offset, j, 1))
				top, left := p.load(indexed(number("y"), here, 4)), p.load(indexed(number("dy"), here, 4))
				eachLink(first, count, func(link o.Mem) {
					from := entry(link)
					share := s.keep(left, p.load(indexed(x, from, 4)), whereEqual, top)
					a.VSUBPS(share, left, left)
					[]func(vector, o.Mem){p.store, p.add}[add](share, indexed(dx, from, 4))
				})
			})
		})
	})
	done()
}

// winners goes through each list backwards, so that the first of equals is left.
func (s isa) winners() {
	s.text("winners", "out *int32, x, y *float32, "+listParams)
	sweep := s.sweep()
	eachList(func(offset, first, count reg.Register) {
		sweep(func(p part, j reg.Register) {
			x, here, link := sum(indexed(number("x"), j, 4)), sum(indexed(offset, j, 1)), sum(indexed(first, count, 8))
			top, winner := p.load(indexed(number("y"), here, 4)), s.zero()
			repeat(count, func() {
				a.SUBQ(o.U8(8), link)
				change := s.of(a.VXORPS, winner, s.broadcast(at(link, 4)))
				a.VXORPS(s.keep(change, p.load(indexed(x, entry(at(link, 0)), 4)), whereEqual, top), winner, winner)
			})
			p.store(winner, indexed(number("out"), here, 4))
		})
	})
	done()
}

// patches is Patches.Add for at most five rows of at most one vector.
func (s isa) patches() {
	s.text("patches", "out, x, gains *float32, corners *int32, count, step, rows, n, outRow, xRow int")
	p := s.first(number("n"))
	choose(sum(at(number("rows"), -1)), 5, func(last int) {
		sums, lines := s.zeros(last+1), []reg.Register{number("x")}
		for r := range last {
			lines = append(lines, clone(lines[r]))
			advance(lines[r+1], "xRow")
		}
		gains, corners, step, i := number("gains"), number("corners"), number("step"), a.GP64()
		a.XORQ(i, i)
		repeat(number("count"), func() {
			gain, corner := s.broadcast(indexed(gains, i, 4)), entry(indexed(corners, i, 4))
			for r, line := range lines {
				a.VFMADD231PS(p.load(indexed(line, corner, 4)), gain, sums[r])
			}
			a.ADDQ(step, i)
		})
		out := number("out")
		for _, total := range sums {
			p.add(total, at(out, 0))
			advance(out, "outRow")
		}
	})
	done()
}
