package main

import (
	a "github.com/mmcloughlin/avo/build"
	o "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { families["sparse"] = eachISA(isa.converge, isa.correlate) }

// sparseBatch is kernel.SparseBatch.
const sparseBatch = 32

// converge is Sparse.Converge. Links take turns between two rows of sums, so that they need not wait for each other.
func (s isa) converge() {
	s.text("converge", "out, x, w *float32, heads, links *int32, m int")
	out, x, w, vectors := number("out"), number("x"), number("w"), sparseBatch/s.lanes
	eachList(func(offset, first, count reg.Register) {
		sums, turn := [2][]vector{s.zeros(vectors), s.zeros(vectors)}, 0
		eachLink(first, count, func(link o.Mem) {
			from, weight := indexed(x, entry(link), 4), s.broadcast(indexed(w, entry(link.Offset(4)), 4))
			for v, total := range sums[turn%2] {
				a.VFMADD231PS(from.Offset(s.bytes(v)), weight, total)
			}
			turn++
		})
		for v := range vectors {
			a.VMOVUPS(s.of(a.VADDPS, sums[0][v], sums[1][v]), indexed(out, offset, 4).Offset(s.bytes(v)))
		}
	})
	done()
}

// correlate is Sparse.Correlate. It sums across the lanes for four links at once, while it can.
func (s isa) correlate() {
	s.text("correlate", "dw, x, dy *float32, heads, links *int32, m int")
	dw, x, dy := number("dw"), number("x"), number("dy")
	eachList(func(offset, first, count reg.Register) {
		g := make([]vector, sparseBatch/s.lanes)
		for v := range g {
			g[v] = part{isa: s}.load(indexed(dy, offset, 4).Offset(s.bytes(v)))
		}
		eachRun(first, count, func(links []o.Mem) {
			products := s.zeros(4)
			for i, link := range links {
				from := indexed(x, entry(link), 4)
				for v := range g {
					a.VFMADD231PS(from.Offset(s.bytes(v)), g[v], products[i])
				}
			}
			add, move := a.VADDPS, a.VMOVUPS
			if len(links) == 1 {
				add, move = a.VADDSS, a.VMOVSS
			}
			totals, to := s.totals(products), indexed(dw, entry(links[0].Offset(4)), 4)
			add(to, totals, totals)
			move(totals, to)
		})
	})
	done()
}

// totals returns the sums of the lanes of four vectors, side by side.
func (s isa) totals(x []vector) reg.Register {
	fold := func(x, y vector) vector { return s.of(a.VADDPS, s.of(a.VUNPCKLPS, x, y), s.of(a.VUNPCKHPS, x, y)) }
	all, upper := fold(fold(x[0], x[2]), fold(x[1], x[3])), s.vector()
	if s.masks() {
		a.VEXTRACTF32X8(o.U8(1), all, upper.AsY())
		a.VADDPS(upper.AsY(), all.AsY(), all.AsY())
		a.VEXTRACTF32X4(o.U8(1), all.AsY(), upper.AsX())
	} else {
		a.VEXTRACTF128(o.U8(1), all, upper.AsX())
	}
	a.VADDPS(upper.AsX(), all.AsX(), all.AsX())
	return all.AsX()
}
