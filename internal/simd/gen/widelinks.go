package main

import (
	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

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

// eachLink runs body with the address of each of count links.
func eachLink(first, count reg.Register, body func(link reg.Register)) {
	a.TESTQ(count, count)
	unless(a.JEQ, func() {
		link := clone(first)
		repeat(count, func() {
			body(link)
			a.ADDQ(o.U8(8), link)
		})
	})
}

// links is Lists.Weigh for at most four vectors.
func (s isa) links() {
	s.text("weigh", "out, x, w *float32, "+listParams+", "+finishParams)
	s.strip(4, func(parts []part) {
		x, w := number("x"), number("w")
		eachList(func(offset, first, count reg.Register) {
			sums := s.zeros(len(parts))
			eachLink(first, count, func(link reg.Register) {
				from, by := indexed(x, entry(at(link, 0)), 4), indexed(w, entry(at(link, 4)), 4)
				for v, p := range parts {
					a.VFMADD231PS(p.load(from.Offset(s.bytes(v))), p.load(by.Offset(s.bytes(v))), sums[v])
				}
			})
			scaleAndShift(parts, nil, sums)
			deliver(parts, sums, offset)
		})
	})
	done()
}

func (s isa) maximum() {
	s.text("maximum", "out, x *float32, "+listParams)
	sweep := s.sweep()
	eachList(func(offset, first, count reg.Register) {
		out := sum(indexed(number("out"), offset, 4))
		sweep(func(p part, j reg.Register) {
			x := sum(indexed(number("x"), j, 4))
			top := p.load(indexed(x, entry(at(first, 0)), 4))
			eachLink(sum(at(first, 8)), sum(at(count, -1)), func(link reg.Register) {
				a.VMAXPS(top, p.load(indexed(x, entry(at(link, 0)), 4)), top)
			})
			p.store(top, indexed(out, j, 4))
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
				x, dx, here := sum(indexed(number("x"), j, 4)), sum(indexed(number("dx"), j, 4)), sum(indexed(offset, j, 1))
				top, left := p.load(indexed(number("y"), here, 4)), p.load(indexed(number("dy"), here, 4))
				eachLink(first, count, func(link reg.Register) {
					from := entry(at(link, 0))
					share := s.keep(left, p.load(indexed(x, from, 4)), whereEqual, top)
					a.VSUBPS(share, left, left)
					[]func(vector, o.Mem){p.store, p.add}[add](share, indexed(dx, from, 4))
				})
			})
		})
	})
	done()
}
